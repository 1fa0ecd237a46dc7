#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/column/decimal.h"
#include "core/expr/build.h"
#include "core/expr/coercion.h"
#include "core/expr/functions/families.h"
#include "core/expr/kernel.h"

namespace trawl {
namespace {

using Text = std::string_view;

size_t NotNegative(int64_t count) { return static_cast<size_t>(std::max<int64_t>(count, 0)); }

Text Left(Text text, int64_t count) { return text.substr(0, CharacterOffset(text, NotNegative(count))); }

Text Right(Text text, int64_t count) {
  const size_t length = CountCharacters(text);
  return text.substr(CharacterOffset(text, length - std::min(length, NotNegative(count))));
}

Text Substring(Text text, int64_t position, int64_t count) {
  if (position < 0) position += static_cast<int64_t>(CountCharacters(text)) + 1;
  return position <= 0 ? Text() : Left(text.substr(CharacterOffset(text, position - 1)), count);
}

std::string MapCase(Text text, std::string (*ascii)(Text), utf8proc_int32_t (*unicode)(utf8proc_int32_t)) {
  if (IsAscii(text) || !IsValidUtf8(text)) return ascii(text);
  std::string mapped;
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    text.remove_prefix(utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &character));
    std::array<uint8_t, 4> bytes{};
    mapped.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(unicode(character), bytes.data()));
  }
  return mapped;
}

Text TrimLeft(Text text, Text unwanted) {
  while (!unwanted.empty() && text.starts_with(unwanted)) text.remove_prefix(unwanted.size());
  return text;
}

Text TrimRight(Text text, Text unwanted) {
  while (!unwanted.empty() && text.ends_with(unwanted)) text.remove_suffix(unwanted.size());
  return text;
}

int64_t Locate(Text needle, Text text, int64_t position) {
  if (position <= 0 || static_cast<size_t>(position) > CountCharacters(text) + 1) return 0;
  const size_t found = text.find(needle, CharacterOffset(text, position - 1));
  return found == Text::npos ? 0 : static_cast<int64_t>(CountCharacters(text.substr(0, found))) + 1;
}

std::string Replace(Text text, Text from, Text to) {
  if (from.empty()) return std::string(text);
  const std::vector<Text> parts = Split(text, from);
  CheckResultSize(text.size() + (parts.size() - 1) * to.size());
  return JoinWith(parts, to, std::identity());
}

std::string Repeat(Text text, int64_t count) {
  const size_t times = text.empty() ? 0 : std::min(NotNegative(count), kMaxResultBytes + 1);
  CheckResultSize(times * text.size());
  std::string repeated;
  for (size_t i = 0; i < times; ++i) repeated += text;
  return repeated;
}

std::optional<std::string> Pad(Text text, int64_t length, Text filler, bool on_left) {
  if (length < 0) return std::nullopt;
  const int64_t missing = length - static_cast<int64_t>(CountCharacters(text));
  if (missing <= 0) return std::string(Left(text, length));
  const auto filler_length = static_cast<int64_t>(CountCharacters(filler));
  if (filler_length == 0) return std::string(text);
  const std::string padding = Repeat(filler, missing / filler_length).append(Left(filler, missing % filler_length));
  return on_left ? padding + std::string(text) : std::string(text) + padding;
}

std::string Reverse(Text text) {
  std::string reversed(text.size(), '\0');
  while (!text.empty()) {
    const size_t bytes = CharacterOffset(text, 1);
    std::memcpy(&reversed[text.size() - bytes], text.data(), bytes);
    text.remove_prefix(bytes);
  }
  return reversed;
}

Text SubstringIndex(Text text, Text separator, int64_t count) {
  if (separator.empty() || count == 0) return {};
  const std::vector<Text> parts = Split(text, separator);
  if (count >= std::ssize(parts) || count <= -std::ssize(parts)) return text;
  return count > 0 ? Text(text.begin(), parts[count - 1].end()) : Text(parts.end()[count].begin(), text.end());
}

