#pragma once

#include "core/plan/fragment.h"

namespace trawl::wire {
class Assignment;
class Task;
}  // namespace trawl::wire

namespace trawl::rpc {

wire::Task EncodeTask(const plan::Task& task);
wire::Assignment EncodeAssignment(const plan::Assignment& assignment);

// Fails on a task that is malformed.
plan::Task DecodeTask(const wire::Task& task);

}  // namespace trawl::rpc
