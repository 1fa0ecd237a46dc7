#include "fe/sql/token_cursor.h"

#include <algorithm>
#include <optional>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"

namespace trawl::sql {
namespace {

bool IsReserved(std::string_view word) { return ReservedWords().contains(ToUpper(word)); }

}  // namespace

const std::set<std::string>& ReservedWords() {
  static const std::set<std::string> kWords = {
      "ALL",     "AND",    "AS",     "ASC",           "BETWEEN",  "BY",      "CASE",
      "COLLATE", "CREATE", "CROSS",  "DESC",          "DISTINCT", "DIV",     "ELSE",
      "EXCEPT",  "EXISTS", "FALSE",  "FOR",           "FROM",     "FULL",    "GROUP",
      "HAVING",  "IN",     "INNER",  "INTERSECT",     "INTERVAL", "INTO",    "IS",
      "JOIN",    "LEFT",   "LIKE",   "LIMIT",         "MOD",      "NATURAL", "NOT",
      "NULL",    "ON",     "OR",     "ORDER",         "OVER",     "QUALIFY", "REGEXP",
      "RIGHT",   "RLIKE",  "SELECT", "STRAIGHT_JOIN", "TABLE",    "THEN",    "TRUE",
      "UNION",   "USING",  "WHEN",   "WHERE",         "WINDOW",   "WITH",    "XOR"};
  return kWords;
}

size_t TokenCursor::Measure(std::string_view words, size_t ahead) const {
  for (size_t count = 1;; ++count) {
    const std::string_view word = words.substr(0, words.find(' '));
    const Token& token = Peek(ahead + count - 1);
    if ((token.kind != TokenKind::kWord && token.kind != TokenKind::kSymbol) || !EqualsIgnoringCase(token.text, word))
      return 0;
    if (word.size() == words.size()) return count;
    words.remove_prefix(word.size() + 1);
  }
}

bool TokenCursor::SeesAny(std::initializer_list<std::string_view> choices) const {
  return std::ranges::any_of(choices, [&](std::string_view words) { return Sees(words); });
}

bool TokenCursor::Accept(std::string_view words) {
  const size_t count = Measure(words, 0);
  at_ += count;
  return count > 0;
}

bool TokenCursor::AcceptAny(std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(choices, [&](std::string_view words) { return Accept(words); });
}

void TokenCursor::Expect(std::string_view words) {
  if (!Accept(words)) FailExpecting(IsLetter(words[0]) ? std::string(words) : fmt::format("'{}'", words));
}

bool TokenCursor::SeesIdentifier() const {
  return Is(TokenKind::kQuotedName) || (Is(TokenKind::kWord) && !IsReserved(Peek().text));
}

std::string TokenCursor::ExpectIdentifier(std::string_view what) {
  if (!SeesIdentifier() || Peek().text.empty()) FailExpecting(what);
  return Take().text;
}

Name TokenCursor::ExpectName(std::string_view what) {
  Name name = {ExpectIdentifier(what)};
  while (Sees(".") && (Is(TokenKind::kWord, 1) || Is(TokenKind::kQuotedName, 1))) {
    Take();
    name.push_back(Take().text);
  }
  return name;
}

std::string TokenCursor::ExpectString(std::string_view what) {
  if (!Is(TokenKind::kString)) FailExpecting(fmt::format("{}, in quotes", what));
  return Take().text;
}

uint64_t TokenCursor::ExpectCount(std::string_view what) {
  const std::optional<uint64_t> count = Is(TokenKind::kNumber) ? ParseInteger<uint64_t>(Peek().text) : std::nullopt;
  if (!count) FailExpecting(what);
  Take();
  return *count;
}

void TokenCursor::FailExpecting(std::string_view what) const {
  FailSyntax(sql_, Peek().begin, fmt::format("expected {}", what));
}

void TokenCursor::FailUnsupported(std::string_view feature) {
  Fail(ErrorCode::kNotSupported, "Trawl does not support {}", feature);
}

TokenCursor::Nesting::Nesting(TokenCursor& cursor) : cursor_(cursor) {
  if (++cursor.depth_ > kMaxNesting) {
    FailSyntax(cursor.sql_, cursor.Peek().begin,
               fmt::format("the statement is nested more than {} levels deep", kMaxNesting));
  }
}

}  // namespace trawl::sql
