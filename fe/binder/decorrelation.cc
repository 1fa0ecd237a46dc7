#include "fe/binder/decorrelation.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/expr/build.h"

namespace trawl::fe {
namespace {

using logical::ColumnId;
using logical::ColumnSet;
using logical::Node;
using logical::NodePtr;

// With no rows, a count is 0 where an outer join would make it NULL.
ExprPtr AfterOuterJoin(const ExprPtr& expr, const logical::Aggregate& aggregate) {
  const std::span ids = std::span(aggregate.outputs).subspan(aggregate.keys.size());
  return ReplaceColumns(expr, [&](const Expr& column) -> ExprPtr {
    const size_t call = std::ranges::find(ids, column.column) - ids.begin();
    if (call == ids.size() || aggregate.calls[call].kind != AggregateKind::kCount) return nullptr;
    return MakeCoalesce({MakeColumn(column.column, column.type), MakeLiteral(kBigInt, Value::Integer(0))});
  });
}

// Puts an UNNEST that stands alone on the table that it uses, so that joins need not wait for it.
bool TryUnnestInPlace(const logical::Join& join, NodePtr& subquery, NodePtr& outer) {
  auto* unnest = subquery->As<logical::Unnest>();
  if (unnest == nullptr || subquery->input().As<logical::Values>() == nullptr || join.kind > JoinKind::kLeft ||
      !join.conditions.empty())
    return false;
  unnest->spec.keeps_empty = join.kind == JoinKind::kLeft;
  const ColumnSet used = logical::FreeColumns(*subquery);
  NodePtr* place = &outer;
  while ((*place)->As<logical::Join>() != nullptr && (*place)->As<logical::Join>()->kind == JoinKind::kInner) {
    const auto side = std::ranges::find_if(
        (*place)->inputs, [&](const NodePtr& input) { return std::ranges::includes(input->output_set(), used); });
    if (side == (*place)->inputs.end()) break;
    place = &*side;
  }
  subquery->inputs[0] = std::move(*place);
  *place = std::move(subquery);
  return true;
}

// A LIMIT becomes a test of row numbers, which can start again for each outer row.
void NumberInPlaceOfLimit(NodePtr& node, logical::Columns& columns) {
  const logical::Limit limit = *node->As<logical::Limit>();
  node = std::move(node->inputs[0]);
  WindowSpec order;
  if (const auto* sort = node->As<logical::Sort>()) {
    order.keys = sort->keys;
    node = std::move(node->inputs[0]);
  }
  node = logical::MakeRowNumbers(std::move(order), std::move(node), columns);
  const ExprPtr number = columns.Reference(node->outputs().back());
  const auto count = [](uint64_t rows) {
    return MakeInteger(static_cast<int64_t>(std::min<uint64_t>(rows, INT64_MAX)));
  };
  node = logical::MakeNode(
      logical::Filter{{MakeCall(">", {number, count(limit.offset)}), MakeCall("<=", {number, count(limit.reach())})}},
      std::move(node));
}

void PartitionAlsoBy(ColumnId column, logical::Window& window) {
  window.spec.keys.insert(window.spec.keys.begin(), {column});
  ++window.spec.partition_keys;
}

class Decorrelator {
 public:
  Decorrelator(const Node& subquery, const Node& domain, NodePtr& outer_rows, logical::Columns& columns)
      : domain_(domain), outer_rows_(outer_rows), columns_(columns) {
    const ColumnSet used = logical::FreeColumns(subquery);
    for (const ColumnId id : domain.outputs()) {
      if (used.contains(id)) outer_.insert(id);
    }
  }

  bool IsCorrelated(const Node& node) const {
    return !outer_.empty() && logical::Overlap(logical::FreeColumns(node), outer_);
  }

