#include "core/es/mapping.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/column/hash.h"
#include "core/es/date_format.h"

namespace trawl::es {
namespace {

struct MappingType {
  std::string_view name;
  FieldKind kind;
  Type type;
  bool is_indexed_exactly;  // its terms and doc values are the values of _source
  bool has_doc_values;      // by default
};

constexpr auto kMappingTypes = std::to_array<MappingType>({
    {"boolean", FieldKind::kBoolean, kBoolean, true, true},
    {"byte", FieldKind::kInteger, kTinyInt, true, true},
    {"short", FieldKind::kInteger, kSmallInt, true, true},
    {"integer", FieldKind::kInteger, kInt, true, true},
    {"long", FieldKind::kInteger, kBigInt, true, true},
    {"unsigned_long", FieldKind::kInteger, kLargeInt, true, true},
    {"token_count", FieldKind::kInteger, kInt, false, true},
    {"half_float", FieldKind::kFloating, kFloat, false, true},
    {"float", FieldKind::kFloating, kFloat, true, true},
    {"double", FieldKind::kFloating, kDouble, true, true},
    {"scaled_float", FieldKind::kFloating, kDouble, false, true},
    {"date", FieldKind::kDate, Type::DateTime(3), true, true},
    {"date_nanos", FieldKind::kDate, kDateTimeMicros, true, true},
    {"keyword", FieldKind::kString, kString, true, true},
    {"constant_keyword", FieldKind::kConstant, kString, false, false},
    {"ip", FieldKind::kString, kString, false, true},
    {"version", FieldKind::kString, kString, false, true},
    {"wildcard", FieldKind::kString, kString, false, false},
    {"icu_collation_keyword", FieldKind::kString, kString, false, false},
    {"binary", FieldKind::kString, kString, false, false},
    {"text", FieldKind::kString, kString, false, false},
    {"match_only_text", FieldKind::kString, kString, false, false},
    {"annotated_text", FieldKind::kString, kString, false, false},
    {"search_as_you_type", FieldKind::kString, kString, false, false},
});

// Mappings write booleans either way.
bool Flag(const Json& object, const char* name, bool fallback) {
  const auto found = object.find(name);
  return found == object.end() ? fallback : *found != false && *found != "false";
}

const Json& Member(const Json& object, const char* name) {
  static const Json kNone = Json::object();
  const auto found = object.find(name);
  return found == object.end() ? kNone : *found;
}

int Fidelity(const Field& field) { return field.indexed_as.empty() ? 0 : field.is_approximate ? 1 : 2; }

// Elasticsearch 6 puts the mapping under the name of its type. An index that version 5 made may have several, which
// agree on the fields that they share. Null if there is no type.
Json MergeTypes(const Json& mappings) {
  Json merged;
  if (mappings.contains("properties")) return merged;
  for (const auto& [name, body] : mappings.items()) {
    const bool is_type = name == "_doc" || (!name.starts_with('_') && name != "runtime");
    if (is_type && body.is_object() && body.contains("properties")) merged.update(body, true);
  }
  return merged;
}

}  // namespace

class Mapping::Parser {
 public:
  Parser(Mapping& mapping, const Json& root, const MappingDefaults& defaults)
      : mapping_(mapping), source_(Member(root, "_source")), defaults_(defaults) {
    const std::string mode = defaults.source_mode.empty() ? source_.value("mode", "") : defaults.source_mode;
    mapping_.has_source_ = Flag(source_, "enabled", true) && !EqualsIgnoringCase(mode, "disabled");
    mapping_.maps_every_field_ = defaults.maps_every_field;
    CollectCopyTargets(root);
    AddObject(root, "");
    for (const char* section : {"runtime", "derived"}) {
      for (const auto& [name, body] : Member(root, section).items()) AddComputed(name, body);
    }
    AddShortNames();
    for (const auto& [name, target] : aliases_) {
      if (!mapping_.fields_.contains(target)) continue;
      Field field = mapping_.fields_[target];
      field.name = name;
      AddLeaf(std::move(field));
    }
    for (const std::string& name : leaf_names_) mapping_.leaves_.push_back(&mapping_.fields_[name]);
    ReadArrayHints(Member(root, "_meta"));
  }

 private:
  void CollectCopyTargets(const Json& body) {
    if (body.contains("copy_to")) {
      for (const Json& target : body["copy_to"]) copy_targets_.insert(target.get<std::string>());
    }
    for (const Json& child : Member(body, "properties")) CollectCopyTargets(child);
  }

