#include <absl/strings/escaping.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/expr/build.h"
#include "core/expr/functions/families.h"
#include "core/expr/kernel.h"

namespace trawl {
namespace {

using Text = std::string_view;
using MaybeText = std::optional<std::string>;

absl::string_view ForAbseil(Text text) { return {text.data(), text.size()}; }

// There is no binary type.
MaybeText IfText(std::string bytes) { return IsValidUtf8(bytes) ? MaybeText(std::move(bytes)) : std::nullopt; }

bool IsHex(Text text) { return text.find_first_not_of("0123456789abcdefABCDEF") == Text::npos; }

Kernel DigestKernel(const std::string& algorithm) {
  const std::shared_ptr<EVP_MD> digest(EVP_MD_fetch(nullptr, algorithm.c_str(), nullptr), EVP_MD_free);
  if (!digest) Fail(ErrorCode::kBadArguments, "There is no hash {}", algorithm);
  return MakeKernel(kString, [digest](Text text) {
    std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
    unsigned size = 0;
    if (EVP_Digest(text.data(), text.size(), bytes.data(), &size, digest.get(), nullptr) != 1)
      Fail(ErrorCode::kOther, "Cannot compute a hash");
    return absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), size});
  });
}

Kernel Sha2Kernel(Arguments arguments, Type type) {
  const Value& bits = ConstantArgument(arguments, 1, "sha2");
  return bits.is_null() ? NullKernel(type)
                        : DigestKernel(fmt::format("SHA2-{}", bits.int64() == 0 ? 256 : bits.int64()));
}

// A negative number is taken as its 64 bits.
MaybeText Convert(Text text, int64_t from, int64_t to) {
  if (std::min(from, to) < 2 || std::max(from, to) > 36) return std::nullopt;
  const bool is_negative = text.starts_with('-');
  uint64_t value = 0;
  const auto [end, error] =
      std::from_chars(text.data() + (is_negative ? 1 : 0), text.data() + text.size(), value, static_cast<int>(from));
  if (error == std::errc::result_out_of_range) FailOutOfRange(kBigInt, "conv");
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  std::array<char, 64> digits{};
  return ToUpper({digits.data(),
                  std::to_chars(digits.begin(), digits.end(), is_negative ? -value : value, static_cast<int>(to)).ptr});
}

MaybeText UrlDecode(Text text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      decoded += text[i] == '+' ? ' ' : text[i];
      continue;
    }
    const Text digits = text.substr(i + 1, 2);
    if (digits.size() < 2 || !IsHex(digits)) return std::nullopt;
    decoded += absl::HexStringToBytes(ForAbseil(digits));
    i += 2;
  }
  return IfText(std::move(decoded));
}

}  // namespace

void AddEncodingFunctions(FunctionRegistry& registry) {
  const Signature change{{kString}, kString};
  const auto add = [&](const char* name, auto function) {
    registry.Add(name, change,
                 MakeKernel(kString, [function](Text text) { return CheckResultSize(text.size()), function(text); }));
  };
  const auto in_base = [](const ExprPtr& number, int base) {
    return MakeCall("conv", {MakeCast(number, kBigInt), MakeInteger(10), MakeInteger(base)});
  };
  add("$hex", [](Text text) { return ToUpper(absl::BytesToHexString(ForAbseil(text))); });
  add("unhex", [](Text text) {
    return IsHex(text) ? IfText(absl::HexStringToBytes(std::string(text.size() % 2, '0').append(text))) : std::nullopt;
  });
  add("to_base64", [](Text text) { return absl::Base64Escape(ForAbseil(text)); });
  add("from_base64", [](Text text) {
    std::string bytes;
    return absl::Base64Unescape(ForAbseil(text), &bytes) ? IfText(std::move(bytes)) : std::nullopt;
  });
  add("url_encode", UrlEncode);
  add("url_decode", UrlDecode);
  for (const char* name : {"md5", "sha1"})
    registry.Add({name, {1}, Fixed(change), [name](Arguments, Type) { return DigestKernel(name); }});
  registry.Add({"sha2", {2}, Fixed({{kString, kBigInt}, kString}), Sha2Kernel});
  registry.Add("conv", {{kString, kBigInt, kBigInt}, kString},
               MakeKernel(kString, [](Text text, int64_t from, int64_t to) { return Convert(text, from, to); }));
  registry.AddExpansion("hex", {1}, [=](const ExprList& one) {
    return one[0]->type.is_numeric() ? in_base(one[0], 16) : MakeCall("$hex", one);
  });
  registry.AddExpansion("bin", {1}, [=](const ExprList& one) { return in_base(one[0], 2); });
  registry.AddExpansion("oct", {1}, [=](const ExprList& one) { return in_base(one[0], 8); });
}

}  // namespace trawl
