#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "core/expr/aggregate.h"

namespace trawl {

// The aggregates whose result is a state in bytes, and what can be read from one. Given strings, an accumulator takes
// them for states, and merges them. A group with no value has NULL.

// Of doubles.
std::unique_ptr<Accumulator> MakeMomentsAccumulator();
// `lost_degrees` is 0 for a population and 1 for a sample.
std::optional<double> VarianceOf(std::string_view moments, int64_t lost_degrees);

// Of 64-bit hashes.
std::unique_ptr<Accumulator> MakeSketchAccumulator();
int64_t DistinctCountOf(std::string_view sketch);

// The bytes of the values, back to back, in the order in which they came.
std::unique_ptr<Accumulator> MakeListAccumulator();

}  // namespace trawl
