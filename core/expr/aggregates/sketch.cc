// HyperLogLog, with Ertl's estimator. A state is a list of tokens, each of which is a register's number and its rank.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <vector>

#include "core/base/bytes.h"
#include "core/expr/aggregates/states.h"

namespace trawl {
namespace {

constexpr int kRegisterBits = 14;
constexpr size_t kRegisters = size_t{1} << kRegisterBits;
constexpr int kMaxRank = 64 - kRegisterBits + 1;

using Token = uint32_t;
Token MakeToken(size_t number, int rank) { return number << 8 | rank; }
size_t RegisterOf(Token token) { return token >> 8; }
uint8_t RankOf(Token token) { return token & 0xFF; }

// It keeps a list until that is long, so that many small groups take little memory.
class Sketch {
 public:
  void Add(Token token) {
    if (!ranks_.empty()) return Raise(token);
    tokens_.push_back(token);
    if (tokens_.size() * sizeof(Token) * 4 < kRegisters) return;
    ranks_.resize(kRegisters, 0);
    for (const Token listed : std::exchange(tokens_, {})) Raise(listed);
  }

  // One token for each register in use.
  std::string Finish() {
    std::ranges::sort(tokens_);
    for (size_t i = 0; i < ranks_.size(); ++i) {
      if (ranks_[i] > 0) tokens_.push_back(MakeToken(i, ranks_[i]));
    }
    std::string state;
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (i + 1 == tokens_.size() || RegisterOf(tokens_[i + 1]) != RegisterOf(tokens_[i]))
        AppendBytesOf(tokens_[i], state);
    }
    return state;
  }

 private:
  void Raise(Token token) { ranks_[RegisterOf(token)] = std::max(ranks_[RegisterOf(token)], RankOf(token)); }

  Buffer<Token> tokens_;
  Buffer<uint8_t> ranks_;
};

class SketchAccumulator final : public Accumulator {
 public:
  void GrowTo(size_t groups) override { sketches_.resize(groups); }

  void Update(const Column& values, std::span<const RowIndex> groups) override {
    if (values.type().is_string()) {
      return ForEachValue<StringRef>(values, groups, [&](RowIndex group, const StringRef& state) {
        for (ByteReader tokens(state.view(), "sketch"); !tokens.rest().empty();)
          sketches_[group].Add(tokens.Read<Token>());
      });
    }
    ForEachValue<int64_t>(values, groups, [&](RowIndex group, uint64_t hash) {
      sketches_[group].Add(MakeToken(hash % kRegisters, std::countl_zero(hash | (kRegisters - 1)) + 1));
    });
  }

  Column Finish() override {
    ColumnBuilder result(kString);
    for (Sketch& sketch : sketches_) {
      const std::string state = std::exchange(sketch, {}).Finish();
      state.empty() ? result.AppendNull() : result.AppendString(state);
    }
    return result.Finish();
  }

 private:
  std::vector<Sketch> sketches_;
};

// What the empty registers add to the sum, as a share of all. `share` is below 1.
double WeightOfEmpty(double share) {
  double sum = share;
  for (int64_t weight = 1; share > 1e-20; weight *= 2) {
    share *= share;
    sum += share * static_cast<double>(weight);
  }
  return sum;
}

}  // namespace

std::unique_ptr<Accumulator> MakeSketchAccumulator() { return std::make_unique<SketchAccumulator>(); }

int64_t DistinctCountOf(std::string_view sketch) {
  std::array<double, kMaxRank + 1> with_rank{};
  double empty = kRegisters;
  for (ByteReader tokens(sketch, "sketch"); !tokens.rest().empty(); --empty)
    ++with_rank.at(RankOf(tokens.Read<Token>()));
  double sum = 0;
  for (int rank = kMaxRank; rank > 0; --rank) sum = (sum + with_rank[rank]) / 2;
  sum += kRegisters * WeightOfEmpty(empty / kRegisters);
  return std::llround(kRegisters * kRegisters / (2 * std::numbers::ln2 * sum));
}

}  // namespace trawl
