#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "fe/es/schema.h"

namespace trawl::fe {

class Asker;

// The mappings and settings of the indices behind a table.
struct Definitions {
  struct Index {
    std::shared_ptr<const es::Mapping> mapping;  // indices with the same mapping share it
    std::string uuid;                            // empty if the user may not see settings
    int shard_count = 0;                         // likewise 0
    int64_t max_result_window = 10'000;
    int64_t max_terms = 65'536;
    bool counts_mapping_changes = false;  // from its first day, in `mapping_version`
    bool may_hide_vectors = false;        // in _source
    bool is_frozen = false;
  };

  std::map<std::string, Index> indices;
  Schema schema;
  uint64_t fingerprint;  // of the replies that it was made from
};

// What a table's index, alias or pattern stands for at one moment. Immutable.
struct Layout {
  struct Copy {
    std::string node;  // its id
    std::string ip;
  };
  struct Shard {
    int number;
    std::vector<Copy> copies;  // empty if they are not known
    std::string primary_node;  // likewise
    std::string allocation;    // of the primary; likewise
  };
  struct Index {
    std::string name;
    const Definitions::Index* definition;
    std::vector<Shard> shards;  // those that the table covers; empty if they are not known
    std::string alias_filter;
    bool may_be_named = true;  // in a request; otherwise it is reached through the table's own expression
    bool has_unknown_filter = false;
    bool has_first_mapping = false;   // known never to have changed
    bool has_first_settings = false;  // likewise

    // What facts about its documents are kept under. What is seen through an alias holds only while its filter does.
    std::string Identity() const { return definition->uuid + (may_be_named ? "" : alias_filter); }
  };

  bool has_frozen_index() const;
  std::set<std::string> Identities() const;

  std::shared_ptr<const Definitions> definitions;
  std::vector<Index> indices;   // by name
  bool has_lost_shard = false;  // one with no active copy
  std::string state_version;    // of the cluster, from before any of this was asked; empty if unknown
};

// Reuses what has not changed since `old`, which may be null. Fails if the index does not exist.
Layout AskLayout(const Asker& asker, const std::string& expression, const Layout* old,
                 const std::string& state_version);

// One of the layout's indices whose name another index has taken since; null if none is known to be.
const Layout::Index* FindReplacedIndex(const Asker& asker, const std::string& expression, const Layout& layout);

}  // namespace trawl::fe
