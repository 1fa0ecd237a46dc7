#pragma once

#include <memory>

#include "be/exchange/output_stream.h"

namespace trawl::be {

// Reads a stream of this very backend.
std::unique_ptr<Source> MakeLocalSource(std::shared_ptr<OutputStream> stream);

}  // namespace trawl::be
