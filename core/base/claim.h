#pragma once

#include <memory>

namespace trawl {

// A lock, a lease or a place in a queue, which is held until its last copy is destroyed. Null holds nothing.
using Claim = std::shared_ptr<void>;

}  // namespace trawl
