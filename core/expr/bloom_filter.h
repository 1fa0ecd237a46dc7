#pragma once

#include "core/expr/function.h"

namespace trawl {

// A test that `key` passes if it is one of the values, and otherwise about once in a hundred times.
ExprPtr MakeBloomTest(const ExprPtr& key, const Column& values);

// Its second argument is the filter, which its kernel holds.
inline constexpr std::string_view kBloomTest = "$in_bloom_filter";
Function BloomTestFunction();

}  // namespace trawl
