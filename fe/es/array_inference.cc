#include "fe/es/array_inference.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/es/dsl.h"
#include "core/es/requests.h"
#include "fe/es/asker.h"
#include "fe/es/source_values.h"

namespace trawl::fe {
namespace {

using es::Json;

constexpr int64_t kSampledDocuments = 200;
constexpr int64_t kCountedValues = 4'000'000;  // over all fields and shards
constexpr size_t kMaxCountedFields = 300;

// The name under which every index has the field's own doc values, if there is one.
std::string CountableName(const Layout& layout, const std::string& name) {
  std::set<const es::Mapping*> seen;
  std::set<std::string> names;
  for (const Layout::Index& index : layout.indices) {
    if (!seen.insert(index.definition->mapping.get()).second) continue;
    const es::Field field = index.definition->mapping->Resolve(name, index.name);
    if (!field.is_uniform()) names.insert(field.has_doc_values ? field.indexed_as : "");
  }
  return names.size() == 1 ? *names.begin() : "";
}

Json CountRequest(const Layout& layout, const std::vector<std::string>& fields) {
  // Some versions of Elasticsearch ignore `terminate_after` if they need neither hits nor their count.
  Json body = {{"size", 1}, {"_source", false}, {"track_total_hits", true}};
  Json& counts = body["aggs"] = Json::object();
  for (size_t i = 0; i < fields.size() && counts.size() < kMaxCountedFields; ++i) {
    const std::string name = CountableName(layout, fields[i]);
    if (name.empty()) continue;
    counts[std::to_string(i)] = {{"filter", es::Exists(name)},
                                 {"aggs", {{"values", es::OnField("value_count", "field", name)}}}};
  }
  int64_t shards = 0;
  for (const Layout::Index& index : layout.indices) shards += std::max<int64_t>(std::ssize(index.shards), 1);
  body["terminate_after"] = std::max<int64_t>(kCountedValues / (shards * (std::ssize(counts) + 1)), 100);
  return body;
}

}  // namespace

FieldSet FindArrayFields(const Asker& asker, const std::string& expression, const Layout& layout,
                         const FieldSet& fields) {
  FieldSet arrays;
  if (layout.indices.empty()) return arrays;
  const std::vector<std::string> listed(fields.begin(), fields.end());
  int64_t size = kSampledDocuments;
  for (const Layout::Index& index : layout.indices) size = std::min(size, index.definition->max_result_window);
  const auto sampled = asker.Send(es::SearchRequest(expression, {}, {{"size", size}, {"terminate_after", size}}));
  const auto counted = asker.Send(es::SearchRequest(expression, {}, CountRequest(layout, listed)));

  // An alias field has the values of its target.
  std::multimap<std::string, std::string> by_path;
  for (const std::string& name : fields) {
    by_path.emplace(name, name);
    by_path.emplace(layout.indices.back().definition->mapping->Resolve(name, "").source_path, name);
  }
  const Json sample = asker.IfGiven(sampled).value_or(Json::object());
  for (const Json& hit : sample.value("/hits/hits"_json_pointer, Json::array())) {
    VisitSourceValues(hit.value("_source", Json()), [&](const std::string& path, const Json&, bool is_in_array) {
      for (auto [it, last] = by_path.equal_range(path); is_in_array && it != last; ++it) arrays.insert(it->second);
    });
  }
  const Json counts = asker.IfGiven(counted).value_or(Json::object()).value("aggregations", Json::object());
  for (const auto& [position, count] : counts.items()) {
    if (count.at("values").at("value") > count.at("doc_count")) arrays.insert(listed.at(std::stoul(position)));
  }
  return arrays;
}

}  // namespace trawl::fe
