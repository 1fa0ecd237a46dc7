#pragma once

#include "core/plan/fragment.h"

namespace trawl::wire {
class Assignment;
class Task;
}  // namespace trawl::wire

namespace trawl::rpc {

// Thrift's own 512 would send a task in several pieces.
inline constexpr uint32_t kThriftBufferBytes = 32 << 10;

wire::Task EncodeTask(const plan::Task& task);
wire::Assignment EncodeAssignment(const plan::Assignment& assignment);

// Fails on a task that is malformed.
plan::Task DecodeTask(const wire::Task& task);

}  // namespace trawl::rpc
