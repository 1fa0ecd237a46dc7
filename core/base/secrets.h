#pragma once

#include <string>
#include <string_view>

namespace trawl {

// Digests are raw bytes.
std::string Sha1(std::string_view bytes);
std::string Sha256(std::string_view bytes);

// Its time says nothing of where they differ.
bool IsSameSecret(std::string_view a, std::string_view b);

// All of a small file. Fails, naming the `setting` that gave the path.
std::string ReadNamedFile(const std::string& path, std::string_view setting);

// The one line of such a file, without what an editor puts round it.
std::string ReadSecretFile(const std::string& path, std::string_view setting);

}  // namespace trawl
