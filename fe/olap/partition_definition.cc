#include "fe/olap/partition_definition.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/column/datetime.h"
#include "core/column/format.h"
#include "core/olap/assigner.h"
#include "fe/binder/binder.h"
#include "fe/catalog/snapshot.h"

namespace trawl::fe {
namespace {

constexpr size_t kMaxPartitions = 10'000;

using Key = std::vector<Value>;

class PartitionDefiner {
 public:
  PartitionDefiner(const OlapTableDef& table, const Environment& environment)
      : table_(table), ids_(table.distribution.partition_columns), environment_(environment) {
    for (const PartitionPtr& partition : table.partitions) Place(*partition);
  }

  void Add(const sql::PartitionSpec& spec) {
    if (spec.if_not_exists && names_.contains(ToLower(spec.name))) return;
    const Key upper = spec.upper.empty() ? Key() : Bind(spec.upper);
    if (spec.step > 0) return AddSeries(Bind(spec.lower), upper, spec);
    Keep({0, spec.name, {spec.lower.empty() ? EndBelow(upper) : Bind(spec.lower), upper}});
  }

  std::vector<PartitionDef> Finish() && { return std::move(added_); }

 private:
  // Columns that it leaves out are at their least.
  Key Bind(const std::vector<sql::Expr>& exprs) const {
    if (exprs.size() > ids_.size())
      Fail(ErrorCode::kSyntax, "A partition's bound has more values than there are partition columns");
    Key key(ids_.size());
    for (size_t i = 0; i < exprs.size(); ++i) {
      ColumnDef column = table_.schema->Column(ids_[i]).def;
      column.nullable = true;
      key[i] = olap::Assigner::AssignLiteral(*BindConstant(exprs[i], environment_), column,
                                             TimeZone::Named(environment_.facts().time_zone));
    }
    return key;
  }

  // Where the last partition that begins below `upper` ends.
  Key EndBelow(const Key& upper) const {
    const auto next = upper.empty() ? by_lower_.end() : by_lower_.lower_bound(upper);
    if (next == by_lower_.begin()) return Key(ids_.size());
    const PartitionDef& before = std::prev(next)->second;
    return before.range.upper.empty() || !olap::KeyRange{{}, upper}.EndsAfter(before.range.upper) ? before.range.lower
                                                                                                  : before.range.upper;
  }

  void AddSeries(Key lower, const Key& end, const sql::PartitionSpec& spec) {
    const Type type = table_.schema->Column(ids_[0]).def.type;
    const std::optional<TimeUnit> unit = ParseTimeUnit(spec.unit);
    const bool fits = type.is_temporal() ? unit >= (type == kDate ? TimeUnit::kDay : TimeUnit::kHour)
                                         : spec.unit.empty() && type.is_integer();
    if (ids_.size() > 1 || !fits || lower[0].is_null() || end.empty() || end <= lower) {
      Fail(ErrorCode::kSyntax,
           "A series of partitions goes up in numbers of one integer column, or in HOUR, DAY, WEEK, MONTH or YEAR of "
           "one date column");
    }
    const Int128 start = lower[0].integer();
    const int64_t micros_per_value = type == kDate ? kMicrosPerDay : 1;
    for (Int128 steps = spec.step; lower < end; steps += spec.step) {
      Int128 next = unit ? start + steps * SizeOfUnit(*unit) / micros_per_value : start + steps;
      if (unit >= TimeUnit::kMonth) {
        const auto months = static_cast<int64_t>(std::min<Int128>(steps * SizeOfUnit(*unit), 1'000'000));
        next =
            AddMonths(static_cast<int64_t>(start) * micros_per_value, months).value_or(kMaxDateTime) / micros_per_value;
      }
      Key upper = {Value::Integer(std::min(next, end[0].integer()))};
      Keep({0, NameOfSeries(ToText(lower[0], type), unit), {lower, upper}});
      lower = std::move(upper);
    }
  }

  // p2024, p202403, p20240301 or p2024030110, as StarRocks names them.
  static std::string NameOfSeries(std::string start, std::optional<TimeUnit> unit) {
    if (!unit) return start.starts_with('-') ? "p_" + start.substr(1) : "p" + start;
    std::erase_if(start, [](char c) { return !IsDigit(c); });
    return "p" + start.substr(0, unit == TimeUnit::kYear    ? 4
                                 : unit >= TimeUnit::kMonth ? 6
                                 : unit >= TimeUnit::kDay   ? 8
                                                            : 10);
  }

  void Keep(PartitionDef partition) {
    CheckName(partition.name);
    const olap::KeyRange& range = partition.range;
    if (names_.size() >= kMaxPartitions)
      Fail(ErrorCode::kNotSupported, "A table has at most {} partitions", kMaxPartitions);
    if (names_.contains(ToLower(partition.name)))
      Fail(ErrorCode::kBadPartition, "Duplicate partition name '{}'", partition.name);
    if (!range.EndsAfter(range.lower))
      Fail(ErrorCode::kBadPartition, "Partition '{}' does not end after it begins", partition.name);
    const auto next = range.upper.empty() ? by_lower_.end() : by_lower_.lower_bound(range.upper);
    if (next != by_lower_.begin() && std::prev(next)->second.range.EndsAfter(range.lower)) {
      const PartitionDef& other = std::prev(next)->second;
      Fail(ErrorCode::kBadPartition, "Partition '{}' overlaps partition '{}', which has the values {}", partition.name,
           other.name, RangeSql(other.range, table_));
    }
    Place(partition);
    added_.push_back(std::move(partition));
  }

  void Place(const PartitionDef& partition) {
    by_lower_[partition.range.lower] = {0, partition.name, partition.range};
    names_.insert(ToLower(partition.name));
  }

  const OlapTableDef& table_;
  const std::vector<olap::ColumnId>& ids_;
  const Environment& environment_;
  std::map<Key, PartitionDef> by_lower_;  // old and new
  std::set<std::string> names_;           // theirs, in lower case
  std::vector<PartitionDef> added_;
};

}  // namespace

std::vector<PartitionDef> DefinePartitions(const std::vector<sql::PartitionSpec>& specs, const OlapTableDef& table,
                                           const Environment& environment) {
  PartitionDefiner definer(table, environment);
  for (const sql::PartitionSpec& spec : specs) definer.Add(spec);
  return std::move(definer).Finish();
}

std::string RangeSql(const olap::KeyRange& range, const OlapTableDef& table) {
  const std::vector<Type> types = table.schema->TypesOf(table.distribution.partition_columns);
  const auto bound = [&](const Key& key) {
    std::vector<std::string> values;
    values.reserve(key.size());
    for (size_t i = 0; i < key.size(); ++i)
      values.push_back(key[i].is_null() ? "NULL" : QuoteString(ToText(key[i], types[i]), '"'));
    return key.empty() ? "(MAXVALUE)" : fmt::format("({})", fmt::join(values, ", "));
  };
  if (range.lower == Key(types.size())) return "LESS THAN " + bound(range.upper);
  return fmt::format("[{}, {})", bound(range.lower), bound(range.upper));
}

}  // namespace trawl::fe
