#include "core/base/fault_point.h"

#include <csignal>

namespace trawl {
namespace {

std::string armed;

}  // namespace

void ArmFaultPoint(std::string name) { armed = std::move(name); }

void FaultPoint(std::string_view name) {
  if (name == armed) std::raise(SIGKILL);
}

}  // namespace trawl
