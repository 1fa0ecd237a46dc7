#pragma once

#include <span>

#include "core/es/field.h"
#include "core/es/json.h"
#include "core/expr/expr.h"

namespace trawl::es {

// esquery(), MATCH ... AGAINST and query_string(): the predicates that only the server can evaluate.
bool IsSearchPredicate(const Expr& expr);
bool ContainsSearchPredicate(const Expr& expr);

// `fields` are those of the scan's columns. Fails if esquery's JSON is not a query.
Json SearchQuery(const Expr& predicate, std::span<const Field> fields);

}  // namespace trawl::es
