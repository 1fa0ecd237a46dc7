#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/es/mapping.h"

namespace trawl::fe {

// The union of the mappings of a table's indices: numbers widen, and other conflicts become STRING. Immutable.
class Schema {
 public:
  struct Entry {
    Type type;
    std::set<std::string> mapping_types;
    bool is_leaf = false;  // part of `*`
  };

  explicit Schema(const std::vector<std::shared_ptr<const es::Mapping>>& mappings);

  // By name. Meta-fields are among them.
  const std::map<std::string, Entry>& fields() const { return fields_; }
  const std::set<std::string>& array_hints() const { return array_hints_; }

  // The field that a column's name means: the one spelt so, or else the one that differs only in case. Fails if
  // several do.
  std::optional<std::string> FieldNamed(const std::string& name) const;

 private:
  std::map<std::string, Entry> fields_;
  std::multimap<std::string, std::string> by_lower_case_;
  std::set<std::string> array_hints_;
};

}  // namespace trawl::fe
