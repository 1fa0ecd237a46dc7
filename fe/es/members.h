#pragma once

#include <string>

#include "core/es/members.h"
#include "fe/es/layout.h"

namespace trawl::fe {

// The members of a `nested` field in all of a table's indices, with the type of one value of each. None for another
// field.
es::Members FindMembers(const Layout& layout, const std::string& field);

}  // namespace trawl::fe
