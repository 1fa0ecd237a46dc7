#pragma once

#include <map>
#include <optional>

#include "fe/binder/logical_plan.h"

namespace trawl::fe {

// Guesses how many rows nodes give, from what their tables say of themselves.
class Estimator {
 public:
  explicit Estimator(logical::Plan& plan) : columns_(plan.columns) { FindKeys(*plan.root); }

  const logical::Columns& columns() const { return columns_; }

  // Sets the node's `rows`, from those of its inputs.
  void Estimate(logical::Node& node);

  // What an inner join would give. Its inputs have been estimated.
  double JoinRows(double left_rows, double right_rows, std::span<const ExprPtr> conditions) const;

  double Groups(const ExprList& keys, double input_rows) const;

 private:
  void FindKeys(logical::Node& node);
  double ScanRows(logical::Scan scan);
  double RowsOf(const logical::Join& join, double left_rows, double right_rows) const;

  // How many values it has in its table, before any filter; nothing if that is not known.
  std::optional<double> Distinct(const Expr& expr) const;

  const logical::Columns& columns_;
  logical::ColumnSet keys_;  // of joins and groups: tables are asked about no other columns
  std::map<logical::ColumnId, double> distinct_;
  std::map<logical::ColumnId, double> table_rows_;  // of the table that a column is from
  std::map<size_t, double> shared_rows_;
};

}  // namespace trawl::fe