Text SplitPart(Text text, Text separator, int64_t number) {
  const std::vector<Text> parts = separator.empty() ? std::vector{text} : Split(text, separator);
  if (number == 0 || number > std::ssize(parts) || number < -std::ssize(parts)) return {};
  return number > 0 ? parts[number - 1] : parts.end()[number];
}

// Each character of `from` becomes the one at its place in `to`, or nothing.
std::string Translate(Text text, Text from, Text to) {
  std::string translated;
  for (Text character; !text.empty(); text.remove_prefix(character.size())) {
    character = Left(text, 1);
    const int64_t position = Locate(character, from, 1);
    translated += position == 0 ? character : Substring(to, position, 1);
  }
  return translated;
}

std::string Capitalize(Text text) {
  std::string capitalized;
  bool begins_word = true;
  for (Text character; !text.empty(); text.remove_prefix(character.size())) {
    character = Left(text, 1);
    capitalized +=
        begins_word ? MapCase(character, ToUpper, utf8proc_toupper) : MapCase(character, ToLower, utf8proc_tolower);
    begins_word = IsAscii(character) && !IsLetter(character[0]) && !IsDigit(character[0]);
  }
  return capitalized;
}

std::string Insert(Text text, int64_t position, int64_t count, Text inserted) {
  if (position < 1 || position > static_cast<int64_t>(CountCharacters(text))) return std::string(text);
  const Text before = Left(text, position - 1);
  const Text rest = text.substr(before.size());
  CheckResultSize(text.size() + inserted.size());
  return fmt::format("{}{}{}", before, inserted, count < 0 ? Text() : rest.substr(Left(rest, count).size()));
}

std::string WithThousands(Text number, int64_t digits) {
  const int scale = static_cast<int>(std::clamp<int64_t>(digits, 0, kMaxDecimalDigits));
  const std::optional<Int128> unscaled = ParseDecimal(number, scale);
  if (!unscaled) FailOutOfRange(Type::Decimal(kMaxDecimalDigits, scale), "format");
  std::string text;
  AppendDecimal(*unscaled, scale, text);
  const size_t first_digit = *unscaled < 0 ? 1 : 0;
  for (size_t at = std::min(text.find('.'), text.size()); at > first_digit + 3;) text.insert(at -= 3, ",");
  return text;
}

// With a separator, which is the first argument, NULL parts are skipped. Without, they make the result NULL.
Kernel ConcatKernel(bool has_separator) {
  return [has_separator](std::span<const Column> arguments, size_t rows) {
    ColumnBuilder result(kString);
    std::string joined;
    for (size_t row = 0; row < rows; ++row) {
      const auto is_null = [row](const Column& column) { return column.IsNull(row); };
      if (std::ranges::any_of(has_separator ? arguments.first(1) : arguments, is_null)) {
        result.AppendNull();
        continue;
      }
      joined.clear();
      Text gap;
      for (const Column& part : arguments.subspan(has_separator ? 1 : 0)) {
        if (is_null(part)) continue;
        CheckResultSize(joined.append(gap).append(part.view<StringRef>()[row].view()).size());
        if (has_separator) gap = arguments[0].view<StringRef>()[row].view();
      }
      result.AppendString(joined);
    }
    return result.Finish();
  };
}

}  // namespace

