#include "fe/olap/schema_definition.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/build.h"
#include "core/olap/assigner.h"
#include "fe/binder/binder.h"
#include "fe/binder/session_functions.h"
#include "fe/catalog/snapshot.h"

namespace trawl::fe {
namespace {

using olap::KeyModel;
using olap::Merge;

constexpr size_t kMaxColumns = 4096;
constexpr size_t kMaxIndexes = 64;

bool IsNow(const sql::Expr& expr) {
  return expr.kind == sql::Expr::Kind::kCall && (expr.text == "current_timestamp" || expr.text == "now" ||
                                                 expr.text == "current_date" || expr.text == "curdate");
}

bool IsFixed(const sql::Expr& expr) {
  using Kind = sql::Expr::Kind;
  const bool is_call_by_name =
      expr.kind == Kind::kCall && IsLetter(expr.text[0]) && expr.children.empty() && expr.text != "array";
  return !is_call_by_name && !IsNow(expr) && std::ranges::all_of(expr.children, IsFixed);
}

void CheckMerge(const sql::ColumnSpec& spec, KeyModel model, bool is_key) {
  const std::string& name = spec.def.name;
  const bool needs_merge = model == KeyModel::kAggregate && !is_key;
  if (needs_merge && !spec.merge)
    Fail(ErrorCode::kSyntax,
         "Value column '{}' of an AGGREGATE table needs SUM, MIN, MAX, REPLACE or REPLACE_IF_NOT_NULL", name);
  if (!spec.merge) return;
  const std::string_view merge = olap::kMergeNames.at(static_cast<size_t>(*spec.merge));
  if (!needs_merge && (model != KeyModel::kUnique || is_key || *spec.merge != Merge::kReplace))
    Fail(ErrorCode::kSyntax, "Column '{}' cannot have {}: that is for the value columns of an AGGREGATE table", name,
         merge);
  const Type type = spec.def.type;
  if (*spec.merge == Merge::kSum ? !type.is_numeric() || type == kBoolean
                                 : *spec.merge > Merge::kSum && type.is_json_text())
    Fail(ErrorCode::kSyntax, "Column '{}' of type {} cannot have {}", name, type.ToString(), merge);
}

olap::TableColumn DefineColumn(const sql::ColumnSpec& spec, const Environment& environment, olap::Schema& schema) {
  const ColumnDef& def = spec.def;
  CheckName(def.name);
  if (def.name.starts_with('$')) Fail(ErrorCode::kSyntax, "A column's name may not begin with $");
  if (schema.Find(def.name) != nullptr) Fail(ErrorCode::kDuplicateColumn, "Duplicate column name '{}'", def.name);
  if (schema.columns.size() >= kMaxColumns)
    Fail(ErrorCode::kNotSupported, "A table has at most {} columns", kMaxColumns);
  olap::TableColumn column{schema.next_column_id++, def, spec.merge.value_or(Merge::kReplace)};
  if (!spec.default_value) return column;
  column.defaults_to_now = IsNow(*spec.default_value) && def.type.is_temporal();
  if (column.defaults_to_now) return column;
  if (!IsFixed(*spec.default_value))
    Fail(ErrorCode::kNotSupported, "The DEFAULT of column '{}' must be a constant, or CURRENT_TIMESTAMP for a date",
         def.name);
  column.default_value = olap::Assigner::AssignLiteral(*BindConstant(*spec.default_value, environment), def,
                                                       TimeZone::Named(environment.facts().time_zone));
  return column;
}

// StarRocks takes a table whose columns have aggregates, but no key clause, for an AGGREGATE one.
void InferKey(const sql::CreateOlapTable& create, olap::Schema& schema) {
  for (size_t i = 0; i < create.columns.size() && !create.columns[i].merge; ++i)
    schema.key.push_back(schema.columns[i].id);
  if (schema.key.empty()) Fail(ErrorCode::kSyntax, "An AGGREGATE table needs a key column before its value columns");
  schema.model = KeyModel::kAggregate;
}

}  // namespace

std::vector<olap::ColumnId> OrderedColumns(const olap::Schema& schema, const std::vector<std::string>& names,
                                           std::string_view role) {
  std::vector<olap::ColumnId> ids;
  for (const std::string& name : names) {
    const olap::TableColumn& column = schema.Named(name);
    if (std::ranges::count(ids, column.id) > 0)
      Fail(ErrorCode::kDuplicateColumn, "Column '{}' is in {} twice", name, role);
    if (column.def.type.is_json_text())
      Fail(ErrorCode::kBadArguments, "Column '{}' of type {} cannot be in {}", name, column.def.type.ToString(), role);
    ids.push_back(column.id);
  }
  return ids;
}

olap::Schema DefineSchema(const sql::CreateOlapTable& create, const Environment& environment) {
  olap::Schema schema{1, create.model.value_or(KeyModel::kDuplicate)};
  for (const sql::ColumnSpec& spec : create.columns) schema.columns.push_back(DefineColumn(spec, environment, schema));
  schema.key = OrderedColumns(schema, create.key, "the key");
  for (size_t i = 0; !create.is_key_a_constraint && i < schema.key.size(); ++i) {
    if (schema.key[i] == schema.columns[i].id) continue;
    Fail(ErrorCode::kSyntax,
         "Key columns must come first, in the key's order: column {} is '{}', but the key has '{}' there", i + 1,
         schema.columns[i].def.name, create.key[i]);
  }
  const auto has_merge = [](const sql::ColumnSpec& spec) { return spec.merge.has_value(); };
  if (!create.model && std::ranges::any_of(create.columns, has_merge)) InferKey(create, schema);
  for (size_t i = 0; i < schema.columns.size(); ++i) {
    const bool is_key = schema.IsKey(schema.columns[i].id);
    CheckMerge(create.columns[i], schema.model, is_key);
    if (is_key && schema.model == KeyModel::kPrimary) schema.columns[i].def.nullable = false;
  }
  const std::vector<olap::ColumnId> order = OrderedColumns(schema, create.order_by, "ORDER BY");
  if (!order.empty() && !schema.has_unique_key()) schema.key = order;
  return schema;
}

void AddColumn(const sql::AddColumn& add, const Environment& environment, olap::Schema& schema) {
  const std::string& name = add.column.def.name;
  if (add.column.is_key) Fail(ErrorCode::kNotSupported, "Trawl does not support adding a key column");
  CheckMerge(add.column, schema.model, false);
  olap::TableColumn column = DefineColumn(add.column, environment, schema);
  if (!column.def.nullable && !add.column.default_value)
    Fail(ErrorCode::kNoDefault, "Column '{}' is NOT NULL, so it needs a DEFAULT for the rows that there are", name);
  column.absent_value = DefaultOf(column, environment.facts())->value;
  const size_t position = add.is_first        ? 0
                          : add.after.empty() ? schema.columns.size()
                                              : schema.PositionOf(schema.Named(add.after).id) + 1;
  if (position < schema.key.size() && schema.KeyComesFirst())
    Fail(ErrorCode::kSyntax, "Key columns must come first, so '{}' cannot stand before them", name);
  schema.columns.insert(schema.columns.begin() + static_cast<ptrdiff_t>(position), std::move(column));
}

void AddIndex(const sql::IndexSpec& spec, int64_t id, olap::Schema& schema) {
  olap::IndexDef index{id, spec.name, OrderedColumns(schema, spec.columns, "an index"), {}, spec.comment};
  for (int suffix = 1; index.name.empty(); ++suffix) {  // as MySQL names them
    const std::string name = suffix == 1 ? spec.columns[0] : fmt::format("{}_{}", spec.columns[0], suffix);
    if (schema.FindIndex(name) == nullptr) index.name = name;
  }
  CheckName(index.name);
  if (schema.FindIndex(index.name) != nullptr) Fail(ErrorCode::kDuplicateIndex, "Duplicate key name '{}'", index.name);
  if (schema.indexes.size() >= kMaxIndexes)
    Fail(ErrorCode::kNotSupported, "A table has at most {} indexes", kMaxIndexes);
  for (const std::string& name : spec.included) {
    const olap::ColumnId column = schema.Named(name).id;
    if (std::ranges::count(index.columns, column) + std::ranges::count(index.included, column) > 0)
      Fail(ErrorCode::kDuplicateColumn, "Column '{}' is in the index twice", name);
    index.included.push_back(column);
  }
  schema.indexes.push_back(std::move(index));
}

ExprPtr DefaultOf(const olap::TableColumn& column, const SessionFacts& facts) {
  if (column.defaults_to_now)
    return MakeCast(BindSessionFunction("now", {MakeInteger(column.def.type.scale)}, facts), column.def.type);
  if (!column.def.nullable && column.default_value.is_null())
    Fail(ErrorCode::kNoDefault, "Field '{}' doesn't have a default value", column.def.name);
  return MakeLiteral(column.def.type, column.default_value);
}

}  // namespace trawl::fe
