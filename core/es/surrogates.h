#pragma once

#include <string>

namespace trawl::es {

// Half of a surrogate pair, as cutting a Java or JavaScript string leaves, becomes U+FFFD, which is what the server
// indexes. Parsers reject the JSON otherwise.
void ReplaceLoneSurrogates(std::string& json);

}  // namespace trawl::es
