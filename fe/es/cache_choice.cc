#include "fe/es/cache_choice.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/column/hash.h"
#include "core/es/dsl.h"
#include "core/es/requests.h"
#include "core/es/search_predicate.h"
#include "core/expr/build.h"
#include "fe/es/asker.h"
#include "fe/es/estimate.h"
#include "fe/es/path_cost.h"

namespace trawl::fe {
namespace {

using es::FieldKind;

// Whether a document that has not changed always gives the same answer. What is not known to, does not.
bool IsSteadyFilter(const es::Json& query) {
  static const std::set<std::string> kLeaves = {"exists", "ids",   "match",  "match_all", "match_none", "match_phrase",
                                                "prefix", "range", "regexp", "term",      "terms",      "wildcard"};
  if (query.is_array()) return std::ranges::all_of(query, IsSteadyFilter);
  if (!query.is_object()) return true;
  for (const auto& [kind, body] : query.items()) {
    if (kind == "bool" || kind == "constant_score") {
      if (!std::ranges::all_of(body, IsSteadyFilter)) return false;
    } else {
      const bool looks_up = kind == "terms" && std::ranges::any_of(body, &es::Json::is_object);
      if (!kLeaves.contains(kind) || looks_up || body.dump().find(R"("now)") != std::string::npos) return false;
    }
  }
  return true;
}

bool IsCacheable(const es::Field& field, bool has_credentials) {
  // No mapping shows whether the user may still see a field that has none.
  const bool may_be_unmapped = field.kind == FieldKind::kSource || field.kind == FieldKind::kJson;
  const bool can_be_read = field.is_uniform() || field.kind == FieldKind::kId || field.kind == FieldKind::kSource ||
                           field.is_in_source() || field.has_doc_values || field.is_stored;
  return can_be_read && !field.is_computed && !(has_credentials && may_be_unmapped);
}

bool AllowsPointInTime(const Asker& asker, const es::IndexRead& read) {
  using enum es::ServerVersion::Product;
  const es::Split whole{0, {}};
  for (const auto product : read.scan().server.PossibleProducts()) {
    const std::optional<es::Json> opened =
        asker.IfGiven(asker.Send(es::SplitRequests(read, whole).OpenPointInTime(product)));
    const std::string id = opened.value_or(es::Json::object()).value(product == kOpenSearch ? "pit_id" : "id", "");
    if (id.empty()) continue;
    asker.Await(asker.Send(es::SplitRequests::ClosePointInTime(product, id)));
    return true;
  }
  return false;
}

// The scan of all of one index, for every column that it tests or gives.
es::Scan Unfiltered(const es::Scan& scan, size_t position) {
  es::Scan all{scan.table, scan.connection, scan.server, scan.time_zone, true, true, scan.columns};
  for (size_t column = 0; column < scan.columns.size(); ++column)
    all.outputs.push_back(MakeColumn(column, scan.columns[column].type));
  all.indices = {scan.indices[position]};
  return all;
}

CacheHistory::IndexFacts FactsOf(const EsTableState& table, const es::Scan& all, const Layout::Index& index) {
  return table.index->cache_history().FactsOf(index.Identity(), [&] {
    const Asker asker = table.MakeAsker();
    return CacheHistory::IndexFacts{static_cast<double>(CountMatches(asker, all)),
                                    EstimateScan(asker, all, all.indices[0].target, nullptr).document_bytes,
                                    AllowsPointInTime(asker, es::IndexRead(all, all.indices[0]))};
  });
}

// OpenSearch can mask the strings of a field for a role, which neither the mapping nor any count shows. So a column is
// kept under the field's oldest value, as the user is now given it. Returns false if there is none to go by.
bool AddWitnesses(const Asker& asker, es::IndexScan& index) {
  std::vector<std::pair<es::Field*, Future<es::HttpReply>>> asked;
  for (es::Field& field : index.fields) {
    if (field.kind != FieldKind::kString) continue;
    es::Json body = {
        {"query", es::WithinIndex(index, es::Exists(field.name))}, {"size", 1}, {"track_total_hits", false}};
    body["sort"] = es::Json::array({"_seq_no"});
    body[field.is_in_source() ? "_source" : "docvalue_fields"] =
        es::Json::array({field.is_in_source() ? field.source_path : field.name});
    asked.emplace_back(&field, asker.Send(es::SearchRequest(index.target, {}, body)));
  }
  for (const auto& [field, reply] : asked) {
    const es::Json hit =
        asker.IfGiven(reply).value_or(es::Json::object()).value("/hits/hits/0"_json_pointer, es::Json::object());
    if (hit.empty()) return false;
    field->witness = HashBytes(hit.value(field->is_in_source() ? "_source" : "fields", es::Json()).dump());
  }
  return true;
}

bool MayPack(const EsOptions& options, const es::Scan& scan) {
  return options.runs_scripts && options.reads_doc_values && std::ssize(scan.columns) <= options.max_doc_value_fields;
}

double HeldBytes(const es::Field& field, double document_bytes) {
  constexpr double kNumberBytes = 6;
  constexpr double kKeywordBytes = 20;
  if (field.is_uniform()) return 0;
  if (field.type.physical() != Physical::kString) return kNumberBytes;
  return field.mapping_type == "keyword" ? kKeywordBytes : sizeof(StringRef) + document_bytes / 5;
}

}  // namespace

bool IsCacheable(const EsTableState& table, const es::Scan& scan, std::span<const Layout::Index* const> indices) {
  if (scan.indices.empty() || scan.columns.empty() ||
      std::ranges::any_of(scan.conjuncts, [](const ExprPtr& test) { return es::ContainsSearchPredicate(*test); }))
    return false;
  for (size_t i = 0; i < scan.indices.size(); ++i) {
    const Layout::Index& index = *indices[i];
    const es::Mapping& mapping = *index.definition->mapping;
    const auto is_cacheable = [&](const es::Field& field) {
      return IsCacheable(field, table.options.connection.has_credentials());
    };
    if (index.shards.empty() || index.shards[0].allocation.empty() || index.has_unknown_filter ||
        mapping.is_updated_in_place() || !std::ranges::all_of(scan.indices[i].fields, is_cacheable))
      return false;
    if (!index.alias_filter.empty() &&
        (mapping.has_computed_field() || !IsSteadyFilter(es::Json::parse(index.alias_filter))))
      return false;
  }
  return scan.server.has_points_in_time();
}

bool IsWorthCaching(const EsTableState& table, const CacheCandidate& candidate) {
  constexpr double kLeastGain = 1.5;
  constexpr double kMostQueriesToRepay = 50;
  constexpr double kUsableShare = 0.75;  // of the budget: a scan that does not fit evicts what it would next need
  const es::Scan& scan = candidate.scan;
  double documents = 0;
  double shards = 0;
  double bytes = 0;
  double fill_cost = 0;
  for (size_t i = 0; i < scan.indices.size(); ++i) {
    const es::Scan all = Unfiltered(scan, i);
    const CacheHistory::IndexFacts facts = FactsOf(table, all, *candidate.indices[i]);
    if (!facts.allows_point_in_time) return false;
    const es::IndexRead read(all, all.indices[0]);
    const bool is_packed = MayPack(table.options, scan) && read.Allows(es::ReadPath::kPacked);
    fill_cost += PathCost(read, is_packed ? es::ReadPath::kPacked : es::ReadPath::kSource, facts.documents,
                          facts.document_bytes);
    documents += facts.documents;
    shards += static_cast<double>(candidate.indices[i]->shards.size());
    for (const es::Field& field : all.indices[0].fields)
      bytes += facts.documents * HeldBytes(field, facts.document_bytes);
  }
  const std::vector<Backend>& backends = table.settings.backends;
  const double largest_share = std::ceil(shards / static_cast<double>(backends.size())) / shards;
  const auto is_too_small = [&](const Backend& backend) {
    return bytes * largest_share > kUsableShare * static_cast<double>(backend.status.cache_bytes);
  };
  if (std::ranges::any_of(backends, is_too_small)) return false;

  const auto columns = static_cast<double>(scan.columns.size());
  const double read = std::min(candidate.documents_read.value_or(documents), documents);
  const double direct_cost =
      candidate.is_summarized ? SummaryCost(read, columns, shards) : fill_cost * read / std::max(documents, 1.0);
  const double cached_cost = CachedCost(documents, columns, shards);
  if (direct_cost < kLeastGain * cached_cost || fill_cost > kMostQueriesToRepay * (direct_cost - cached_cost))
    return false;

  std::vector<std::string> names(scan.columns.size());
  std::ranges::transform(scan.columns, names.begin(), &ColumnDef::name);
  return table.index->cache_history().NoteUse(names, table.settings.is_only_shown ? "" : table.query->id());
}

bool TryToUseCache(const EsTableState& table, std::span<const Layout::Index* const> indices, es::Scan& scan) {
  const bool has_credentials = table.options.connection.has_credentials();
  const std::string& version = table.layout->state_version;
  if (has_credentials && !version.empty() &&
      table.index->Refresh(table.MakeAsker(), version, true)->definitions != table.layout->definitions)
    return false;
  const bool may_be_masked = has_credentials && scan.server.product != es::ServerVersion::Product::kElasticsearch;
  for (es::IndexScan& index : scan.indices) {
    if (may_be_masked && !AddWitnesses(table.MakeAsker(), index)) return false;
  }
  for (size_t i = 0; i < scan.indices.size(); ++i) {
    const double document_bytes = FactsOf(table, Unfiltered(scan, i), *indices[i]).document_bytes;
    es::IndexScan& index = scan.indices[i];
    index.cache_view =
        es::Json{index.target, index.alias_filter, has_credentials ? indices[i]->definition->mapping->fingerprint() : 0}
            .dump();
    index.may_be_packed = MayPack(table.options, scan);
    SizePages(document_bytes, index);
  }
  return true;
}

}  // namespace trawl::fe
