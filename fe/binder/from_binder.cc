#include <algorithm>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/build.h"
#include "core/expr/function.h"
#include "fe/binder/context.h"
#include "fe/binder/decorrelation.h"
#include "fe/binder/expr_binder.h"
#include "fe/binder/subqueries.h"

namespace trawl::fe {
namespace {

using Kind = sql::Join::Kind;

BoundTables AsTable(BoundQuery query, sql::Name name, const std::vector<std::string>& column_names,
                    const Context& context) {
  Rename(query.outputs, name.back(), column_names);
  BoundTables tables{std::move(query.root), Scope(context.columns)};
  tables.scope.AddSubquery(std::move(name), std::move(query.outputs));
  return tables;
}

// Rows that are costly to make, or that could differ if made again, are made once for all mentions.
BoundQuery SharedIfWorthIt(BoundQuery query, size_t id) {
  if (logical::Contains<logical::Aggregate, logical::Window, logical::Limit>(*query.root))
    logical::ShareIfClosed(query.root, id);
  return query;
}

BoundQuery BindView(const View& view, const sql::Name& name, const Context& context) try {
  const Context own{context.environment, context.columns, nullptr, nullptr, view.database, context.depth};
  return SharedIfWorthIt(BindQuery(view.select, own), context.columns.SharedId(JoinWith(name, ".", QuoteIdentifier)));
} catch (Error& error) {
  error.position.reset();  // which is in the view's own text
  throw;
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
    const size_t id = inner.named_queries->shared_id;
    inner.find_outer = inner.named_queries->find_outer;
    inner.named_queries = inner.named_queries->earlier;
    return AsTable(SharedIfWorthIt(BindQuery(*named.subquery, inner), id), {qualifier.back()}, named.column_aliases,
                   context);
  }
  if (std::optional<SystemTable> system = table ? std::nullopt : context.environment.FindSystemTable(name))
    return BindSystemTable(std::move(*system), std::move(qualifier), context.columns);
  if (const std::optional<View> view = table ? std::nullopt : context.environment.FindView(name)) {
    return AsTable(BindView(*view, name, context), std::move(qualifier), view->columns, context);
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

BoundTables BindLateral(const sql::TableReference& from, Scope& beside, Context context) {
  context.find_outer = [&beside, outer = context.find_outer](const sql::Name& name) {
    const std::optional<NamedColumn> column = beside.Find(name);
    return column ? column->value : outer ? outer(name) : nullptr;
  };
  return from.unnested.empty() ? BindFrom(from, context) : BindUnnest(from, beside, context);
}

logical::NodePtr JoinSides(logical::Join join, bool is_lateral, logical::NodePtr left, logical::NodePtr right,
                           logical::Columns& columns) {
  if (!is_lateral) return logical::MakeJoin(std::move(join), std::move(left), std::move(right));
  const logical::Node& domain = *left;
  JoinSubquery(std::move(join), std::move(right), domain, columns, left);
  return left;
}

BoundTables BindJoin(const sql::Join& join, const Context& context) {
  BoundTables left = BindFrom(join.left, context);
  const bool keeps_right = join.kind == Kind::kRight || join.kind == Kind::kFull || join.kind >= Kind::kRightSemi;
  const bool is_lateral = join.right.is_lateral && !keeps_right;
  BoundTables right = is_lateral ? BindLateral(join.right, left.scope, context) : BindFrom(join.right, context);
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
    both.root = JoinSides({JoinKind::kInner}, is_lateral, std::move(left.root), std::move(right.root), context.columns);
    subqueries.Filter(conditions, both.root);
  } else {
    if (join.kind == Kind::kRight || join.kind == Kind::kRightSemi || join.kind == Kind::kRightAnti)
      std::swap(left.root, right.root);
    for (ExprPtr& condition : conditions) condition = subqueries.JoinToEitherSide(condition, left.root, right.root);
    const JoinKind kind = join.kind == Kind::kFull                                        ? JoinKind::kFull
                          : join.kind <= Kind::kRight                                     ? JoinKind::kLeft
                          : join.kind == Kind::kLeftSemi || join.kind == Kind::kRightSemi ? JoinKind::kSemi
                                                                                          : JoinKind::kAnti;
    both.root = JoinSides({kind, std::move(conditions)}, is_lateral, std::move(left.root), std::move(right.root),
                          context.columns);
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

BoundTables BindSystemTable(SystemTable table, sql::Name name, logical::Columns& columns) {
  logical::Values values{.make_rows = std::move(table.make_rows)};
  std::vector<NamedColumn> named;
  named.reserve(table.columns.size());
  for (const ColumnDef& column : table.columns)
    named.push_back({column.name, columns.Reference(values.outputs.emplace_back(columns.Add(column)))});
  for (const size_t column : table.caseless) named[column].value = MakeCall(kCaseless, {named[column].value});
  BoundTables tables{logical::MakeNode(std::move(values)), Scope(columns)};
  tables.scope.AddSubquery(std::move(name), std::move(named));
  return tables;
}

void Rename(std::vector<NamedColumn>& columns, const std::string& table, const std::vector<std::string>& names) {
  if (!names.empty() && names.size() != columns.size())
    Fail(ErrorCode::kSyntax, "{} names {} columns, but has {}", table, names.size(), columns.size());
  for (size_t i = 0; i < names.size(); ++i) columns[i].name = names[i];
}

BoundTables BindFrom(const sql::TableReference& from, const Context& context, std::shared_ptr<const Table> table) {
  return AtPosition(from.position, [&] {
    if (!from.unnested.empty()) return BindUnnest(from, Scope(context.columns), context);
    if (from.join) return BindJoin(*from.join, context);
    if (from.set_operation) return AsTable(BindSetOperation(*from.set_operation, context), {""}, {}, context);
    if (from.subquery) return AsTable(BindQuery(*from.subquery, context), {from.alias}, from.column_aliases, context);
    return BindName(from, context, std::move(table));
  });
}

}  // namespace trawl::fe
