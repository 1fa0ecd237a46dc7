#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <string>

#include "core/es/json.h"

namespace trawl::fe {

using SourceVisitor = std::function<void(const std::string& path, const es::Json& value, bool is_in_array)>;

// Visits each scalar of a _source but the nulls, with its dotted path. It is for the few documents that planning reads.
inline void VisitSourceValues(const es::Json& source, const SourceVisitor& visit) {
  struct Place {
    const es::Json* value;
    std::string path;
    bool is_in_array;
  };
  std::vector<Place> pending = {{&source, "", false}};
  while (!pending.empty()) {
    const Place place = std::move(pending.back());
    pending.pop_back();
    if (place.value->is_array()) {
      for (const es::Json& element : *place.value) pending.push_back({&element, place.path, true});
    } else if (place.value->is_object()) {
      for (const auto& [key, member] : place.value->items()) {
        pending.push_back({&member, place.path.empty() ? key : place.path + "." + key, place.is_in_array});
      }
    } else if (!place.value->is_null()) {
      visit(place.path, *place.value, place.is_in_array);
    }
  }
}

}  // namespace trawl::fe
