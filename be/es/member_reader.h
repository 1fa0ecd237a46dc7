#pragma once

#include <memory>

#include "core/es/members.h"
#include "core/exec/operator.h"

namespace trawl::be {

std::unique_ptr<Operator> MakeMemberReader(const es::MemberRead& read);

}  // namespace trawl::be
