#pragma once

#include <functional>

#include "core/base/error.h"
#include "fe/binder/environment.h"
#include "fe/binder/scope.h"

namespace trawl::fe {

// Gives a column of an enclosing query, or null.
using OuterFinder = std::function<ExprPtr(const sql::Name&)>;

// For the lists of a SELECT in which each new expression is looked for. `what` is what they hold.
inline void RefuseIfTooMany(size_t count, std::string_view what) {
  constexpr size_t kMost = 10'000;
  if (count > kMost) Fail(ErrorCode::kNotSupported, "A SELECT may have at most {} different {}", kMost, what);
}

// A query that WITH has named. It is bound again for each use.
struct NamedQuery {
  const sql::TableReference* definition;
  std::shared_ptr<const NamedQuery> earlier;  // these two are what it can see
  OuterFinder find_outer;
  size_t shared_id;
};

// What a query has from the statement round it.
struct Context {
  Environment& environment;
  logical::Columns& columns;
  OuterFinder find_outer;  // null if there is no such query
  std::shared_ptr<const NamedQuery> named_queries;
  sql::Name view_database;  // within a view: where its tables are unless they say
  int depth = 0;
};

struct BoundQuery {
  logical::NodePtr root;  // it gives just the outputs, in order
  std::vector<NamedColumn> outputs;
};

struct BoundTables {
  logical::NodePtr root;
  Scope scope;
  bool has_outer_join = false;
};

// select_binder.cc. If a `table` is given, it is what the name after FROM stands for.
BoundQuery BindQuery(const sql::Select& select, Context context, std::shared_ptr<const Table> table = nullptr);
// The same, with these in place of its FROM clause.
BoundQuery BindQueryOver(BoundTables tables, const sql::Select& select, const Context& context);

// from_binder.cc
BoundTables BindFrom(const sql::TableReference& from, const Context& context,
                     std::shared_ptr<const Table> table = nullptr);

BoundTables BindSystemTable(SystemTable table, sql::Name name, logical::Columns& columns);
// Gives the columns of `table` those names, if there are any.
void Rename(std::vector<NamedColumn>& columns, const std::string& table, const std::vector<std::string>& names);

// unnest_binder.cc. It is a query of its own, which uses the tables `beside` it as it would outer ones.
BoundTables BindUnnest(const sql::TableReference& from, const Scope& beside, const Context& context);

// set_binder.cc
BoundQuery BindSetOperation(const sql::SetOperation& operation, const Context& context);

}  // namespace trawl::fe
