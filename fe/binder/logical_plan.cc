#include "fe/binder/logical_plan.h"

#include "core/base/text.h"
#include "core/expr/build.h"

namespace trawl::fe::logical {

ColumnId Columns::AddFor(const Expr& expr) {
  constexpr size_t kMaxNamedNodes = 100;
  return Add(
      {expr.nodes > kMaxNamedNodes ? fmt::format("expr{}", columns_.size()) : Abbreviate(ToSql(expr)), expr.type});
}

ExprPtr Columns::Reference(ColumnId id) const { return MakeColumn(id, columns_[id].type); }

std::string Columns::ToSql(const Expr& expr) const {
  return trawl::ToSql(expr, [&](ColumnId id) { return columns_[id].name; });
}

const std::vector<ColumnId>& Node::outputs() const {
  return std::visit(
      [&](const auto& kind) -> const std::vector<ColumnId>& {
        if constexpr (requires { kind.outputs; }) {
          return kind.outputs;
        } else {
          return inputs[0]->outputs();
        }
      },
      step);
}

NodePtr MakeNode(Node::Step step, NodePtr input) {
  auto node = std::make_unique<Node>(Node{std::move(step)});
  if (input) node->inputs.push_back(std::move(input));
  return node;
}

}  // namespace trawl::fe::logical
