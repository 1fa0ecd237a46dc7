#pragma once

#include <functional>
#include <span>

#include "fe/es/es_table.h"
#include "fe/es/estimate.h"

namespace trawl::fe {

// It costs a request, and so gives null unless it `is_needed` or has been made.
using LazyEstimate = std::function<const Estimate*(bool is_needed)>;

// Gives one index of the scan a shortcut, if it allows one, and the cheapest path that is exact. `laid_out` has each of
// the scan's indices.
void ChooseWay(const EsTableState& table, std::span<const Layout::Index* const> laid_out, const LazyEstimate& lazy,
               size_t position, es::Scan& scan);

}  // namespace trawl::fe
