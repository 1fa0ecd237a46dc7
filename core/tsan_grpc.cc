// Linked only under ThreadSanitizer. Debian's gRPC is not built for it, which so cannot see that an operation begins
// before it completes. These stand in front of gRPC's functions of the same names, and tell it.

#include <dlfcn.h>
#include <grpc/grpc.h>

#include <atomic>

namespace {

std::atomic<int> operations;

template <auto kOurs>
decltype(kOurs) Real(const char* name) {
  static const auto kReal = reinterpret_cast<decltype(kOurs)>(dlsym(RTLD_NEXT, name));
  return kReal;
}

}  // namespace

grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops, size_t nops, void* tag, void* reserved) {
  operations.fetch_add(1, std::memory_order_release);
  return Real<grpc_call_start_batch>(__func__)(call, ops, nops, tag, reserved);
}

grpc_call_error grpc_server_request_registered_call(grpc_server* server, void* registered_method, grpc_call** call,
                                                    gpr_timespec* deadline, grpc_metadata_array* request_metadata,
                                                    grpc_byte_buffer** optional_payload,
                                                    grpc_completion_queue* cq_bound_to_call,
                                                    grpc_completion_queue* cq_for_notification, void* tag_new) {
  operations.fetch_add(1, std::memory_order_release);
  return Real<grpc_server_request_registered_call>(__func__)(server, registered_method, call, deadline,
                                                             request_metadata, optional_payload, cq_bound_to_call,
                                                             cq_for_notification, tag_new);
}

grpc_event grpc_completion_queue_next(grpc_completion_queue* cq, gpr_timespec deadline, void* reserved) {
  const grpc_event event = Real<grpc_completion_queue_next>(__func__)(cq, deadline, reserved);
  operations.load(std::memory_order_acquire);
  return event;
}
