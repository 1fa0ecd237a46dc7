#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace trawl::sql {

enum class TokenKind : uint8_t { kWord, kQuotedName, kString, kNumber, kSymbol, kEnd };

struct Token {
  TokenKind kind;
  std::string text;  // of a string or quoted name, its contents
  size_t begin;      // in the SQL
  size_t end;
};

// The tokens of the statement that begins at `position`, which is moved past its semicolon. The last token is kEnd.
std::vector<Token> LexStatement(std::string_view sql, size_t& position);

// Whether there is more than white space, comments and semicolons from `position` on.
bool HasStatement(std::string_view sql, size_t position);

// The SQL with every string masked, if it may hold a password. For whatever is shown to others, or logged.
std::string MaskSecrets(std::string_view sql);

// "line 2, column 7"
std::string DescribePosition(std::string_view sql, size_t position);

[[noreturn]] void FailSyntax(std::string_view sql, size_t position, std::string_view problem);

}  // namespace trawl::sql
