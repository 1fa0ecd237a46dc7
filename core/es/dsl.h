#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <vector>

#include "core/es/field.h"
#include "core/es/json.h"

namespace trawl::es {

// The building blocks of queries. They simplify around "all" and "none".

Json MatchAll();
Json MatchNone();
Json Exists(const std::string& field);
Json Not(Json query);
Json AllOf(std::vector<Json> queries);
Json AnyOf(std::vector<Json> queries);
// {"<type>": {"<field>": body}}
Json OnField(const char* type, const std::string& field, Json body);
// Documents from `begin` up to `end` in a shard's order of writes.
Json SeqNoRange(int64_t begin, int64_t end);

// The documents that may have a value for `field` in _source which its index and doc values lack: one that is too
// long, or older than the mapping. Nothing if there can be none.
std::optional<Json> Suspects(const Field& field);

// Exactly the documents that have a value for `field`, if the index can tell.
std::optional<Json> HasValue(const Field& field);

}  // namespace trawl::es
