#include "core/base/fault_point.h"

#include <csignal>

namespace trawl {
namespace {

std::string armed;
int armed_signal = 0;

}  // namespace

void ArmFaultPoint(std::string name, int signal) {
  armed = std::move(name);
  armed_signal = signal;
}

void FaultPoint(std::string_view name) {
  if (name == armed) std::raise(armed_signal);
}

}  // namespace trawl
