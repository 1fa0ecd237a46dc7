#pragma once

#include <functional>

#include "core/column/column.h"
#include "core/column/time_zone.h"
#include "core/expr/expr.h"

namespace trawl::olap {

// Makes values fit a table's column. Unlike CAST, it never turns a value into NULL or cuts it short: it rejects it.
class Assigner {
 public:
  // `problem` names the column and the value.
  using Reject = std::function<void(size_t row, const std::string& problem)>;

  // Fails if no value of that type could fit. Text with an offset from UTC becomes a time in `zone`.
  Assigner(Type from, ColumnDef to, const TimeZone& zone);

  // What the result holds for a rejected row means nothing.
  Column Assign(const Column& values, const Reject& reject) const;

  // One value, which must fit.
  static Value AssignLiteral(const Expr& literal, const ColumnDef& to, const TimeZone& zone);

 private:
  Column Cast(const Column& values, const Reject& reject) const;
  Column Parse(const Column& texts, const Reject& reject) const;
  void CheckStrings(const Column& texts, const Reject& reject) const;
  std::string Problem(const Column& values, size_t row, std::string_view cause) const;

  ColumnDef to_;
  TimeZone zone_;
  Kernel cast_;  // if there is one, it comes first
  bool parses_ = false;
};

}  // namespace trawl::olap
