#pragma once

#include <optional>

#include "core/olap/scan.h"
#include "fe/olap/samples.h"

namespace trawl::fe {

// How many of the sample's rows pass those of the scan's conjuncts that use only these columns. Nothing if one of them
// fails, as it may where another conjunct guards it.
std::optional<size_t> CountPassing(const olap::Scan& scan, std::span<const olap::ColumnId> ids, const Sample& sample);

// How many values a column has in all of its table's rows, by some of them.
double EstimateDistinct(const Column& sampled, double rows);

}  // namespace trawl::fe
