#pragma once

#include <functional>
#include <span>

#include "core/es/scan.h"
#include "fe/es/es_table.h"

namespace trawl::fe {

// Whether a shard's _seq_no shows every change to what this scan reads from it.
bool IsCacheable(const EsTableState& table, const es::Scan& scan, std::span<const Layout::Index* const> indices);

struct CacheCandidate {
  const es::Scan& scan;
  std::span<const Layout::Index* const> indices;  // for each of the scan's
  std::optional<double> documents_read;           // by the server, if that is not all
  bool is_summarized = false;                     // without the cache
};

// Whether the cache is expected to pay. It is filled on the second use of some columns, so a lone query is not slowed.
bool IsWorthCaching(const EsTableState& table, const CacheCandidate& candidate);

// Has the scan read through the cache. Returns false, and does not, if it cannot be sure of the user's grants.
bool TryToUseCache(const EsTableState& table, std::span<const Layout::Index* const> indices, es::Scan& scan);

}  // namespace trawl::fe
