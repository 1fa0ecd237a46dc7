#include "fe/sql/lexer.h"

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/utf8.h"

namespace trawl::sql {
namespace {

bool IsWordCharacter(char c) {
  return IsLetter(c) || IsDigit(c) || c == '_' || c == '$' || static_cast<uint8_t>(c) >= 0x80;
}

bool MayHoldSecret(std::string_view sql) {
  const std::string lower = ToLower(sql);
  constexpr auto kSigns = std::to_array<std::string_view>(
      {"properties", "password", "identif", "secret", "api_key", "ssl.key", "token", "alter"});
  return std::ranges::any_of(kSigns, [&](std::string_view sign) { return lower.find(sign) != std::string::npos; });
}

class Lexer {
 public:
  Lexer(std::string_view sql, size_t position) : sql_(sql), at_(position) {}

  size_t position() const { return at_; }

  // Returns false at the end of the SQL.
  bool SkipBlanks() {
    while (at_ < sql_.size()) {
      if (IsSpace(Peek())) {
        ++at_;
      } else if (Peek() == '#' || (Rest().starts_with("--") && static_cast<uint8_t>(Peek(2)) <= ' ')) {
        at_ = std::min(sql_.find_first_of("\r\n", at_), sql_.size());
      } else if (Rest().starts_with("/*!")) {  // MySQL runs what is inside, after a version number
        for (at_ += 3; IsDigit(Peek());) ++at_;
        is_in_live_comment_ = true;
      } else if (Rest().starts_with("/*")) {
        const size_t end = sql_.find("*/", at_ + 2);
        if (end == std::string_view::npos) FailSyntax(sql_, at_, "this comment is never closed");
        at_ = end + 2;
      } else if (is_in_live_comment_ && Rest().starts_with("*/")) {
        at_ += 2;
        is_in_live_comment_ = false;
      } else if (Rest().starts_with(kByteOrderMark)) {
        at_ += kByteOrderMark.size();
      } else {
        return true;
      }
    }
    return false;
  }

  Token Next(bool follows_name) {
    const size_t begin = at_;
    const char first = Peek();
    if (first == '\'' || first == '"' || first == '`') {
      std::string contents = Quoted(first);
      return {first == '`' ? TokenKind::kQuotedName : TokenKind::kString, std::move(contents), begin, at_};
    }
    TokenKind kind = TokenKind::kSymbol;
    if (IsDigit(first) || (first == '.' && IsDigit(Peek(1)) && !follows_name)) {
      kind = Number();
    } else if (IsWordCharacter(first) && first != '$') {
      kind = Word();
    } else {
      constexpr auto kLong = std::to_array<std::string_view>(
          {"<=>", "->>", "<=", ">=", "<>", "!=", "<<", ">>", "&&", "||", ":=", "->", "@@"});
      const auto* found =
          std::ranges::find_if(kLong, [&](std::string_view symbol) { return Rest().starts_with(symbol); });
      at_ += found != kLong.end() ? found->size() : 1;
    }
    return {kind, std::string(sql_.substr(begin, at_ - begin)), begin, at_};
  }

 private:
  char Peek(size_t ahead = 0) const { return at_ + ahead < sql_.size() ? sql_[at_ + ahead] : '\0'; }
  std::string_view Rest() const { return sql_.substr(at_); }

  TokenKind Word() {
    while (IsWordCharacter(Peek())) ++at_;
    return TokenKind::kWord;
  }

  TokenKind Number() {
    const size_t begin = at_;
    const auto skip_digits = [&] {
      while (IsDigit(Peek())) ++at_;
    };
    skip_digits();
    const size_t whole_end = at_;
    if (Peek() == '.') {
      ++at_;
      skip_digits();
    }
    const size_t sign = Peek(1) == '-' || Peek(1) == '+' ? 1 : 0;
    if ((Peek() == 'e' || Peek() == 'E') && IsDigit(Peek(1 + sign))) {
      at_ += 1 + sign;
      skip_digits();
    }
    if (at_ > whole_end || !IsWordCharacter(Peek())) return TokenKind::kNumber;
    at_ = begin;  // a name may begin with digits
    return Word();
  }

  std::string Quoted(char quote) {
    const size_t begin = at_++;
    std::string contents;
    while (at_ < sql_.size()) {
      char c = sql_[at_++];
      if (c == quote && Peek() != quote) return contents;
      if (c == quote) {
        ++at_;
      } else if (c == '\\' && quote != '`' && at_ < sql_.size()) {
        c = sql_[at_++];
        if (c == '%' || c == '_') contents += '\\';  // kept for LIKE
        c = Unescape(c);
      }
      contents += c;
    }
    FailSyntax(sql_, begin, "this quote is never closed");
  }

  std::string_view sql_;
  size_t at_;
  bool is_in_live_comment_ = false;
};

}  // namespace

std::vector<Token> LexStatement(std::string_view sql, size_t& position) {
  Lexer lexer(sql, position);
  std::vector<Token> tokens;
  size_t end = sql.size();
  while (lexer.SkipBlanks()) {
    const bool follows_name = !tokens.empty() && tokens.back().end == lexer.position() &&
                              (tokens.back().kind == TokenKind::kWord || tokens.back().kind == TokenKind::kQuotedName);
    Token token = lexer.Next(follows_name);
    if (token.kind != TokenKind::kSymbol || token.text != ";") {
      tokens.push_back(std::move(token));
    } else if (!tokens.empty()) {
      end = token.begin;
      break;
    }
  }
  position = lexer.position();
  tokens.push_back({TokenKind::kEnd, "", end, end});
  return tokens;
}

bool HasStatement(std::string_view sql, size_t position) {
  try {
    for (Lexer lexer(sql, position); lexer.SkipBlanks();) {
      if (sql[lexer.position()] != ';') return true;
      lexer.Next(false);
    }
    return false;
  } catch (const Error&) {
    return true;  // and reading it will say what is wrong
  }
}

// Quotes may be unbalanced, or missing round a value, so all from the first quote or `=` on is dropped.
std::string MaskSecrets(std::string_view sql) {
  const size_t first = MayHoldSecret(sql) ? sql.find_first_of("'\"=") : std::string_view::npos;
  return first == std::string_view::npos ? std::string(sql) : std::string(sql.substr(0, first)) + "***";
}

std::string DescribePosition(std::string_view sql, size_t position) {
  const std::string_view before = sql.substr(0, position);
  return fmt::format("line {}, column {}", std::ranges::count(before, '\n') + 1,
                     CountCharacters(before.substr(before.rfind('\n') + 1)) + 1);
}

void FailSyntax(std::string_view sql, size_t position, std::string_view problem) {
  const std::string shown = MaskSecrets(sql);
  const std::string near = shown.size() > position || shown.size() == sql.size()
                               ? Abbreviate(std::string_view(shown).substr(position), 40)
                               : "***";
  Fail(ErrorCode::kSyntax, "Syntax error at {}{}: {}", DescribePosition(sql, position),
       near.empty() ? "" : fmt::format(", near '{}'", near), problem);
}

}  // namespace trawl::sql
