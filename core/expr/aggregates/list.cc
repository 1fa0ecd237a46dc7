#include <algorithm>
#include <numeric>

#include "core/base/error.h"
#include "core/expr/aggregates/states.h"

namespace trawl {
namespace {

class ListAccumulator final : public Accumulator {
 public:
  void GrowTo(size_t groups) override { sizes_.resize(groups, 0); }
  size_t bytes() const override { return bytes_.size() + runs_.size() * sizeof(Run); }

  void Update(const Column& values, std::span<const RowIndex> groups) override {
    WithPhysical(values.type(), [&]<typename T> {
      ForEachValue<T>(values, groups, [&](RowIndex group, const T& value) {
        if constexpr (std::is_same_v<T, StringRef>) {
          Append(group, value.view());
        } else {
          Append(group, {reinterpret_cast<const char*>(&value), sizeof(T)});
        }
      });
    });
  }

  Column Finish() override {
    Buffer<size_t> ends(sizes_.size());
    std::exclusive_scan(sizes_.begin(), sizes_.end(), ends.begin(), size_t{0});
    Buffer<char> by_group(bytes_.size());
    const char* next = bytes_.data();
    for (const Run& run : runs_) {
      std::copy_n(next, run.size, by_group.data() + ends[run.group]);
      ends[run.group] += run.size;
      next += run.size;
    }
    bytes_ = {};
    ColumnBuilder result(kString);
    for (size_t group = 0; group < sizes_.size(); ++group) {
      const size_t size = sizes_[group];
      size > 0 ? result.AppendString({by_group.data() + ends[group] - size, size}) : result.AppendNull();
    }
    return result.Finish();
  }

 private:
  struct Run {
    RowIndex group;
    uint32_t size;
  };

  void Append(RowIndex group, std::string_view bytes) {
    constexpr size_t kMaxListBytes = size_t{1} << 30;
    if ((sizes_[group] += bytes.size()) > kMaxListBytes)
      Fail(ErrorCode::kOutOfRange,
           "The values of one group of a percentile, group_concat or array_agg take over 1 GiB");
    if (runs_.empty() || runs_[runs_.size() - 1].group != group) runs_.push_back({group, 0});
    runs_[runs_.size() - 1].size += bytes.size();
    bytes_.append(bytes);
  }

  Buffer<char> bytes_;
  Buffer<Run> runs_;
  Buffer<size_t> sizes_;  // by group
};

}  // namespace

std::unique_ptr<Accumulator> MakeListAccumulator() { return std::make_unique<ListAccumulator>(); }

}  // namespace trawl
