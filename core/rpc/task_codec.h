#pragma once

#include "core/plan/fragment.h"

namespace trawl::wire {
class Task;
}

namespace trawl::rpc {

wire::Task EncodeTask(const plan::Task& task);

// Fails on a task that is malformed.
plan::Task DecodeTask(const wire::Task& task);

}  // namespace trawl::rpc