  // A pattern that matches an object covers its members.
  bool IsListed(const char* list, std::string_view path) const {
    return std::ranges::any_of(Member(source_, list), [&](const Json& entry) {
      const auto& pattern = entry.get_ref<const std::string&>();
      return MatchesGlob(pattern, path) || MatchesGlob(pattern + ".*", path);
    });
  }

  std::string SourcePath(const std::string& path) const {
    const bool is_included = Member(source_, "includes").empty() || IsListed("includes", path);
    return mapping_.has_source_ && is_included && !IsListed("excludes", path) ? path : "";
  }

  void AddLeaf(Field field) {
    leaf_names_.insert(field.name);
    Field& slot = mapping_.fields_[field.name];
    slot = std::move(field);
  }

  void AddObject(const Json& object, const std::string& prefix) {
    if (!Flag(object, "dynamic", true) || !Flag(object, "enabled", true)) mapping_.maps_every_field_ = false;
    for (const auto& [key, body] : Member(object, "properties").items()) {
      const std::string name = prefix + key;
      const std::string type = body.value("type", "object");
      if (type == "alias") {
        aliases_[name] = body.value("path", "");
      } else if ((type == "object" || type == "passthrough") && Flag(body, "enabled", true) &&
                 !Member(body, "properties").empty()) {
        mapping_.fields_[name] = {name, type, FieldKind::kJson, kJson, mapping_.has_source_ ? name : ""};
        if (type == "passthrough") passthroughs_.emplace(body.value("priority", 0), name + ".");
        AddObject(body, name + ".");
      } else {
        AddValueField(name, body);
        if (type == "nested" && body.contains("properties"))
          mapping_.nested_[name] = std::make_shared<const Mapping>(body, defaults_);
      }
    }
  }

  // `source_path` is empty where doc values are the truth, so that no option can make them differ from it.
  Field Describe(const std::string& name, const Json& body, std::string source_path) const {
    Field field{name, body.value("type", "object"), FieldKind::kJson, kJson, std::move(source_path)};
    const auto* known = std::ranges::find(kMappingTypes, field.mapping_type, &MappingType::name);
    if (known == kMappingTypes.end()) return field;
    field.kind = known->kind;
    field.type = known->type;
    field.coerces = Flag(body, "coerce", defaults_.coerces);
    field.ignores_malformed = Flag(body, "ignore_malformed", defaults_.ignores_malformed);
    if (field.kind == FieldKind::kConstant) {
      field.constant = body.value("value", "");
      if (!body.contains("value")) field.kind = FieldKind::kAbsent;
    }
    if (field.kind == FieldKind::kDate && !field.ignores_malformed) {
      field.date_syntax = SyntaxOfFormat(body.value("format", "strict_date_optional_time||epoch_millis"));
    }
    field.is_stored = field.kind == FieldKind::kString && Flag(body, "store", false);
    if (field.is_in_source() && name.find('*') != std::string::npos)
      return field;  // requests would take it for a pattern
    const bool is_altered = body.contains("normalizer") || body.contains("null_value") || body.contains("script");
    const bool is_exact = known->is_indexed_exactly && !is_altered && !copy_targets_.contains(field.source_path);
    if (is_exact || (!field.is_in_source() && known->has_doc_values)) {
      field.is_searchable = is_exact && Flag(body, "index", true);
      field.has_doc_values = Flag(body, "doc_values", true);
      if (field.is_searchable || field.has_doc_values) field.indexed_as = name;
    } else if ((known->is_indexed_exactly || field.mapping_type == "ip") && Flag(body, "index", true) &&
               field.is_in_source()) {
      field.indexed_as = name;
      field.is_approximate = true;
    }
    field.has_added_values = body.contains("null_value") || copy_targets_.contains(field.source_path);
    if (field.mapping_type == "keyword") field.ignore_above = body.value("ignore_above", defaults_.ignore_above);
    return field;
  }

