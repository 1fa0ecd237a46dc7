#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <string>
#include <vector>

#include "be/es/field_writer.h"
#include "be/es/json_cursor.h"

namespace trawl::be {

// Walks a document's _source, hands the wanted values to their writers, and skips the rest. A field is found whether
// the document nests it or writes a dotted key, and through any arrays on the way.
class SourceWalker {
 public:
  SourceWalker() : nodes_(1) {}

  // An empty path is the whole _source. `writer` outlives the walker.
  void Write(const std::string& path, FieldWriter& writer);
  // Only sets `*is_present` when the field has a value.
  void Watch(const std::string& path, bool* is_present);

  void Walk(ondemand::value& source) { Visit(source, nodes_.front(), false); }

 private:
  struct Node {
    absl::flat_hash_map<std::string, Node*> below;  // every descendant, by its dotted path from here
    std::vector<FieldWriter*> token_writers;
    std::vector<FieldWriter*> json_writers;
    std::vector<bool*> watchers;
    bool has_json_below = false;

    // The keys of the last object seen here. Documents mostly repeat them in order, which spares the lookups.
    struct Guess {
      std::string quoted_tail;  // the key and its closing quote
      Node* node;
    };
    std::vector<Guess> guesses;
  };

  Node& NodeAt(const std::string& path, bool takes_json);
  void Visit(ondemand::value& value, Node& node, bool is_fragment);
  void VisitParts(ondemand::value& value, Node& node);
  void VisitObject(ondemand::object object, Node& node);
  void VisitUnguessed(ondemand::field& member, Node& node, size_t position);
  template <typename Visitor>
  void Reparse(const std::string& json, Visitor visit);

  std::deque<Node> nodes_;
  std::deque<ondemand::parser> spare_parsers_;
  size_t parsers_in_use_ = 0;
  int depth_ = 0;
  std::string scratch_;
};

}  // namespace trawl::be
