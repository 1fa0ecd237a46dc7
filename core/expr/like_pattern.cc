#include "core/expr/like_pattern.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/base/utf8.h"

namespace trawl {
namespace {

using Bytes = char __attribute__((vector_size(16)));

Bytes Load(const char* text) {
  Bytes bytes;
  std::memcpy(&bytes, text, sizeof(bytes));
  return bytes;
}

// Tests a vector of places at once for the needle's two ends. There are at least that many.
size_t FindShort(std::string_view text, std::string_view needle, size_t from) {
  const size_t last_start = text.size() - needle.size() + 1 - sizeof(Bytes);
  for (size_t start = from;; start = std::min(start + sizeof(Bytes), last_start)) {
    const char* first = text.data() + start;
    const auto hits = std::bit_cast<std::array<uint64_t, 2>>((Load(first) == needle.front()) &
                                                             (Load(first + needle.size() - 1) == needle.back()));
    for (size_t half = 0; (hits[0] | hits[1]) != 0 && half < 2; ++half) {
      for (uint64_t bits = hits[half] & 0x0101010101010101; bits != 0; bits &= bits - 1) {
        const size_t place = start + half * 8 + std::countr_zero(bits) / 8;
        if (text.substr(place, needle.size()) == needle) return place;
      }
    }
    if (start == last_start) return std::string_view::npos;
  }
}

// memmem takes linear time with any needle, but long to start.
size_t Find(std::string_view text, std::string_view needle, size_t from) {
  if (needle.size() <= sizeof(Bytes) && from + needle.size() + sizeof(Bytes) <= text.size() + 1)
    return FindShort(text, needle, from);
  if (needle.size() <= sizeof(Bytes)) return text.find(needle, from);
  const void* found = memmem(text.data() + from, text.size() - from, needle.data(), needle.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

}  // namespace

LikePattern::LikePattern(std::string_view pattern) {
  const auto last_is = [&](Kind kind) { return !parts_.empty() && parts_.back().kind == kind; };
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '_') {
      parts_.push_back({Kind::kOneCharacter, ""});
    } else if (pattern[i] == '%') {
      if (!last_is(Kind::kAnyRun)) parts_.push_back({Kind::kAnyRun, ""});
    } else {
      if (pattern[i] == '\\' && i + 1 < pattern.size()) ++i;
      if (!last_is(Kind::kText)) parts_.push_back({Kind::kText, ""});
      parts_.back().text += pattern[i];
    }
  }
}

std::string LikePattern::WithStandardEscape(std::string_view pattern, std::string_view escape) {
  std::string standard;
  while (!pattern.empty()) {
    const bool is_escaped = !escape.empty() && pattern.starts_with(escape) && pattern.size() > escape.size();
    if (is_escaped) pattern.remove_prefix(escape.size());
    if (is_escaped || pattern[0] == '\\') standard += '\\';
    standard += pattern[0];
    pattern.remove_prefix(1);
  }
  return standard;
}

// On a mismatch only the latest run grows, since whatever an earlier one could take, it can take too.
bool LikePattern::Matches(std::string_view text) const {
  size_t after_run = 0;  // the part that follows the latest run; 0 before any run
  size_t run_end = 0;
  size_t at = 0;
  for (size_t next = 0;;) {
    if (next == parts_.size() && at == text.size()) return true;
    const Part* part = next < parts_.size() ? &parts_[next++] : nullptr;
    if (part != nullptr && part->kind == Kind::kAnyRun) {
      if (next == parts_.size()) return true;
      after_run = next;
      run_end = at;
    } else if (part != nullptr && part->kind == Kind::kOneCharacter && at < text.size()) {
      at += CharacterOffset(text.substr(at), 1);
    } else if (part != nullptr && part->kind == Kind::kText && after_run > 0 && next == after_run + 1) {
      run_end = Find(text, part->text, at);
      if (run_end == std::string_view::npos) return false;
      at = run_end + part->text.size();
    } else if (part != nullptr && part->kind == Kind::kText && text.substr(at).starts_with(part->text)) {
      at += part->text.size();
    } else if (after_run > 0 && run_end < text.size()) {
      at = run_end += CharacterOffset(text.substr(run_end), 1);
      next = after_run;
    } else {
      return false;
    }
  }
}

}  // namespace trawl
