#include "core/base/secrets.h"

#include <fcntl.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/base/utf8.h"

namespace trawl {
namespace {

std::string Digest(const EVP_MD* kind, std::string_view bytes) {
  std::string digest(EVP_MD_get_size(kind), '\0');
  if (EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(digest.data()), nullptr, kind, nullptr) !=
      1)
    Fail(ErrorCode::kOther, "OpenSSL has no {}", EVP_MD_get0_name(kind));
  return digest;
}

}  // namespace

std::string Sha1(std::string_view bytes) { return Digest(EVP_sha1(), bytes); }
std::string Sha256(std::string_view bytes) { return Digest(EVP_sha256(), bytes); }

bool IsSameSecret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string ReadNamedFile(const std::string& path, std::string_view setting) try {
  const File file(path, O_RDONLY);
  return file.Read(0, std::filesystem::file_size(path));
} catch (const std::exception& error) {
  Fail(ErrorCode::kOther, "{}; check {}", error.what(), setting);
}

std::string ReadSecretFile(const std::string& path, std::string_view setting) {
  const std::string text = ReadNamedFile(path, setting);
  const std::string_view line =
      Trim(std::string_view(text).substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
  if (line.empty() || !IsValidUtf8(line) || std::ranges::any_of(line, [](unsigned char c) { return c < ' '; }))
    Fail(ErrorCode::kOther, "{}, the {}, must be one line of UTF-8 text", path, setting);
  return std::string(line);
}

}  // namespace trawl
