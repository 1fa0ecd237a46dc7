#include "fe/es/way_choice.h"

#include <algorithm>

#include "core/es/index_read.h"
#include "fe/binder/logical_plan.h"
#include "fe/es/path_cost.h"

namespace trawl::fe {
namespace {

using es::ReadPath;
using es::Shortcut;

// What an uncounted shard is taken to hold.
constexpr double kManyDocuments = 200'000;

bool HasPushedKey(const es::IndexRead& read) {
  for (size_t i = 0; i < read.scan().conjuncts.size(); ++i) {
    const Expr& test = *read.scan().conjuncts[i];
    if ((test.is_call("=") || test.is_call("in")) && logical::ColumnUnderWidening(*test.children[0]) != nullptr &&
        read.filter().pushdown[i] != es::Pushdown::kResidual)
      return true;
  }
  return false;
}

bool IsPermitted(const EsOptions& options, const es::IndexRead& read, ReadPath path) {
  const bool may_read_doc_values =
      options.reads_doc_values && std::ssize(read.fetched_columns()) <= options.max_doc_value_fields;
  return read.Allows(path) && (path == ReadPath::kSource || may_read_doc_values) &&
         (path != ReadPath::kPacked || options.runs_scripts);
}

// A search of one shard runs on one of the server's threads. With few shards, only ranges can keep it all busy.
int PagesInFlight(const EsTableState& table, std::span<const Layout::Index* const> laid_out, ReadPath path,
                  bool is_large) {
  constexpr size_t kMaxPages = 8;
  size_t shards = 0;
  for (const Layout::Index* index : laid_out) shards += std::max<size_t>(index->shards.size(), 1);
  size_t cores = 1;  // of the largest backend, for lack of the server's own count
  for (const Backend& backend : table.settings.backends) cores = std::max<size_t>(cores, backend.status.workers);
  const size_t pages = std::min(cores / shards + 1, kMaxPages);
  if (path == ReadPath::kPacked) return static_cast<int>(std::max<size_t>(pages, 2));
  return is_large && shards < cores && !table.settings.forced_path ? static_cast<int>(pages) : 1;
}

}  // namespace

void ChooseWay(const EsTableState& table, std::span<const Layout::Index* const> laid_out, const LazyEstimate& lazy,
               size_t position, es::Scan& scan) {
  es::IndexScan& index = scan.indices[position];
  const es::IndexRead read(scan, index);
  index.shortcut = Shortcut::kNone;
  index.path = ReadPath::kSource;
  for (const Shortcut shortcut : {Shortcut::kSummary, Shortcut::kFirstRows}) {
    if (read.Allows(shortcut)) index.shortcut = shortcut;
  }
  const Estimate unasked{std::vector<std::optional<int64_t>>(scan.indices.size())};
  const Estimate* known = lazy(index.shortcut == Shortcut::kNone);
  const Estimate& estimate = known != nullptr ? *known : unasked;
  const auto shards = std::max<int64_t>(std::ssize(laid_out[position]->shards), 1);
  const int64_t counted = estimate.matches[position].value_or(INT64_MAX) / shards;
  const bool is_large = counted >= kCountedPerShard * 9 / 10;
  const double documents = is_large ? kManyDocuments : static_cast<double>(counted);

  const auto cost = [&](ReadPath path) {
    return path == table.settings.forced_path ? -1 : PathCost(read, path, documents, estimate.document_bytes);
  };
  for (const ReadPath path : {ReadPath::kDocValues, ReadPath::kPacked}) {
    const bool is_wanted = table.settings.forced_path.value_or(path) == path;
    if (is_wanted && IsPermitted(table.options, read, path) && cost(path) < cost(index.path)) index.path = path;
  }
  SizePages(estimate.document_bytes, index);
  const bool is_lookup = HasPushedKey(read) && !table.settings.forced_path && !index.trims_source &&
                         estimate.matches[position].value_or(INT64_MAX) <= es::kFewRowsAsked / 2;
  if (is_lookup && index.shortcut == Shortcut::kNone && read.Allows(Shortcut::kFewRows))
    index.shortcut = Shortcut::kFewRows;
  index.pages_in_flight = PagesInFlight(table, laid_out, index.path, is_large);
}

}  // namespace trawl::fe
