#include "fe/es/index_list.h"

#include <optional>

#include "fe/es/asker.h"

namespace trawl::fe {

std::set<std::string> ListIndices(const Asker& asker, bool includes_hidden) {
  using es::Json;
  std::set<std::string> names;
  const es::Request resolve{
      "GET", "/_resolve/index/%2A", {{"expand_wildcards", includes_hidden ? "open,hidden" : "open"}}};
  if (const std::optional<Json> resolved = asker.IfGiven(asker.Send(resolve));
      resolved && resolved->contains("indices")) {
    for (const char* kind : {"indices", "aliases", "data_streams"}) {
      for (const Json& entry : resolved->value(kind, Json::array())) names.insert(entry.at("name").get<std::string>());
    }
  } else {  // before Elasticsearch 7.9, which has no data streams either
    const Json indices = asker.Require(asker.Send({"GET", "/%2A/_alias", {{"expand_wildcards", "open"}}}));
    for (const auto& [index, entry] : indices.items()) {
      names.insert(index);
      for (const auto& [alias, definition] : entry.at("aliases").items()) names.insert(alias);
    }
  }
  if (!includes_hidden) std::erase_if(names, [](const std::string& name) { return name.starts_with('.'); });
  return names;
}

}  // namespace trawl::fe
