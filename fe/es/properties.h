#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/es/connection.h"
#include "fe/catalog/snapshot.h"
#include "fe/sql/command_ast.h"

namespace trawl::fe {

// What the properties of an Elasticsearch table or catalog say.
struct EsOptions {
  es::Connection connection;
  std::string index;
  bool discovers_nodes = true;
  bool reads_doc_values = true;
  int64_t max_doc_value_fields = 20;
  bool uses_keyword_subfields = true;
  bool vets_keywords = true;
  bool runs_scripts = true;
  bool pushes_like = true;
  bool shows_id = false;
  bool lists_hidden = false;
  std::string time_zone;                                   // empty for the session's
  std::vector<std::pair<std::string, Type>> pinned_types;  // by field pattern; the first match counts
};

// Gives each property its own spelling, and lays it over `properties`. Fails on one that is unknown or given twice.
Properties MergeProperties(Properties properties, const sql::Properties& given, bool is_catalog);

// Fails on a value that is wrong or missing.
EsOptions ReadOptions(const Properties& properties, bool is_catalog, int64_t default_timeout_ms);

bool IsSecretProperty(const std::string& key);

// Fails if a request for this index, alias or pattern would reach some other API.
void CheckIndexExpression(const std::string& expression);

}  // namespace trawl::fe
