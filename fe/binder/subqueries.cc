#include "fe/binder/subqueries.h"

#include <algorithm>
#include <map>

#include "core/base/error.h"
#include "core/expr/build.h"
#include "fe/binder/decorrelation.h"

namespace trawl::fe {
namespace {

using Kind = sql::Expr::Kind;
using logical::NodePtr;

// Each makes the plan deeper.
constexpr size_t kMaxSubqueries = 200;

// The order of a subquery's rows never counts. Nor, under EXISTS, does a LIMIT that lets one through.
void DropNeedlessSteps(NodePtr& plan, bool only_existence_counts) {
  NodePtr* node = &plan;
  while ((*node)->As<logical::Project>() != nullptr) node = (*node)->inputs.data();
  const auto* limit = (*node)->As<logical::Limit>();
  if (limit != nullptr && only_existence_counts && limit->offset == 0 && limit->count > 0)
    *node = std::move((*node)->inputs[0]);
  if ((*node)->As<logical::Sort>() != nullptr) *node = std::move((*node)->inputs[0]);
}

}  // namespace

// Adds joins above one node.
class Subqueries::Joiner {
 public:
  Joiner(const Subqueries& subqueries, NodePtr& root, Lift lift)
      : subqueries_(subqueries),
        columns_(subqueries.context_.columns),
        root_(root),
        domain_(*root),
        lift_(std::move(lift)) {}

  ExprPtr WithValues(const ExprPtr& expr) {
    return ReplaceColumns(expr, [&](const Expr& column) -> ExprPtr {
      if (!subqueries_.IsPlaceholder(column.column)) return nullptr;
      if (!values_.contains(column.column)) values_[column.column] = ValueOf(subqueries_.pending_.at(column.column));
      return values_.at(column.column);
    });
  }

  // Keeps the rows for which an EXISTS or an ANY is true, or else those for which it is false.
  void Keep(const Pending& test, bool wanted) {
    JoinMatches(test, {wanted ? JoinKind::kSemi : JoinKind::kAnti});
    if (!wanted && test.kind == Kind::kAnySubquery) JoinUnknowns(test, {JoinKind::kAnti});
  }

 private:
  NodePtr PlanOf(const Pending& pending) {
    NodePtr plan = logical::Clone(*pending.plan, columns_);
    std::map<logical::ColumnId, ExprPtr> lifted;
    for (const logical::ColumnId id : logical::FreeColumns(*plan)) lifted[id] = lift_(columns_.Reference(id));
    logical::VisitUpwards(plan, [&](NodePtr& node) {
      for (ExprPtr* expr : logical::ExprsOf(*node))
        *expr = ReplaceColumns(*expr, [&](const Expr& column) {
          return lifted.contains(column.column) ? lifted.at(column.column) : nullptr;
        });
    });
    return plan;
  }

  ExprList OperandsOf(const Pending& pending) {
    ExprList operands;
    for (const ExprPtr& operand : pending.operands) operands.push_back(WithValues(lift_(operand)));
    return operands;
  }

  ExprPtr ValueOf(const Pending& pending) {
    if (pending.kind == Kind::kSubquery) return JoinScalarSubquery(PlanOf(pending), domain_, columns_, root_);
    const auto new_mark = [&] {
      return logical::Join{.kind = JoinKind::kMark, .mark = columns_.Add({"matches", kBoolean})};
    };
    const logical::Join matches = new_mark();
    JoinMatches(pending, matches);
    if (pending.kind == Kind::kExists) return columns_.Reference(matches.mark);
    const logical::Join unknowns = new_mark();
    JoinUnknowns(pending, unknowns);
    return MakeCase({columns_.Reference(matches.mark), MakeBoolean(true), columns_.Reference(unknowns.mark), MakeNull(),
                     MakeBoolean(false)});
  }

  void JoinMatches(const Pending& pending, logical::Join join) {
    const ExprList operands = OperandsOf(pending);
    NodePtr plan = PlanOf(pending);
    const ExprList values = columns_.References(plan->outputs());
    for (size_t i = 0; i < operands.size(); ++i)
      join.conditions.push_back(MakeCall(pending.comparison, {operands[i], values[i]}));
    JoinSubquery(std::move(join), std::move(plan), domain_, columns_, root_);
  }

  // Matches the rows with which the comparison is NULL.
  void JoinUnknowns(const Pending& pending, logical::Join join) {
    const ExprList operands = OperandsOf(pending);
    NodePtr plan = PlanOf(pending);
    const ExprList values = columns_.References(plan->outputs());
    const auto is_null = [](const ExprPtr& expr) { return MakeCall("isnull", {expr}); };
    const ExprPtr first = MakeCall(pending.comparison, {operands[0], values[0]});
    if (operands.size() == 1 && first->children.size() == 2) {
      // All that counts of the subquery is then whether it has NULLs, and other values: two rows at most.
      logical::Aggregate kinds;
      join.conditions = {MakeOr({is_null(first->children[0]), kinds.AddKey(is_null(first->children[1]), columns_)})};
      plan = logical::MakeNode(std::move(kinds), std::move(plan));
    } else {
      ExprList comparisons;
      for (size_t i = 0; i < operands.size(); ++i)
        comparisons.push_back(MakeCall(pending.comparison, {operands[i], values[i]}));
      join.conditions = {is_null(MakeAnd(comparisons))};
    }
    JoinSubquery(std::move(join), std::move(plan), domain_, columns_, root_);
  }