  // Takes the correlated conjuncts out of the tree, and has it give the columns that they need. Returns false, with the
  // tree spoiled, if something else is correlated too, or they cannot pass a node.
  bool PullUp(NodePtr& node, ExprList& pulled) {
    if (!IsCorrelated(*node)) return true;
    if (auto* filter = node->As<logical::Filter>())
      return Take(filter->conjuncts, pulled) && PullUp(node->inputs[0], pulled);
    if (auto* join = node->As<logical::Join>(); join != nullptr && join->kind == JoinKind::kInner)
      Take(join->conditions, pulled);
    if (std::ranges::any_of(logical::ExprsOf(*node), [&](const ExprPtr* expr) { return UsesOuter(**expr); }))
      return false;
    if (const auto* join = node->As<logical::Join>()) {
      const bool can_pass_right = join->kind == JoinKind::kInner || !IsCorrelated(*node->inputs[1]);
      return join->kind != JoinKind::kFull && can_pass_right && PullUp(node->inputs[0], pulled) &&
             PullUp(node->inputs[1], pulled);
    }
    if (node->As<logical::Unnest>() != nullptr) return PullUp(node->inputs[0], pulled);
    if (auto* window = node->As<logical::Window>()) return PullThroughWindow(*window, node->inputs[0], pulled);
    auto* project = node->As<logical::Project>();
    auto* aggregate = node->As<logical::Aggregate>();
    ExprList below;
    if ((project == nullptr && (aggregate == nullptr || aggregate->keys.empty())) || !PullUp(node->inputs[0], below))
      return false;
    if (aggregate != nullptr) return GroupAlsoBy(below, *aggregate, pulled);
    ColumnSet needed;
    CollectColumns(below, needed);
    for (const ColumnId id : node->input().outputs()) {
      if (needed.contains(id)) project->PassOn(id, columns_);
    }
    pulled.insert(pulled.end(), below.begin(), below.end());
    return true;
  }

  // An equality can pass an aggregate, if its inner side becomes a key.
  bool GroupAlsoBy(const ExprList& conjuncts, logical::Aggregate& aggregate, ExprList& pulled) {
    for (const ExprPtr& conjunct : conjuncts) {
      const auto sides = AsEquality(*conjunct);
      if (!sides) return false;
      pulled.push_back(MakeCall("=", {sides->first, aggregate.AddKey(sides->second, columns_)}));
    }
    return true;
  }

  // Makes the tree give its rows for each combination of the outer columns' values, and returns the columns that hold
  // those.
  ExprList PushDomain(NodePtr& node) {
    if (!IsCorrelated(*node)) {
      NodePtr domain = NewDomain();
      ExprList values = columns_.References(domain->outputs());
      node = logical::MakeJoin({JoinKind::kInner}, std::move(domain), std::move(node));
      return values;
    }
    auto* join = node->As<logical::Join>();
    if (join != nullptr && join->kind == JoinKind::kFull) return PushIntoFullJoin(node);
    if (node->As<logical::Union>() != nullptr) return PushIntoUnion(*node);
    ExprList values = PushDomain(node->inputs[0]);
    for (ExprPtr* expr : logical::ExprsOf(*node)) *expr = WithValues(*expr, values);
    if (join != nullptr && IsCorrelated(*node->inputs[1])) join->AddNullSafeKeys(values, PushDomain(node->inputs[1]));
    if (auto* window = node->As<logical::Window>()) {
      for (const ExprPtr& value : values) PartitionAlsoBy(value->column, *window);
    }
    if (auto* project = node->As<logical::Project>()) {
      for (const ExprPtr& value : values) project->PassOn(value->column, columns_);
    }
    auto* aggregate = node->As<logical::Aggregate>();
    if (aggregate == nullptr) return values;
    const bool is_of_all_rows = aggregate->keys.empty();
    for (ExprPtr& value : values) value = aggregate->AddKey(value, columns_);
    return is_of_all_rows ? AddEmptyGroups(node, values) : values;
  }

  ExprList outer_columns() const { return columns_.References({outer_.begin(), outer_.end()}); }

 private:
  bool UsesOuter(const Expr& expr) const { return logical::Overlap(logical::ColumnsOf(expr), outer_); }

