#pragma once

#include <string>
#include <string_view>

namespace trawl {

// Named places at which a test can have a daemon killed, as by `kill -9`, or paused.

// Call it before any thread starts.
void ArmFaultPoint(std::string name, int signal);

void FaultPoint(std::string_view name);

}  // namespace trawl
