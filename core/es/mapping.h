#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/es/field.h"
#include "core/es/json.h"

namespace trawl::es {

// Index settings that change what a mapping means.
struct MappingDefaults {
  bool ignores_malformed = false;
  bool coerces = true;
  int64_t ignore_above = -1;
  bool maps_every_field = true;  // and not only as many as a limit allows
  std::string source_mode;       // empty to leave it to the mapping

  auto operator<=>(const MappingDefaults&) const = default;
};

// The fields of one index. Immutable.
class Mapping {
 public:
  // `mappings` is that member of the index's entry in a `_mapping` reply, with or without a mapping type.
  Mapping(const Json& mappings, const MappingDefaults& defaults);

  // The fields that `*` stands for, by name.
  const std::vector<const Field*>& leaves() const { return leaves_; }
  // Objects and sub-fields too.
  const std::map<std::string, Field>& fields() const { return fields_; }
  // Fields that `_meta` calls arrays.
  const std::set<std::string>& array_hints() const { return array_hints_; }

  // Whether a value can change while its document keeps its _seq_no.
  bool is_updated_in_place() const { return is_updated_in_place_; }
  bool has_computed_field() const { return has_computed_field_; }
  uint64_t fingerprint() const { return fingerprint_; }

  // The field of exactly this name in the index `index`. Meta-fields and fields that are not mapped are found too.
  Field Resolve(const std::string& name, const std::string& index) const;

  // That of the objects of a `nested` field, which may be within another; null for any other field.
  std::shared_ptr<const Mapping> Nested(const std::string& name) const;

 private:
  class Parser;

  std::map<std::string, Field> fields_;
  std::vector<const Field*> leaves_;
  std::set<std::string> array_hints_;
  std::map<std::string, std::shared_ptr<const Mapping>> nested_;
  bool has_source_ = true;
  bool is_updated_in_place_ = false;
  bool has_computed_field_ = false;
  uint64_t fingerprint_ = 0;
  bool maps_every_field_ = true;
};

}  // namespace trawl::es
