#pragma once

#include <span>
#include <string>

#include "core/base/bytes.h"

namespace trawl::be {

// A run of integers, bit-packed above their least, or as such differences between neighbours where those are narrower.

void EncodeIntegers(std::span<const int64_t> values, std::string& out);

// Fills all of `values`.
void DecodeIntegers(ByteReader& in, std::span<int64_t> values);

}  // namespace trawl::be
