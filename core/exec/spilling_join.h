#pragma once

#include "core/exec/hash_join.h"

namespace trawl {

// A hash join that, should the right side not fit in memory, writes both sides to disk in partitions and joins those.
std::unique_ptr<Operator> MakeSpillingJoin(const JoinSpec& spec, std::vector<Type> left_types,
                                           std::shared_ptr<JoinTable> right);

}  // namespace trawl
