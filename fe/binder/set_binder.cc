#include "core/base/error.h"
#include "core/expr/build.h"
#include "core/expr/coercion.h"
#include "fe/binder/context.h"

namespace trawl::fe {
namespace {

// With ALL, the nth copy of a row matches only the nth on the other side.
ExprList KeysToMatch(logical::NodePtr& rows, bool keeps_repeats, logical::Columns& columns) {
  ExprList keys = columns.References(rows->outputs());
  if (!keeps_repeats) return keys;
  WindowSpec copies{{}, keys.size()};
  for (const ExprPtr& key : keys) copies.keys.push_back({key->column});
  rows = logical::MakeRowNumbers(std::move(copies), std::move(rows), columns);
  keys.push_back(columns.Reference(rows->outputs().back()));
  return keys;
}

}  // namespace

BoundQuery BindSetOperation(const sql::SetOperation& operation, const Context& context) {
  using Kind = sql::SetOperation::Kind;
  logical::Columns& columns = context.columns;
  std::vector<BoundQuery> operands;
  std::vector<Type> types;
  for (const sql::Select& select : operation.operands) {
    const std::vector<NamedColumn>& outputs = operands.emplace_back(BindQuery(select, context)).outputs;
    if (types.empty()) types.resize(outputs.size());
    if (outputs.size() != types.size()) {
      Fail(ErrorCode::kUnevenSelects, "The used SELECT statements have a different number of columns: {} and {}",
           types.size(), outputs.size());
    }
    for (size_t i = 0; i < types.size(); ++i) types[i] = CommonType(types[i], outputs[i].value->type);
  }
  const auto new_columns = [&] {
    std::vector<logical::ColumnId> ids(types.size());
    for (size_t i = 0; i < ids.size(); ++i) ids[i] = columns.Add({operands[0].outputs[i].name, types[i]});
    return ids;
  };
  std::vector<logical::NodePtr> inputs;
  for (BoundQuery& operand : operands) {
    ExprList casts;
    for (size_t i = 0; i < types.size(); ++i) casts.push_back(MakeCast(operand.outputs[i].value, types[i]));
    inputs.push_back(logical::MakeNode(logical::Project{new_columns(), {casts}}, std::move(operand.root)));
  }

  const bool keeps_repeats =
      operation.kind == Kind::kUnionAll || operation.kind == Kind::kIntersectAll || operation.kind == Kind::kExceptAll;
  logical::NodePtr root;
  if (operation.kind == Kind::kUnion || operation.kind == Kind::kUnionAll) {
    root = logical::MakeNode(logical::Union{new_columns()});
    root->inputs = std::move(inputs);
  } else {
    const bool intersects = operation.kind == Kind::kIntersect || operation.kind == Kind::kIntersectAll;
    const std::vector<logical::ColumnId> ids = inputs[0]->outputs();
    root = std::move(inputs[0]);
    for (logical::NodePtr& other : std::span(inputs).subspan(1)) {
      const ExprList left_keys = KeysToMatch(root, keeps_repeats, columns);
      const ExprList right_keys = KeysToMatch(other, keeps_repeats, columns);
      root = logical::MakeJoin({intersects ? JoinKind::kSemi : JoinKind::kAnti, {}, left_keys, right_keys},
                               std::move(root), std::move(other));
      if (keeps_repeats) root = logical::MakeNode(logical::Project{ids, {columns.References(ids)}}, std::move(root));
      logical::CheckDepth(*root);
    }
  }
  if (!keeps_repeats) {
    logical::Aggregate distinct{new_columns(), columns.References(root->outputs())};
    root = logical::MakeNode(std::move(distinct), std::move(root));
  }
  std::vector<NamedColumn> outputs;
  for (const logical::ColumnId id : root->outputs()) outputs.push_back({columns[id].name, columns.Reference(id)});
  return {std::move(root), std::move(outputs)};
}

}  // namespace trawl::fe