  // The outer side and the inner one.
  std::optional<std::pair<ExprPtr, ExprPtr>> AsEquality(const Expr& conjunct) const {
    if (!conjunct.is_call("=")) return std::nullopt;
    const size_t outer_side = UsesOuter(*conjunct.children[0]) ? 0 : 1;
    const std::pair sides(conjunct.children[outer_side], conjunct.children[1 - outer_side]);
    return !UsesOuter(*sides.second) && logical::UsesOnly(*sides.first, outer_) ? std::optional(sides) : std::nullopt;
  }

  bool PullThroughWindow(logical::Window& window, NodePtr& input, ExprList& pulled) {
    ExprList below;
    if (!PullUp(input, below)) return false;
    for (const ExprPtr& conjunct : below) {
      const auto sides = AsEquality(*conjunct);
      const Expr* column = sides ? logical::ColumnUnderWidening(*sides->second) : nullptr;
      if (column == nullptr || !input->output_set().contains(column->column)) return false;
      PartitionAlsoBy(column->column, window);
      pulled.push_back(conjunct);
    }
    return true;
  }

  bool Take(ExprList& conjuncts, ExprList& pulled) const {
    std::ranges::copy_if(conjuncts, std::back_inserter(pulled), [&](const ExprPtr& one) { return UsesOuter(*one); });
    std::erase_if(conjuncts, [&](const ExprPtr& one) { return UsesOuter(*one); });
    return true;
  }

  ExprPtr WithValues(const ExprPtr& expr, const ExprList& values) const {
    return ReplaceColumns(expr, [&](const Expr& column) {
      const auto found = outer_.find(column.column);
      return found != outer_.end() ? values[std::distance(outer_.begin(), found)] : nullptr;
    });
  }

  NodePtr NewDomain() {
    logical::Aggregate distinct;
    for (const ExprPtr& column : outer_columns()) distinct.AddKey(column, columns_);
    return logical::MakeNode(std::move(distinct),
                             logical::IsRepeatable(domain_) ? logical::Clone(domain_, columns_) : ReuseDomain());
  }

  NodePtr ReuseDomain() {
    NodePtr* place = &outer_rows_;
    const auto is_shared_domain = [&](Node& node) {
      const auto* shared = node.As<logical::Shared>();
      return shared != nullptr && !shared->is_named && &node.input() == &domain_;
    };
    while (place->get() != &domain_ && !is_shared_domain(**place)) place = (*place)->inputs.data();
    if (place->get() == &domain_)
      *place = logical::MakeNode(logical::Shared{columns_.SharedId(), false}, std::move(*place));
    const std::vector<ColumnId> ids(outer_.begin(), outer_.end());
    return logical::MakeNode(logical::Reuse{(*place)->As<logical::Shared>()->id, ids, ids});
  }

  // A row that one side lacks has its values from the other.
  ExprList PushIntoFullJoin(NodePtr& node) {
    logical::Project project{{}, {{}}};
    for (const ColumnId id : node->outputs()) project.PassOn(id, columns_);
    const ExprList left = PushDomain(node->inputs[0]);
    const ExprList right = PushDomain(node->inputs[1]);
    for (ExprPtr* expr : logical::ExprsOf(*node)) *expr = WithValues(*expr, left);
    node->As<logical::Join>()->AddNullSafeKeys(left, right);
    ExprList values;
    for (size_t i = 0; i < left.size(); ++i) {
      project.projections[0].push_back(MakeCoalesce({left[i], right[i]}));
      values.push_back(columns_.Reference(project.outputs.emplace_back(columns_.AddFor(*left[i]))));
    }
    node = logical::MakeNode(std::move(project), std::move(node));
    return values;
  }