void AddStringFunctions(FunctionRegistry& registry) {
  const auto add = [&](const char* name, const Signature& signature, auto function) {
    registry.Add(name, signature, MakeKernel(signature.result, function));
  };
  const Signature measure{{kString}, kBigInt};
  const Signature change{{kString}, kString};
  const Signature take{{kString, kBigInt}, kString};
  const Signature strip{{kString, kString}, kString};
  const Signature test{{kString, kString}, kBoolean};
  const Signature pad{{kString, kBigInt, kString}, kString};
  const Signature pick{{kString, kString, kBigInt}, kString};

  add("length", measure, [](const StringRef& text) { return static_cast<int64_t>(text.size()); });
  add("char_length", measure, [](Text text) { return static_cast<int64_t>(CountCharacters(text)); });
  add("ascii", measure, [](Text text) -> int64_t { return text.empty() ? 0 : static_cast<uint8_t>(text[0]); });
  add("lower", change, [](Text text) { return MapCase(text, ToLower, utf8proc_tolower); });
  add("upper", change, [](Text text) { return MapCase(text, ToUpper, utf8proc_toupper); });
  add("reverse", change, [](Text text) { return Reverse(text); });
  add("left", take, [](Text text, int64_t count) { return Left(text, count); });
  add("right", take, [](Text text, int64_t count) { return Right(text, count); });
  add("repeat", take, [](Text text, int64_t count) { return Repeat(text, count); });
  add("substring", {{kString, kBigInt, kBigInt}, kString},
      [](Text text, int64_t position, int64_t count) { return Substring(text, position, count); });
  add("ltrim", strip, [](Text text, Text unwanted) { return TrimLeft(text, unwanted); });
  add("rtrim", strip, [](Text text, Text unwanted) { return TrimRight(text, unwanted); });
  add("trim", strip, [](Text text, Text unwanted) { return TrimRight(TrimLeft(text, unwanted), unwanted); });
  add("starts_with", test, [](Text text, Text prefix) { return text.starts_with(prefix); });
  add("ends_with", test, [](Text text, Text suffix) { return text.ends_with(suffix); });
  add("strcmp", {{kString, kString}, kInt}, [](Text a, Text b) -> int64_t { return (a > b) - (a < b); });
  add("locate", {{kString, kString, kBigInt}, kBigInt},
      [](Text needle, Text text, int64_t position) { return Locate(needle, text, position); });
  add("instr", {{kString, kString}, kBigInt}, [](Text text, Text needle) { return Locate(needle, text, 1); });
  add("replace", {{kString, kString, kString}, kString},
      [](Text text, Text from, Text to) { return Replace(text, from, to); });
  add("lpad", pad, [](Text text, int64_t length, Text filler) { return Pad(text, length, filler, true); });
  add("rpad", pad, [](Text text, int64_t length, Text filler) { return Pad(text, length, filler, false); });
  add("substring_index", pick, [](Text text, Text by, int64_t count) { return SubstringIndex(text, by, count); });
  add("split_part", pick, [](Text text, Text by, int64_t number) { return SplitPart(text, by, number); });
  add("space", {{kBigInt}, kString}, [](int64_t count) { return Repeat(" ", count); });
  add("translate", {{kString, kString, kString}, kString},
      [](Text text, Text from, Text to) { return Translate(text, from, to); });
  add("initcap", change, [](Text text) { return Capitalize(text); });
  add("insert", {{kString, kBigInt, kBigInt, kString}, kString},
      [](Text text, int64_t position, int64_t count, Text inserted) {
        return Insert(text, position, count, inserted);
      });
  add("find_in_set", {{kString, kString}, kBigInt}, [](Text wanted, Text list) -> int64_t {
    const std::vector<Text> items = list.empty() ? std::vector<Text>() : Split(list, ",");
    const auto found = std::ranges::find(items, wanted);
    return found == items.end() ? 0 : found - items.begin() + 1;
  });
  add("$thousands", take, [](Text number, int64_t digits) { return WithThousands(number, digits); });
  registry.AddExpansion("format", {2}, [](const ExprList& all) {
    return MakeCall("$thousands", {Coerce(all[0], NumericType(*all[0])), all[1]});
  });
  registry.Add({"concat", {1, Arity::kAny}, Fixed(change), [](Arguments, Type) { return ConcatKernel(false); }});
  registry.Add({"concat_ws", {2, Arity::kAny}, Fixed(change), [](Arguments, Type) { return ConcatKernel(true); }});

  registry.AddDefault("substring", 2, [] { return MakeInteger(INT32_MAX); });
  registry.AddDefault("locate", 2, [] { return MakeInteger(1); });
  for (const char* name : {"trim", "ltrim", "rtrim"}) registry.AddDefault(name, 1, [] { return MakeString(" "); });
  registry.AddAlias("substr", "substring");
  registry.AddAlias("mid", "substring");
  registry.AddAlias("lcase", "lower");
  registry.AddAlias("ucase", "upper");
  registry.AddAlias("octet_length", "length");
  registry.AddAlias("character_length", "char_length");
}

}  // namespace trawl
