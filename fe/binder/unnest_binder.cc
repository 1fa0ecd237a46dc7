#include "core/base/error.h"
#include "core/expr/build.h"
#include "core/expr/functions/families.h"
#include "fe/binder/context.h"
#include "fe/binder/subqueries.h"

namespace trawl::fe {
namespace {

ExprPtr AsArray(const ExprPtr& value) {
  return value->type == kJson ? MakeCall("$json_values", {value}) : MakeCast(value, ArrayType(*value));
}

std::vector<NamedColumn> AddMembers(const logical::Columns::Origin& origin, logical::Unnest& unnest,
                                    logical::Columns& columns) {
  unnest.members = origin.table->MembersOf(origin.column);
  std::vector<NamedColumn> named;
  for (size_t i = 0; i < unnest.members.columns.size(); ++i) {
    const ColumnDef& member = unnest.members.columns[i];
    unnest.member_ids.push_back(columns.Add(member, {origin.table, member.name}));
    named.push_back({unnest.members.fields[i].name, columns.Reference(unnest.member_ids.back())});
  }
  return named;
}

}  // namespace

BoundTables BindUnnest(const sql::TableReference& from, const Scope& beside, const Context& context) {
  logical::Columns& columns = context.columns;
  const auto find = [&](const sql::Name& name) { return context.find_outer ? context.find_outer(name) : nullptr; };
  const auto resolve = [&](const sql::Name& name, bool) {
    ExprPtr found = find(name);
    if (!found) beside.FailUnknown(name, "from clause");
    return found;
  };
  Subqueries subqueries(context);
  ExprBinder binder(context.environment, resolve, nullptr, subqueries.BinderWith(find));
  const std::string name = from.alias.empty() ? "unnest" : from.alias;

  logical::Unnest unnest;
  std::vector<NamedColumn> named;
  logical::Columns::Origin origin;
  for (const sql::Expr& argument : from.unnested) {
    const ExprPtr value = binder.Bind(argument);
    origin = columns.OriginOf(*value);
    unnest.spec.arrays.push_back(AtPosition(argument.position, [&] { return AsArray(value); }));
    unnest.results.push_back(columns.Add({name, unnest.spec.arrays.back()->type.element()}));
    named.push_back({"unnest", columns.Reference(unnest.results.back())});
  }
  unnest.results.push_back(columns.Add({"ordinality", kBigInt}));

  // A lone array's element also goes by the table's name.
  std::vector<NamedColumn> hidden;
  if (named.size() == 1 && from.column_aliases.empty()) {
    hidden.push_back({name, named[0].value});
    if (origin.table && named[0].value->type == kJson) {
      if (std::vector<NamedColumn> members = AddMembers(origin, unnest, columns); !members.empty())
        named = std::move(members);
    }
  }
  if (from.has_ordinality) named.push_back({"ordinality", columns.Reference(unnest.results.back())});
  Rename(named, name, from.column_aliases);

  BoundTables tables{logical::MakeNode(std::move(unnest), logical::MakeOneRow()), Scope(columns)};
  subqueries.Join(logical::ExprsOf(*tables.root), tables.root->inputs[0]);
  tables.scope.AddSubquery({name}, std::move(named), std::move(hidden));
  return tables;
}

}  // namespace trawl::fe
