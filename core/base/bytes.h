#pragma once

#include <bit>
#include <cstring>
#include <string>
#include <string_view>

#include "core/base/error.h"

namespace trawl {

static_assert(std::endian::native == std::endian::little, "stored and sent numbers are little-endian");

template <typename T>
void AppendBytesOf(const T& value, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

// Reads bytes that came from outside the process, and fails where they end too soon.
class ByteReader {
 public:
  // `what` names the bytes in the error.
  ByteReader(std::string_view bytes, const char* what) : rest_(bytes), what_(what) {}

  std::string_view Take(size_t size) {
    if (size > rest_.size()) FailMalformed();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <typename T>
  T Read() {
    T value;
    std::memcpy(&value, Take(sizeof(T)).data(), sizeof(T));
    return value;
  }

  std::string_view rest() const { return rest_; }
  [[noreturn]] void FailMalformed() const { Fail(ErrorCode::kOther, "Malformed {}", what_); }

 private:
  std::string_view rest_;
  const char* what_;
};

}  // namespace trawl
