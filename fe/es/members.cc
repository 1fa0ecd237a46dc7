#include "fe/es/members.h"

#include <fmt/format.h>

#include <algorithm>

#include "fe/es/schema.h"

namespace trawl::fe {
namespace {

using Mappings = std::vector<std::shared_ptr<const es::Mapping>>;

// An object no longer says which index it is from, so one field must read them all. Where none can, the text stands.
es::Field CommonField(const std::string& name, Type type, const Mappings& mappings) {
  es::Field common{name, "keyword", es::FieldKind::kString, kString, name};
  bool has_one_syntax = true;
  for (const auto& mapping : mappings) {
    const auto found = mapping->fields().find(name);
    if (found == mapping->fields().end()) continue;
    const es::Field& field = found->second;
    if (common.kind != es::FieldKind::kString) has_one_syntax &= field.date_syntax == common.date_syntax;
    if (common.kind == es::FieldKind::kString || field.type == type) common = field;
  }
  const bool is_readable =
      common.kind != es::FieldKind::kDate || (has_one_syntax && common.date_syntax != es::DateSyntax::kServerOnly);
  if (type.is_string() || !is_readable) return {name, "keyword", es::FieldKind::kString, kString, common.source_path};
  if (type.is_floating()) common.kind = es::FieldKind::kFloating;
  common.type = type;
  return common;
}

}  // namespace

es::Members FindMembers(const Layout& layout, const std::string& field) {
  es::Members members;
  Mappings mappings;
  for (const Layout::Index& index : layout.indices) {
    std::shared_ptr<const es::Mapping> nested = index.definition->mapping->Nested(field);
    if (!nested || std::ranges::count(mappings, nested) > 0) continue;
    mappings.push_back(std::move(nested));
    members.index = index.name;
  }
  const Schema schema(mappings);
  for (const auto& [name, entry] : schema.fields()) {
    if (!entry.is_leaf) continue;
    es::Field common = CommonField(name, entry.type, mappings);
    if (!common.is_in_source()) continue;
    members.columns.push_back({fmt::format("{}.{}", field, name), common.type});
    members.fields.push_back(std::move(common));
  }
  return members;
}

}  // namespace trawl::fe