  const Subqueries& subqueries_;
  logical::Columns& columns_;
  NodePtr& root_;
  const logical::Node& domain_;  // the root as it was, so that its copies do not grow with each join
  const Lift lift_;
  std::map<logical::ColumnId, ExprPtr> values_;  // by placeholder
};

ExprBinder::SubqueryBinder Subqueries::BinderWith(OuterFinder find) {
  return [this, find = std::move(find)](const sql::Expr& expr, const ExprList& operands) {
    Context inner = context_;
    inner.find_outer = find;
    BoundQuery query = BindQuery(*expr.subquery, inner);
    if (pending_.size() >= kMaxSubqueries)
      Fail(ErrorCode::kNotSupported, "A SELECT has at most {} subqueries", kMaxSubqueries);
    const size_t wanted = std::max<size_t>(operands.size(), 1);
    if (expr.kind != Kind::kExists && query.outputs.size() != wanted)
      Fail(ErrorCode::kOperandColumns, "Operand should contain {} column(s), but the subquery has {}", wanted,
           query.outputs.size());
    DropNeedlessSteps(query.root, expr.kind == Kind::kExists);
    if (expr.kind == Kind::kExists) *query.root->As<logical::Project>() = {{}, {{}}};
    // Unless it is only wanted to be true, its rows are looked through twice: for a match, and for NULLs.
    if (expr.kind == Kind::kAnySubquery && !logical::IsRepeatable(*query.root))
      logical::ShareIfClosed(query.root, context_.columns.SharedId());
    const logical::ColumnId id =
        context_.columns.Add({"subquery", expr.kind == Kind::kSubquery ? query.outputs[0].value->type : kBoolean});
    pending_[id] = {expr.kind, std::move(query.root), operands, expr.text};
    return context_.columns.Reference(id);
  };
}

void Subqueries::Join(const std::vector<ExprPtr*>& exprs, NodePtr& root, const Lift& lift) {
  if (pending_.empty()) return;
  Joiner joiner(*this, root, lift);
  for (ExprPtr* expr : exprs) *expr = joiner.WithValues(*expr);
}

void Subqueries::Filter(const ExprList& conjuncts, NodePtr& root) {
  const auto has_subquery = [&](const ExprPtr& conjunct) {
    return !pending_.empty() &&
           std::ranges::any_of(logical::ColumnsOf(*conjunct), [&](logical::ColumnId id) { return IsPlaceholder(id); });
  };
  ExprList plain = conjuncts;
  std::erase_if(plain, has_subquery);
  if (!plain.empty()) root = logical::MakeNode(logical::Filter{plain}, std::move(root));
  Joiner joiner(*this, root, std::identity());
  for (const ExprPtr& conjunct : conjuncts) {
    if (!has_subquery(conjunct)) continue;
    const Expr& test = conjunct->is_call("not") ? *conjunct->children[0] : *conjunct;
    if (test.is_column() && pending_.at(test.column).kind != Kind::kSubquery) {
      joiner.Keep(pending_.at(test.column), &test == conjunct.get());
    } else {
      logical::Filter filter{{joiner.WithValues(conjunct)}};
      root = logical::MakeNode(std::move(filter), std::move(root));
    }
  }
}

ExprPtr Subqueries::JoinToEitherSide(const ExprPtr& condition, NodePtr& left, NodePtr& right) {
  const std::function<void(logical::ColumnId, logical::ColumnSet&)> collect = [&](logical::ColumnId id,
                                                                                  logical::ColumnSet& used) {
    if (!IsPlaceholder(id)) return static_cast<void>(used.insert(id));
    used.merge(logical::FreeColumns(*pending_.at(id).plan));
    for (const ExprPtr& operand : pending_.at(id).operands) {
      for (const logical::ColumnId inner : logical::ColumnsOf(*operand)) collect(inner, used);
    }
  };
  return ReplaceColumns(condition, [&](const Expr& column) -> ExprPtr {
    if (!IsPlaceholder(column.column)) return nullptr;
    logical::ColumnSet used;
    collect(column.column, used);
    const bool uses_left = logical::Overlap(used, left->output_set());
    if (uses_left && logical::Overlap(used, right->output_set()))
      Fail(ErrorCode::kNotSupported,
           "Trawl does not support a subquery that uses both sides in the ON of an outer, semi or anti join");
    return Joiner(*this, uses_left ? left : right, std::identity()).WithValues(MakeColumn(column.column, column.type));
  });
}

}  // namespace trawl::fe
