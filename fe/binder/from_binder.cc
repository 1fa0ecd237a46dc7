#include <algorithm>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/build.h"
#include "fe/binder/context.h"
#include "fe/binder/expr_binder.h"
#include "fe/binder/subqueries.h"

namespace trawl::fe {
namespace {

using Kind = sql::Join::Kind;

BoundTables AsTable(BoundQuery query, sql::Name name, const std::vector<std::string>& column_names,
                    const Context& context) {
  if (!column_names.empty() && column_names.size() != query.outputs.size())
    Fail(ErrorCode::kSyntax, "{} names {} columns, but has {}", name.back(), column_names.size(), query.outputs.size());
  for (size_t i = 0; i < column_names.size(); ++i) query.outputs[i].name = column_names[i];
  BoundTables tables{std::move(query.root), Scope(context.columns)};
  tables.scope.AddSubquery(std::move(name), std::move(query.outputs));
  return tables;
}

BoundTables BindName(const sql::TableReference& from, const Context& context, std::shared_ptr<const Table> table) {
  const bool is_bare = from.name.size() == 1;
  context.columns.CountSteps(1);
  sql::Name name = from.name;
  const sql::Name& home = context.view_database;
  if (name.size() <= home.size()) name.insert(name.begin(), home.begin(), home.end() - std::ssize(name) + 1);
  sql::Name qualifier = !from.alias.empty() ? sql::Name{from.alias} : name;
  if (from.alias.empty() && name.size() == 1) qualifier.insert(qualifier.begin(), context.environment.facts().database);

  Context inner = context;
  for (; !table && is_bare && inner.named_queries; inner.named_queries = inner.named_queries->earlier) {
    const sql::TableReference& named = *inner.named_queries->definition;
    if (named.alias != from.name[0]) continue;
    inner.find_outer = inner.named_queries->find_outer;
    inner.named_queries = inner.named_queries->earlier;
    return AsTable(BindQuery(*named.subquery, inner), {qualifier.back()}, named.column_aliases, context);
  }
  if (const std::optional<View> view = table ? std::nullopt : context.environment.FindView(name)) {
    const Context own{context.environment, context.columns, nullptr, nullptr, view->database, context.depth};
    return AsTable(BindQuery(view->select, own), std::move(qualifier), view->columns, context);
  }
  BoundTables tables{logical::MakeNode(logical::Scan{table ? std::move(table) : context.environment.OpenTable(name)}),
                     Scope(context.columns)};
  tables.scope.AddTable(std::move(qualifier), *tables.root->As<logical::Scan>());
  return tables;
}

// Adds the equalities of USING or NATURAL, and returns the columns that they give.
std::vector<NamedColumn> BindUsing(const sql::Join& join, Scope& left, Scope& right, ExprList& conditions) {
  std::vector<std::string> names = join.using_columns;
  if (join.is_natural) {
    const std::vector<NamedColumn> theirs = right.Star({});
    for (const NamedColumn& ours : left.Star({})) {
      const auto is_same = [&](const NamedColumn& other) { return EqualsIgnoringCase(other.name, ours.name); };
      if (std::ranges::any_of(theirs, is_same)) names.push_back(ours.name);
    }
  }
  std::vector<NamedColumn> merged;
  for (const std::string& name : names) {
    ExprList sides;
    for (Scope* scope : {&left, &right}) {
      const std::optional<NamedColumn> column = scope->Find({name});
      if (!column) scope->FailUnknown({name}, "from clause");
      sides.push_back(column->value);
    }
    conditions.push_back(MakeCall("=", sides));
    merged.push_back({name, join.kind == Kind::kFull ? MakeCoalesce(sides) : sides[join.kind == Kind::kRight ? 1 : 0]});
  }
  return merged;
}

BoundTables BindJoin(const sql::Join& join, const Context& context) {
  BoundTables left = BindFrom(join.left, context);
  BoundTables right = BindFrom(join.right, context);
  ExprList conditions;
  std::vector<NamedColumn> merged = BindUsing(join, left.scope, right.scope, conditions);
  const size_t left_relations = left.scope.size();
  BoundTables both{nullptr, std::move(left.scope), left.has_outer_join || right.has_outer_join};
  both.scope.Append(std::move(right.scope));

  Subqueries subqueries(context);
  if (join.on) {
    const auto find = [&](const sql::Name& name) {
      const std::optional<NamedColumn> column = both.scope.Find(name);
      return column ? column->value : context.find_outer ? context.find_outer(name) : nullptr;
    };
    const auto resolve = [&](const sql::Name& name, bool) {
      ExprPtr found = find(name);
      if (!found) both.scope.FailUnknown(name, "on clause");
      return found;
    };
    const ExprPtr on = ExprBinder(context.environment, resolve, nullptr, subqueries.BinderWith(find)).Bind(*join.on);
    conditions = SplitConjuncts(MakeCast(on, kBoolean));
  }

  if (join.kind == Kind::kInner) {
    both.root = logical::MakeJoin({JoinKind::kInner}, std::move(left.root), std::move(right.root));
    subqueries.Filter(conditions, both.root);
  } else {
    if (join.kind == Kind::kRight || join.kind == Kind::kRightSemi || join.kind == Kind::kRightAnti)
      std::swap(left.root, right.root);
    for (ExprPtr& condition : conditions) condition = subqueries.JoinToEitherSide(condition, left.root, right.root);
    const JoinKind kind = join.kind == Kind::kFull                                        ? JoinKind::kFull
                          : join.kind <= Kind::kRight                                     ? JoinKind::kLeft
                          : join.kind == Kind::kLeftSemi || join.kind == Kind::kRightSemi ? JoinKind::kSemi
                                                                                          : JoinKind::kAnti;
    both.root = logical::MakeJoin({kind, std::move(conditions)}, std::move(left.root), std::move(right.root));
    both.has_outer_join |= GivesRightColumns(kind);
  }
  if (join.kind == Kind::kLeftSemi || join.kind == Kind::kLeftAnti) {
    both.scope.Drop(left_relations, both.scope.size());
  } else if (join.kind == Kind::kRightSemi || join.kind == Kind::kRightAnti) {
    both.scope.Drop(0, left_relations);
  } else if (!merged.empty()) {
    both.scope.Merge(std::move(merged));
  }
  return both;
}

}  // namespace

BoundTables BindFrom(const sql::TableReference& from, const Context& context, std::shared_ptr<const Table> table) {
  if (from.join) return BindJoin(*from.join, context);
  if (from.set_operation) return AsTable(BindSetOperation(*from.set_operation, context), {""}, {}, context);
  if (from.subquery) return AsTable(BindQuery(*from.subquery, context), {from.alias}, from.column_aliases, context);
  return BindName(from, context, std::move(table));
}

}  // namespace trawl::fe
