#include "fe/es/layout.h"

#include <algorithm>
#include <map>
#include <optional>
#include <thread>

#include "core/base/text.h"
#include "core/column/hash.h"
#include "core/es/dsl.h"
#include "core/es/requests.h"
#include "fe/es/asker.h"
#include "fe/es/cluster_facts.h"

namespace trawl::fe {
namespace {

using es::Json;

constexpr std::string_view kSettings =
    "index.uuid,index.number_of_shards,index.max_result_window,index.max_terms_count,index.mapping.*,index.mode,"
    "index.version.created,index.frozen";

// Values of `index.version.created`. OpenSearch's are all above Elasticsearch's.
constexpr int64_t kCountsMappingVersions = 6'050'000;
constexpr int64_t kLogsIgnoreMalformed = 8'514'000;
constexpr int64_t kMayHideVectors = 9'033'001;
constexpr int64_t kFirstOfOpenSearch = 1 << 27;

int64_t Number(const Json& settings, const char* key, int64_t otherwise) {
  return ParseInteger<int64_t>(settings.value(key, "")).value_or(otherwise);
}

// The logsdb mode has defaults of its own, which neither the mapping nor the settings show.
es::MappingDefaults ReadDefaults(const Json& settings) {
  constexpr int64_t kLogsIgnoreAbove = 8191;
  const auto flag = [&](const std::string& key, bool otherwise) {
    return settings.value("index.mapping." + key, otherwise ? "true" : "false") == "true";
  };
  const bool is_logs = settings.value("index.mode", "").starts_with("logsdb");
  return {flag("ignore_malformed", is_logs && Number(settings, "index.version.created", 0) >= kLogsIgnoreMalformed),
          flag("coerce", true), Number(settings, "index.mapping.ignore_above", is_logs ? kLogsIgnoreAbove : -1),
          !flag("total_fields.ignore_dynamic_beyond_limit", is_logs) &&
              !flag("field_name_length.ignore_dynamic_beyond_limit", false),
          settings.value("index.mapping.source.mode", "")};
}

Definitions::Index ReadIndex(std::shared_ptr<const es::Mapping> mapping, const Json& settings) {
  Definitions::Index index{std::move(mapping), settings.value("index.uuid", "")};
  index.shard_count = static_cast<int>(Number(settings, "index.number_of_shards", 0));
  index.max_result_window = Number(settings, "index.max_result_window", index.max_result_window);
  index.max_terms = Number(settings, "index.max_terms_count", index.max_terms);
  const int64_t created = Number(settings, "index.version.created", 0);
  index.counts_mapping_changes = created >= kCountsMappingVersions;
  index.may_hide_vectors = created >= kMayHideVectors && created < kFirstOfOpenSearch;
  index.is_frozen = settings.value("index.frozen", "") == "true";
  return index;
}

std::shared_ptr<const Definitions> ReadDefinitions(const Json& mappings, const Json& all_settings,
                                                   uint64_t fingerprint) {
  std::map<std::string, Definitions::Index> indices;
  std::map<std::pair<es::MappingDefaults, std::string>, std::shared_ptr<const es::Mapping>> by_text;
  std::vector<std::shared_ptr<const es::Mapping>> distinct;
  for (const auto& [name, entry] : mappings.items()) {
    const Json settings = all_settings.value(name, Json::object()).value("settings", Json::object());
    const es::MappingDefaults defaults = ReadDefaults(settings);
    const Json& body = entry.at("mappings");
    auto& mapping = by_text[{defaults, body.dump()}];
    if (!mapping) mapping = distinct.emplace_back(std::make_shared<const es::Mapping>(body, defaults));
    indices[name] = ReadIndex(mapping, settings);
  }
  return std::make_shared<const Definitions>(Definitions{std::move(indices), Schema(distinct), fingerprint});
}

// Whether the expression reaches the index by the index's own name, so that no alias has a say.
bool NamesDirectly(const std::string& expression, const std::string& index) {
  bool is_named = false;
  for (const std::string_view part : Split(expression, ",")) {
    if (part.starts_with('-') && MatchesGlob(part.substr(1), index)) is_named = false;
    // A wildcard passes over hidden indices, such as those of a data stream, unless it begins with a dot too.
    if (MatchesGlob(part == "_all" ? "*" : part, index) && (index[0] != '.' || part[0] == '.')) is_named = true;
  }
  return is_named;
}

// Returns false if an index came between the replies.
bool ReadShards(const Json& reply, Layout& layout) {
  std::map<std::string, Layout::Index> indices;
  for (const Json& copies : reply.at("shards")) {
    Layout::Shard shard{};
    for (const Json& copy : copies) {
      if (copy.at("state") != "STARTED" && copy.at("state") != "RELOCATING") continue;
      const std::string node = copy.at("node");
      const std::string address = reply.at("nodes").value(node, Json::object()).value("transport_address", "");
      shard.number = copy.at("shard");
      if (copy.value("primary", false)) {
        shard.primary_node = node;
        shard.allocation = copy.value("/allocation_id/id"_json_pointer, "");
      }
      shard.copies.push_back({node, IpOfPublished(address)});
    }
    std::ranges::sort(shard.copies, {}, &Layout::Copy::node);
    layout.has_lost_shard |= shard.copies.empty();
    if (!shard.copies.empty()) indices[copies[0].at("index")].shards.push_back(std::move(shard));
  }
  for (auto& [name, index] : indices) {
    const auto definition = layout.definitions->indices.find(name);
    if (definition == layout.definitions->indices.end()) return false;
    index.name = name;
    index.definition = &definition->second;
    const Json& aliases = reply.at("indices").at(name);
    if (aliases.contains("filter")) index.alias_filter = aliases["filter"].dump();
    std::ranges::sort(index.shards, {}, &Layout::Shard::number);
    layout.indices.push_back(std::move(index));
  }
  return true;
}

// Without _search_shards, an alias's filter and routing are known to the server alone.
void AssumeShards(const std::string& expression, Layout& layout) {
  for (const auto& [name, definition] : layout.definitions->indices) {
    const bool is_direct = NamesDirectly(expression, name);
    layout.indices.push_back({name, &definition, {}, "", is_direct, !is_direct});
    for (int shard = 0; is_direct && shard < definition.shard_count; ++shard)
      layout.indices.back().shards.push_back({shard});
  }
}

// A user who was granted only an alias may not name the indices behind it.
void CheckWhichMayBeNamed(const Asker& asker, const std::string& expression, Layout& layout) {
  const Json nothing = {{"size", 0}, {"query", es::MatchNone()}};
  std::vector<Layout::Index*> aliased;
  for (Layout::Index& index : layout.indices) {
    if (index.may_be_named && !NamesDirectly(expression, index.name)) aliased.push_back(&index);
  }
  constexpr size_t kNamesInOneUrl = 10;
  std::vector<Future<es::HttpReply>> replies;
  for (size_t first = 0; first < aliased.size(); first += kNamesInOneUrl) {
    const auto some = std::span(aliased).subspan(first, std::min(kNamesInOneUrl, aliased.size() - first));
    replies.push_back(
        asker.Send(es::SearchRequest(JoinWith(some, ",", [](auto* index) { return index->name; }), {}, nothing)));
  }
  bool is_allowed = true;
  for (size_t i = 0; i < aliased.size(); ++i) {
    if (i % kNamesInOneUrl == 0) is_allowed = asker.IfGiven(replies[i / kNamesInOneUrl]).has_value();
    aliased[i]->may_be_named = is_allowed;
  }
}

// It is asked after the mappings, so that a version of 1 speaks for them. It is work for the master, so it is asked
// only if the answer can differ from `old`'s.
void CheckWhichMappingsChanged(const Asker& asker, const std::string& expression, const Layout* old, Layout& layout) {
  if (layout.state_version.empty()) return;
  if (old != nullptr && old->state_version == layout.state_version && old->definitions == layout.definitions &&
      std::ranges::equal(old->indices, layout.indices, {}, &Layout::Index::name, &Layout::Index::name)) {
    for (size_t i = 0; i < layout.indices.size(); ++i) {
      layout.indices[i].has_first_mapping = old->indices[i].has_first_mapping;
      layout.indices[i].has_first_settings = old->indices[i].has_first_settings;
    }
    return;
  }
  const std::optional<Json> state =
      asker.IfGiven(asker.Send({"GET",
                                "/_cluster/state/metadata/" + UrlEncode(expression),
                                {{"filter_path",
                                  "metadata.indices.*.mapping_version,metadata.indices.*.settings_version,metadata."
                                  "indices.*.settings.index.uuid"},
                                 {"master_timeout", "1s"}}}));
  const Json indices = state.value_or(Json::object()).value("/metadata/indices"_json_pointer, Json::object());
  for (Layout::Index& index : layout.indices) {
    const Json entry = indices.value(index.name, Json::object());
    index.has_first_settings = entry.value("settings_version", 0) == 1;
    index.has_first_mapping = entry.value("mapping_version", 0) == 1 && index.definition->counts_mapping_changes &&
                              entry.value("/settings/index/uuid"_json_pointer, "") == index.definition->uuid;
  }
}

std::optional<Layout> TryLayout(const Asker& asker, const std::string& expression, const Layout* old,
                                const std::string& state_version) {
  const auto ask = [&](std::string_view api, std::map<std::string, std::string> parameters) {
    parameters["expand_wildcards"] = "open";
    return asker.Send({"GET", fmt::format("/{}/{}", UrlEncode(expression), api), std::move(parameters)});
  };
  const Future<es::HttpReply> asked_mappings = ask("_mapping", {});
  const Future<es::HttpReply> asked_settings = ask("_settings/" + UrlEncode(kSettings), {{"flat_settings", "true"}});
  const Future<es::HttpReply> asked_shards = ask("_search_shards", {});

  const es::HttpReply mappings = asker.Await(asked_mappings);
  if (mappings.status == 404 && mappings.text().find("index_not_found") != std::string_view::npos) {
    Fail(ErrorCode::kUnknownTable, "Index '{}' doesn't exist on {}", Abbreviate(expression, 200), mappings.base);
  }
  asker.client().Check(mappings);
  const es::HttpReply settings = asker.Await(asked_settings);
  const uint64_t fingerprint = CombineHashes(HashBytes(mappings.text()), HashBytes(settings.text()));
  Layout layout;
  layout.definitions = old != nullptr && old->definitions->fingerprint == fingerprint
                           ? old->definitions
                           : ReadDefinitions(asker.client().Parse(mappings),
                                             asker.IfGiven(settings).value_or(Json::object()), fingerprint);
  if (const std::optional<Json> shards = asker.IfGiven(asked_shards)) {
    if (!ReadShards(*shards, layout)) return std::nullopt;
  } else {
    AssumeShards(expression, layout);
  }
  CheckWhichMayBeNamed(asker.Seeing(layout.has_frozen_index()), expression, layout);
  layout.state_version = state_version;
  CheckWhichMappingsChanged(asker, expression, old, layout);
  return layout;
}

}  // namespace

bool Layout::has_frozen_index() const {
  return std::ranges::any_of(indices, [](const Index& index) { return index.definition->is_frozen; });
}

std::set<std::string> Layout::Identities() const {
  std::set<std::string> identities;
  for (const Index& index : indices) identities.insert(index.Identity());
  return identities;
}

Layout AskLayout(const Asker& asker, const std::string& expression, const Layout* old,
                 const std::string& state_version) {
  constexpr int kAttempts = 4;
  for (int attempt = 1;; ++attempt) {
    std::optional<Layout> layout;
    try {
      layout = TryLayout(asker, expression, old, state_version);
    } catch (const Json::exception& error) {
      Fail(ErrorCode::kSourceFailed, "The metadata of index '{}' is not as Elasticsearch writes it: {}", expression,
           error.what());
    }
    if (layout && (!layout->has_lost_shard || attempt == kAttempts)) return std::move(*layout);
    if (attempt == kAttempts) Fail(ErrorCode::kSourceFailed, "The indices behind '{}' keep changing", expression);
    std::this_thread::sleep_for(std::chrono::milliseconds(50 * attempt));  // a new index takes a moment to start
  }
}

const Layout::Index* FindReplacedIndex(const Asker& asker, const std::string& expression, const Layout& layout) {
  const auto ask_uuids = [&](const std::string& target) {
    const es::Request request{"GET",
                              fmt::format("/{}/_settings/index.uuid", UrlEncode(target)),
                              {{"expand_wildcards", "open"}, {"flat_settings", "true"}}};
    return asker.IfGiven(asker.Send(request)).value_or(Json::object());
  };
  std::optional<Json> uuids;
  for (const Layout::Index& index : layout.indices) {
    if (index.definition->uuid.empty()) continue;
    if (!uuids) uuids = ask_uuids(expression);
    // A new index need not have the old one's alias.
    if (!uuids->contains(index.name) && index.may_be_named) uuids->update(ask_uuids(index.name));
    const Json entry = uuids->value(index.name, Json::object());
    if (entry.value("/settings/index.uuid"_json_pointer, index.definition->uuid) != index.definition->uuid)
      return &index;
  }
  return nullptr;
}

}  // namespace trawl::fe
