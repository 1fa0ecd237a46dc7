#include "fe/optimizer/estimator.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/overloaded.h"
#include "fe/optimizer/scan_request.h"

namespace trawl::fe {
namespace {

// The share of rows that passes a test of which nothing is known.
constexpr double kUnknownShare = 0.3;
constexpr double kElementsPerArray = 3;

}  // namespace

std::optional<double> Estimator::Distinct(const Expr& expr) const {
  if (expr.is_call("cast")) return Distinct(*expr.children[0]);
  const auto found = expr.is_column() ? distinct_.find(expr.column) : distinct_.end();
  return found != distinct_.end() ? std::optional(found->second) : std::nullopt;
}

void Estimator::FindKeys(logical::Node& node) {
  ExprList exprs;
  if (const auto* join = node.As<logical::Join>()) exprs = join->conditions;
  if (const auto* aggregate = node.As<logical::Aggregate>()) exprs = aggregate->keys;
  const auto* project = node.As<logical::Project>();
  for (size_t i = 0; project != nullptr && i < project->outputs.size(); ++i) {
    if (keys_.contains(project->outputs[i])) exprs.push_back(project->projections[0][i]);
  }
  const auto* all = node.As<logical::Union>();
  for (size_t i = 0; all != nullptr && i < node.inputs.size(); ++i) {
    const std::vector<logical::ColumnId> theirs = node.inputs[i]->outputs();
    for (size_t column = 0; column < theirs.size(); ++column) {
      if (keys_.contains(all->outputs[column])) keys_.insert(theirs[column]);
    }
  }
  CollectColumns(exprs, keys_);
  for (const logical::NodePtr& input : node.inputs) FindKeys(*input);
}

double Estimator::ScanRows(logical::Scan scan) {
  std::erase_if(scan.outputs, [&](logical::ColumnId id) { return !keys_.contains(id); });
  const TableEstimate estimate = scan.table->Estimate(ScanRequester(columns_).Request(scan, nullptr));
  for (size_t i = 0; i < scan.outputs.size(); ++i) {
    distinct_[scan.outputs[i]] = std::max(estimate.distinct.at(i), 1.0);
    table_rows_[scan.outputs[i]] = estimate.all_rows;
  }
  return estimate.rows;
}

// Each value of the key with fewer is taken to be among the other's. Several keys have no more combinations than the
// smaller table has rows.
double Estimator::JoinRows(double left_rows, double right_rows, std::span<const ExprPtr> conditions) const {
  double combinations = 1;
  double most_values = 1;
  double smallest_table = HUGE_VAL;
  double share = 1;
  for (const ExprPtr& condition : conditions) {
    if (!condition->is_call("=")) {
      share *= kUnknownShare;
      continue;
    }
    const double fallback = std::min(left_rows, right_rows);
    const double values = std::max(Distinct(*condition->children[0]).value_or(fallback),
                                   Distinct(*condition->children[1]).value_or(fallback));
    combinations *= values;
    most_values = std::max(most_values, values);
    for (const logical::ColumnId id : logical::ColumnsOf(*condition)) {
      if (table_rows_.contains(id)) smallest_table = std::min(smallest_table, table_rows_.at(id));
    }
  }
  return std::max(left_rows * right_rows * share / std::max(std::min(combinations, smallest_table), most_values), 1.0);
}

double Estimator::RowsOf(const logical::Join& join, double left_rows, double right_rows) const {
  const double pairs = join.left_null_safe_keys.empty() ? JoinRows(left_rows, right_rows, join.conditions)
                                                        : std::max(left_rows, right_rows);
  if (join.kind == JoinKind::kInner) return pairs;
  if (join.kind == JoinKind::kSemi) return std::min(left_rows, pairs);
  if (join.kind > JoinKind::kFull) return left_rows;
  return std::max(
      {pairs, join.kind == JoinKind::kRight ? 0 : left_rows, join.kind == JoinKind::kLeft ? 0 : right_rows});
}

double Estimator::Groups(const ExprList& keys, double input_rows) const {
  double groups = 1;
  for (const ExprPtr& key : keys) groups *= Distinct(*key).value_or(input_rows * kUnknownShare);
  return std::min(groups, input_rows);
}

void Estimator::Estimate(logical::Node& node) {
  double input_rows = 0;
  for (const logical::NodePtr& input : node.inputs) input_rows += input->rows;
  const auto pass_on = [&](const std::vector<logical::ColumnId>& outputs, const ExprList& exprs) {
    for (size_t i = 0; i < exprs.size(); ++i) {
      if (const std::optional<double> values = Distinct(*exprs[i])) distinct_[outputs[i]] = *values;
    }
  };
  node.rows = Match(
      node.step,  //
      [&](const logical::Scan& scan) { return ScanRows(scan); },
      [&](const logical::Values& values) { return static_cast<double>(values.rows.rows); },
      [&](const logical::Filter& filter) { return input_rows * std::pow(kUnknownShare, filter.conjuncts.size()); },
      [&](const logical::Join& join) { return RowsOf(join, node.inputs[0]->rows, node.inputs[1]->rows); },
      [&](const logical::Project& project) {
        pass_on(project.outputs, project.projections[0]);
        return input_rows;
      },
      [&](const logical::Aggregate& aggregate) {
        pass_on(aggregate.outputs, aggregate.keys);
        return Groups(aggregate.keys, input_rows);
      },
      [&](const logical::Union& all) {
        const auto& largest = *std::ranges::max_element(node.inputs, {}, &logical::Node::rows);
        pass_on(all.outputs, columns_.References(largest->outputs()));
        return input_rows;
      },
      [&](const logical::Unnest&) { return input_rows * kElementsPerArray; },
      [&](const logical::Shared& shared) { return shared_rows_[shared.id] = input_rows; },
      [&](const logical::Reuse& reuse) {
        pass_on(reuse.outputs, columns_.References(reuse.sources));
        return shared_rows_.at(reuse.id);
      },
      [&](const logical::Limit& limit) { return std::min(input_rows, static_cast<double>(limit.count)); },
      [&](const auto&) { return input_rows; });
  node.rows = std::max(node.rows, 1.0);
}

}  // namespace trawl::fe
