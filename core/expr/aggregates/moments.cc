#include <cmath>

#include "core/base/bytes.h"
#include "core/expr/aggregates/states.h"
#include "core/expr/function.h"

namespace trawl {
namespace {

// Sums of squares would cancel for values that are large and near each other, as times are.
struct Moments {
  double count = 0;
  double mean = 0;
  double squared_deviations = 0;

  void Merge(const Moments& other) {
    const double distance = other.mean - mean;
    const double step = distance * (other.count / (count + other.count));
    squared_deviations += other.squared_deviations + count * step * distance;
    mean += step;
    count += other.count;
  }
};

Moments Decode(std::string_view state) { return ByteReader(state, "variance").Read<Moments>(); }

class MomentsAccumulator final : public Accumulator {
 public:
  void GrowTo(size_t groups) override { states_.resize(groups, Moments()); }

  void Update(const Column& values, std::span<const RowIndex> groups) override {
    if (values.type().is_string()) {
      ForEachValue<StringRef>(
          values, groups, [&](RowIndex group, const StringRef& state) { states_[group].Merge(Decode(state.view())); });
    } else {
      ForEachValue<double>(values, groups, [&](RowIndex group, double value) { states_[group].Merge({1, value, 0}); });
    }
  }

  Column Finish() override {
    ColumnBuilder result(kString);
    for (const Moments& state : states_) {
      state.count > 0 ? result.AppendString({reinterpret_cast<const char*>(&state), sizeof(state)})
                      : result.AppendNull();
    }
    return result.Finish();
  }

 private:
  Buffer<Moments> states_;
};

}  // namespace

std::unique_ptr<Accumulator> MakeMomentsAccumulator() { return std::make_unique<MomentsAccumulator>(); }

std::optional<double> VarianceOf(std::string_view moments, int64_t lost_degrees) {
  const Moments state = Decode(moments);
  if (!std::isfinite(state.squared_deviations)) FailOutOfRange(kDouble, "variance");
  const double degrees = state.count - static_cast<double>(lost_degrees);
  return degrees > 0 ? std::optional(state.squared_deviations / degrees) : std::nullopt;
}

}  // namespace trawl
