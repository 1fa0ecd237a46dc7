#pragma once

#include <optional>
#include <span>

#include "core/column/time_zone.h"
#include "core/es/connection.h"
#include "core/es/dsl.h"
#include "core/expr/expr.h"

namespace trawl::es {

// The documents whose *indexed* values pass a test. What the index lacks is the caller's concern.
struct FieldMatch {
  Json query;
  bool is_wider = false;  // it may match some that do not pass
  size_t clauses = 1;
};

// One end of a range.
struct Bound {
  Value value;
  bool is_inclusive;
};

// Writes tests on one searchable field. `operand` is the field's column, or a monotone function of it, and values are
// of its type and not NULL. A test that cannot be written gives nothing.
class FieldQuery {
 public:
  FieldQuery(const Field& field, ExprPtr operand, const TimeZone& zone, int64_t max_terms, ServerVersion server);

  std::optional<FieldMatch> Between(const std::optional<Bound>& low, const std::optional<Bound>& high) const;
  std::optional<FieldMatch> OneOf(std::span<const Value> values) const;
  std::optional<FieldMatch> Like(std::string_view pattern) const;

 private:
  // From `begin` up to `end`, in the column's own units.
  struct Interval {
    std::optional<Int128> begin;
    std::optional<Int128> end;
  };

  std::optional<Int128> FirstReaching(const Value& value, bool strictly) const;
  std::optional<Interval> IntervalOf(const std::optional<Bound>& low, const std::optional<Bound>& high) const;
  Interval ToIndexedIntegers(const Interval& interval) const;
  Json IntegerRange(const Interval& indexed) const;
  FieldMatch DateRange(const Interval& interval) const;
  Json FloatingRange(const std::optional<Bound>& low, const std::optional<Bound>& high) const;
  bool AppendTerms(const Value& value, std::vector<Json>& terms) const;

  const Field& field_;
  const ExprPtr operand_;
  const Type column_type_;
  const TimeZone& zone_;
  const int64_t max_terms_;
  const ServerVersion server_;
};

}  // namespace trawl::es