  // An aggregate of all rows gives a row even for the values that have none.
  ExprList AddEmptyGroups(NodePtr& node, const ExprList& keys) {
    const logical::Aggregate& aggregate = *node->As<logical::Aggregate>();
    NodePtr domain = NewDomain();
    ExprList values = columns_.References(domain->outputs());
    logical::Project project{{}, {{}}};
    for (const ColumnId id : std::span(aggregate.outputs).subspan(keys.size())) {
      project.outputs.push_back(id);
      project.projections[0].push_back(AfterOuterJoin(columns_.Reference(id), aggregate));
    }
    for (const ExprPtr& value : values) project.PassOn(value->column, columns_);
    node = logical::MakeNode(
        std::move(project), logical::MakeJoin({JoinKind::kLeft, {}, values, keys}, std::move(domain), std::move(node)));
    return values;
  }

  // Its inputs are projections, which pass the values on as their last columns.
  ExprList PushIntoUnion(Node& node) {
    for (NodePtr& input : node.inputs) {
      logical::Project project{{}, {{}}};
      for (const ColumnId id : input->outputs()) project.PassOn(id, columns_);
      for (const ExprPtr& value : PushDomain(input)) project.PassOn(value->column, columns_);
      input = logical::MakeNode(std::move(project), std::move(input));
    }
    std::vector<ColumnId>& outputs = node.As<logical::Union>()->outputs;
    ExprList values;
    for (const ColumnId id : outer_)
      values.push_back(columns_.Reference(outputs.emplace_back(columns_.Add(columns_[id]))));
    return values;
  }

  const Node& domain_;
  NodePtr& outer_rows_;
  logical::Columns& columns_;
  ColumnSet outer_;  // those that the subquery uses
};

}  // namespace

void JoinSubquery(logical::Join join, NodePtr subquery, const Node& domain, logical::Columns& columns, NodePtr& outer) {
  if (TryUnnestInPlace(join, subquery, outer)) return;
  Decorrelator decorrelator(*subquery, domain, outer, columns);
  if (decorrelator.IsCorrelated(*subquery)) {
    logical::VisitUpwards(subquery, [&](NodePtr& node) {
      if (node->As<logical::Limit>() != nullptr && decorrelator.IsCorrelated(*node))
        NumberInPlaceOfLimit(node, columns);
    });
    NodePtr attempt = logical::Clone(*subquery, columns);
    if (ExprList pulled; decorrelator.PullUp(attempt, pulled)) {
      subquery = std::move(attempt);
      join.conditions.insert(join.conditions.end(), pulled.begin(), pulled.end());
    } else {
      join.AddNullSafeKeys(decorrelator.outer_columns(), decorrelator.PushDomain(subquery));
    }
  }
  outer = logical::MakeJoin(std::move(join), std::move(outer), std::move(subquery));
}

ExprPtr JoinScalarSubquery(NodePtr subquery, const Node& domain, logical::Columns& columns, NodePtr& outer) {
  // The usual kind, an aggregate of the rows that equal something outside, is one grouping and an outer join.
  const auto* project = subquery->As<logical::Project>();
  const auto* aggregate = project != nullptr ? subquery->input().As<logical::Aggregate>() : nullptr;
  Decorrelator decorrelator(*subquery, domain, outer, columns);
  if (aggregate != nullptr && aggregate->keys.empty() && decorrelator.IsCorrelated(*subquery)) {
    NodePtr attempt = logical::Clone(subquery->input(), columns);
    ExprList below;
    logical::Join join{JoinKind::kLeft};
    if (decorrelator.PullUp(attempt->inputs[0], below) && !decorrelator.IsCorrelated(*attempt) &&
        decorrelator.GroupAlsoBy(below, *attempt->As<logical::Aggregate>(), join.conditions)) {
      outer = logical::MakeJoin(std::move(join), std::move(outer), std::move(attempt));
      return AfterOuterJoin(project->projections[0][0], *aggregate);
    }
  }
  ExprPtr value = columns.Reference(subquery->outputs()[0]);
  JoinSubquery({JoinKind::kSingle}, std::move(subquery), domain, columns, outer);
  return value;
}

}  // namespace trawl::fe
