#pragma once

#include <set>
#include <string>

namespace trawl::fe {

class Asker;

// The names of a cluster's open indices, aliases and data streams: a catalog's tables.
std::set<std::string> ListIndices(const Asker& asker, bool includes_hidden);

}  // namespace trawl::fe
