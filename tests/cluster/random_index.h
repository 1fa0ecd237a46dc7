#pragma once

#include <random>
#include <string>
#include <variant>
#include <vector>

#include "tests/support/search_server.h"

namespace trawl::test {

// A value as a plain reading of the documents has it. A time is its wall-clock text, which sorts as times do.
using Cell = std::variant<std::monostate, int64_t, double, std::string>;
using ModelRow = std::vector<Cell>;

enum class Kind : uint8_t { kInteger, kFloating, kBoolean, kText, kTime };

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  int Below(size_t limit) { return static_cast<int>(engine_() % limit); }
  bool OneIn(size_t odds) { return Below(odds) == 0; }
  template <typename T>
  T Pick(const std::vector<T>& choices) {
    return choices[Below(choices.size())];
  }

 private:
  std::mt19937 engine_;
};

// Indices `<prefix>0` and so on, whose mappings, histories and spellings of values are random, and the rows that they
// must give. Column 0 is a unique id; column i is the field f<i>.
class RandomIndices {
 public:
  RandomIndices(Dice& dice, const SearchServer& server, const std::string& prefix);

  const std::string& time_zone() const { return time_zone_; }
  const std::vector<Kind>& kinds() const { return kinds_; }
  const std::vector<ModelRow>& rows() const { return rows_; }
  // For CREATE TABLE.
  std::string Columns() const;
  // All that was sent to the server but the documents.
  const std::string& description() const { return description_; }

  // A value such as the column holds, or one near those.
  Cell AnyValue(size_t column);

 private:
  struct Mapped;

  Mapped MapField(Kind kind);
  // The value, and one way to write it.
  std::pair<Cell, es::Json> MakeValue(Kind kind, const Mapped& mapped);
  void Write(const std::string& index, const std::vector<Mapped>& fields, int first, int last);
  void BuildIndex(const std::string& index);

  Dice& dice_;
  const SearchServer& server_;
  std::string time_zone_;
  std::vector<Kind> kinds_;
  std::vector<ModelRow> rows_;
  std::string description_;
};

}  // namespace trawl::test
