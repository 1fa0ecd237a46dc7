#pragma once

#include <algorithm>
#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "fe/sql/ast.h"
#include "fe/sql/lexer.h"

namespace trawl::sql {

// Those of MySQL's reserved words that could be mistaken for a name or an alias here.
const std::set<std::string>& ReservedWords();

// The parsers' place in one statement. Keywords are given in upper case, several of them with single spaces between.
class TokenCursor {
 public:
  static constexpr int kMaxNesting = 256;

  TokenCursor(std::string_view sql, std::vector<Token> tokens) : sql_(sql), tokens_(std::move(tokens)) {}

  const Token& Peek(size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
  const Token& Take() { return tokens_[at_ + 1 < tokens_.size() ? at_++ : at_]; }
  bool Is(TokenKind kind, size_t ahead = 0) const { return Peek(ahead).kind == kind; }

  // Whether these keywords or symbols come next. `Accept` also moves past them, and `Expect` fails if they do not.
  bool Sees(std::string_view words, size_t ahead = 0) const { return Measure(words, ahead) > 0; }
  bool SeesAny(std::initializer_list<std::string_view> choices) const;
  bool Accept(std::string_view words);
  bool AcceptAny(std::initializer_list<std::string_view> choices);
  void Expect(std::string_view words);

  // A quoted name, or a word that is not reserved.
  bool SeesIdentifier() const;
  std::string ExpectIdentifier(std::string_view what);
  Name ExpectName(std::string_view what);
  std::string ExpectString(std::string_view what);
  uint64_t ExpectCount(std::string_view what);

  // Calls `parse` for each item of a list with commas between.
  template <typename Parse>
  auto List(Parse parse) {
    std::vector<decltype(parse())> items;
    do {
      items.push_back(parse());
    } while (Accept(","));
    return items;
  }

  // The SQL from `begin` to the end of the last token taken.
  std::string_view TextSince(size_t begin) const { return sql_.substr(begin, tokens_[at_ - 1].end - begin); }

  [[noreturn]] void FailExpecting(std::string_view what) const;
  [[noreturn]] static void FailUnsupported(std::string_view feature);

  // Counts one level of recursion for as long as it lives, and fails past the limit.
  class Nesting {
   public:
    explicit Nesting(TokenCursor& cursor);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --cursor_.depth_; }

   private:
    TokenCursor& cursor_;
  };

 private:
  // How many tokens `words` match; 0 unless all do.
  size_t Measure(std::string_view words, size_t ahead) const;

  std::string_view sql_;
  std::vector<Token> tokens_;
  size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace trawl::sql
