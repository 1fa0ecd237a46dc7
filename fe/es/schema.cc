#include "fe/es/schema.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/coercion.h"

namespace trawl::fe {
namespace {

Type Widen(Type a, Type b) {
  if (a == b || a.is_null()) return b;
  const bool are_numbers = a.is_numeric() && b.is_numeric() && a != kBoolean && b != kBoolean;
  return are_numbers || (a.is_temporal() && b.is_temporal()) ? CommonType(a, b) : kString;
}

}  // namespace

Schema::Schema(const std::vector<std::shared_ptr<const es::Mapping>>& mappings) {
  for (const auto& mapping : mappings) {
    for (const auto& [name, field] : mapping->fields()) {
      Entry& entry = fields_[name];
      entry.type = Widen(entry.type, field.type);
      entry.mapping_types.insert(field.mapping_type);
    }
    for (const es::Field* leaf : mapping->leaves()) fields_[leaf->name].is_leaf = true;
    array_hints_.insert(mapping->array_hints().begin(), mapping->array_hints().end());
  }
  for (const auto& [name, type] :
       {std::pair{"_id", kString}, {"_index", kString}, {"_score", kFloat}, {"_source", kJson}}) {
    fields_[name] = {type, {name}};
  }
  for (const auto& [name, entry] : fields_) by_lower_case_.emplace(ToLower(name), name);
}

std::optional<std::string> Schema::FieldNamed(const std::string& name) const {
  if (fields_.contains(name)) return name;
  const auto [first, last] = by_lower_case_.equal_range(ToLower(name));
  if (first == last) return std::nullopt;
  if (std::next(first) != last) {
    Fail(ErrorCode::kAmbiguousColumn, "Column '{}' is ambiguous: write '{}' or '{}'", name, first->second,
         std::next(first)->second);
  }
  return first->second;
}

}  // namespace trawl::fe