  void AddValueField(const std::string& name, const Json& body) {
    const bool is_scripted = body.contains("script");
    Field field = Describe(name, body, is_scripted ? "" : SourcePath(name));
    for (const auto& [key, sub_body] : Member(body, "fields").items()) {
      const std::string sub_name = fmt::format("{}.{}", name, key);
      const Field stand_in = Describe(sub_name, sub_body, field.source_path);
      if (field.kind == FieldKind::kString && stand_in.mapping_type == "keyword" &&
          Fidelity(stand_in) > Fidelity(field)) {
        field.indexed_as = stand_in.indexed_as;
        field.is_approximate = stand_in.is_approximate;
        field.is_searchable = stand_in.is_searchable;
        field.has_doc_values = stand_in.has_doc_values;
        field.has_added_values = stand_in.has_added_values;
        field.ignore_above = stand_in.ignore_above;
        if (field.mapping_type == "text" && Flag(body, "index", true)) field.text_parent = name;
      }
      const Field by_itself = Describe(sub_name, sub_body, "");
      mapping_.fields_[sub_name] = by_itself.has_doc_values ? by_itself : stand_in;
    }
    AddLeaf(std::move(field));
  }

  // Elasticsearch's runtime fields and OpenSearch's derived ones.
  void AddComputed(const std::string& name, const Json& body) {
    if (body.contains("type") && body["type"] == "composite") {  // which has no value but those of its members
      for (const auto& [key, member] : Member(body, "fields").items())
        AddComputed(fmt::format("{}.{}", name, key), member);
      return;
    }
    Field field = Describe(name, body, "");
    field.indexed_as.clear();
    field.is_searchable = field.has_doc_values = field.is_approximate = false;
    field.is_computed = mapping_.has_computed_field_ = true;
    AddLeaf(std::move(field));
  }

  // The members of a passthrough object also go by their names within it, unless those are taken.
  void AddShortNames() {
    for (const auto& [priority, prefix] : passthroughs_) {
      for (const std::string& name : leaf_names_) {
        if (!name.starts_with(prefix)) continue;
        const auto [added, is_new] = mapping_.fields_.try_emplace(name.substr(prefix.size()), mapping_.fields_[name]);
        if (is_new) added->second.name = added->first;
      }
    }
  }

  void ReadArrayHints(const Json& meta) {
    for (const Json& name : Member(Member(meta, "doris"), "array_fields")) {
      if (name.is_string()) mapping_.array_hints_.insert(name.get<std::string>());
    }
    for (const char* engine : {"trino", "presto"}) ReadTrinoHints(Member(meta, engine), "");
  }

  void ReadTrinoHints(const Json& hints, const std::string& prefix) {
    for (const auto& [key, hint] : hints.items()) {
      if (!hint.is_object()) continue;
      if (Flag(hint, "isArray", false)) mapping_.array_hints_.insert(prefix + key);
      ReadTrinoHints(hint, prefix + key + ".");
    }
  }

  Mapping& mapping_;
  const Json& source_;
  const MappingDefaults& defaults_;
  std::set<std::string> copy_targets_;
  std::set<std::string> leaf_names_;
  std::map<std::string, std::string> aliases_;
  std::multimap<int, std::string, std::greater<>> passthroughs_;  // their names and a dot, by priority
};

Mapping::Mapping(const Json& mappings, const MappingDefaults& defaults) {
  const std::string text = mappings.dump();
  fingerprint_ = HashBytes(text);
  is_updated_in_place_ = text.find(R"("updatable":true)") != std::string::npos;
  const Json of_types = MergeTypes(mappings);
  const Parser parser(*this, of_types.is_null() ? mappings : of_types, defaults);
}

std::shared_ptr<const Mapping> Mapping::Nested(const std::string& name) const {
  for (const auto& [path, mapping] : nested_) {
    if (name == path) return mapping;
    if (name.starts_with(path + ".")) return mapping->Nested(name.substr(path.size() + 1));
  }
  return nullptr;
}

Field Mapping::Resolve(const std::string& name, const std::string& index) const {
  if (const auto found = fields_.find(name); found != fields_.end()) return found->second;
  if (name == "_id") return {name, name, FieldKind::kId};
  if (name == "_index") return {name, name, FieldKind::kConstant, kString, "", index};
  if (name == "_score") return {name, name, FieldKind::kScore, kFloat};
  if (name == "_source") return {name, name, FieldKind::kSource, kJson};
  bool may_be_in_source = !maps_every_field_;
  for (size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
    const auto parent = fields_.find(name.substr(0, dot));  // such as a nested or a disabled object
    may_be_in_source |= parent != fields_.end() && parent->second.kind == FieldKind::kJson &&
                        std::ranges::find(leaves_, &parent->second) != leaves_.end();
  }
  if (may_be_in_source && has_source_) return {name, "", FieldKind::kJson, kJson, name};
  return {name};
}

}  // namespace trawl::es
