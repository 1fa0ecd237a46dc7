#include "core/exec/window.h"

#include <algorithm>
#include <optional>

#include "core/base/search.h"
#include "core/expr/evaluate.h"

namespace trawl {
namespace {

struct Rows {
  RowIndex begin;
  RowIndex end;

  bool operator==(const Rows&) const = default;
};

// Aggregates each `width` values in a row into one.
Column Reduce(AggregateKind kind, const Column& values, size_t width) {
  Selection groups(values.size());
  for (size_t row = 0; row < groups.size(); ++row) groups[row] = row / width;
  const std::unique_ptr<Accumulator> reduced = Accumulator::Make(kind, values.type());
  reduced->GrowTo((values.size() + width - 1) / width);
  reduced->Update(values, groups);
  return reduced->Finish();
}

// For counts, and for sums of 64-bit integers, which 128 bits hold exactly.
Column SubtractRunningTotals(AggregateKind kind, const Column& values, const Buffer<Rows>& frames) {
  const ColumnView<int64_t> view = values.view<int64_t>();
  Selection counts(values.size() + 1, 0);
  Buffer<Int128> sums(kind == AggregateKind::kSum ? values.size() + 1 : 0, 0);
  for (size_t row = 0; row < values.size(); ++row) counts[row + 1] = counts[row] + (view.is_null(row) ? 0 : 1);
  for (size_t row = 0; row + 1 < sums.size(); ++row) sums[row + 1] = sums[row] + view[row];
  ColumnBuilder results(AggregateType(kind, values.type()));
  for (const auto [begin, end] : frames) {
    const RowIndex count = counts[end] - counts[begin];
    if (kind == AggregateKind::kCount) {
      results.AppendInteger(count);
    } else {
      count > 0 ? results.AppendInteger(sums[end] - sums[begin]) : results.AppendNull();
    }
  }
  return results.Finish();
}

// Climbs a segment tree, a level at a time: a frame takes at most two nodes of each. The differences of
// running totals would lose a DOUBLE's digits and give no minimum.
Column AggregateFrames(AggregateKind kind, const Column& values, Buffer<Rows> frames, const QueryState& query) {
  if (kind == AggregateKind::kCount || (kind == AggregateKind::kSum && values.type().physical() == Physical::kInt64))
    return SubtractRunningTotals(kind, values, frames);
  const AggregateKind merge = MergingAggregate(kind);
  Column level = Reduce(kind, values, 1);
  const std::unique_ptr<Accumulator> totals = Accumulator::Make(merge, level.type());
  totals->GrowTo(frames.size());
  while (true) {
    query.ThrowIfAborted();
    Selection nodes;
    Selection takers;
    bool goes_higher = false;
    for (RowIndex row = 0; row < frames.size(); ++row) {
      Rows& frame = frames[row];
      if (frame.begin == frame.end) continue;
      if (frame.begin % 2 == 1) nodes.push_back(frame.begin++);
      if (frame.end % 2 == 1) nodes.push_back(--frame.end);
      takers.resize(nodes.size(), row);
      frame = {frame.begin / 2, frame.end / 2};
      goes_higher |= frame.begin < frame.end;
    }
    if (!takers.empty()) totals->Update(level.Take(Share(std::move(nodes))), takers);
    if (!goes_higher) return totals->Finish();
    level = Reduce(merge, level, 2);
  }
}

Column Finished(const WindowCall& call, const Column& states) {
  return call.finish ? Evaluate(**call.finish, {{states}, states.size()}) : states;
}

// For states that grow with their rows, of which a tree would hold too many.
Column AggregateEachFrame(const WindowCall& call, const Column& values, const Buffer<Rows>& frames,
                          const QueryState& query) {
  ColumnBuilder results(call.finish.value()->type);
  for (const Rows& frame : frames) {
    query.ThrowIfAborted();
    const std::unique_ptr<Accumulator> state = Accumulator::Make(call.aggregate, values.type());
    state->GrowTo(1);
    state->Update(values.Take(SelectRange(frame.begin, frame.end)), {});
    results.AppendColumn(Finished(call, state->Finish()));
  }
  return results.Finish();
}

// Neighbours often have one frame, as all of a partition do when there is no order.
Column Aggregate(const WindowCall& call, const Column& values, Buffer<Rows> frames, const QueryState& query) {
  Selection frame_of_row(frames.size());
  size_t count = 0;
  for (size_t row = 0; row < frames.size(); ++row) {
    if (count == 0 || frames[row] != frames[count - 1]) frames[count++] = frames[row];
    frame_of_row[row] = count - 1;
  }
  frames.resize(count);
  const Column results = call.aggregate >= AggregateKind::kSketch
                             ? AggregateEachFrame(call, values, frames, query)
                             : Finished(call, AggregateFrames(call.aggregate, values, std::move(frames), query));
  return results.Take(Share(std::move(frame_of_row)));
}

template <typename Number>
Column Numbers(size_t rows, const Number& number_of) {
  ColumnBuilder numbers(kBigInt);
  auto* values = numbers.Resize<int64_t>(rows);
  for (size_t row = 0; row < rows; ++row) values[row] = number_of(row);
  return numbers.Finish();
}

// Computes calls over some whole partitions.
class Partitions {
 public:
  Partitions(const Batch& rows, const WindowSpec& spec, const RowOrder& by_partition)
      : rows_(rows), keys_(spec.keys), partitions_(Runs(by_partition)), peers_(Runs(RowOrder(spec.keys))) {}

  Column Compute(const WindowCall& call, const QueryState& query) const {
    if (call.kind == WindowCall::Kind::kDenseRank) {
      int64_t rank = 0;
      return Numbers(rows_.rows, [&](size_t row) {
        return rank = partitions_[row].begin == row ? 1 : rank + (peers_[row].begin == row ? 1 : 0);
      });
    }
    Buffer<Rows> frames(rows_.rows);
    const Selection begins = Edges(call.begin, false);
    const Selection ends = Edges(call.end, true);
    for (size_t row = 0; row < rows_.rows; ++row) frames[row] = {begins[row], std::max(begins[row], ends[row])};

    const Column& values = rows_.columns[call.argument];
    if (call.kind != WindowCall::Kind::kAggregate) return Pick(call, values, frames);
    if (call.aggregate == AggregateKind::kCount && !values.may_have_nulls())
      return Numbers(rows_.rows, [&](size_t row) { return frames[row].end - frames[row].begin; });
    return Aggregate(call, values, std::move(frames), query);
  }

 private:
  // For each row, all those that tie with it.
  Buffer<Rows> Runs(const RowOrder& order) const {
    const Buffer<uint8_t> changes = order.Changes(rows_);
    Buffer<Rows> runs;
    for (RowIndex begin = 0, end = 1; end <= rows_.rows; ++end) {
      if (end < rows_.rows && changes[end] == 0) continue;
      runs.resize(end, {begin, end});
      begin = end;
    }
    return runs;
  }

  // An end is one past the frame's last row.
  Selection Edges(const FrameEdge& edge, bool is_end) const {
    if (edge.kind == FrameEdge::Kind::kValue) return EdgesByValue(rows_.columns[edge.column], is_end);
    Selection edges(rows_.rows);
    for (RowIndex row = 0; row < rows_.rows; ++row) {
      const Rows within = edge.kind == FrameEdge::Kind::kPeers ? peers_[row] : partitions_[row];
      const int64_t peers_offset = is_end ? FrameEdge::kUnbounded : -FrameEdge::kUnbounded;
      const int64_t offset = edge.kind == FrameEdge::Kind::kPeers ? peers_offset : edge.offset;
      edges[row] = std::clamp<int64_t>(row + offset + (is_end ? 1 : 0), within.begin, within.end);
    }
    return edges;
  }

  Selection EdgesByValue(const Column& bounds, bool is_end) const {
    const SortKey& key = keys_.back();
    const RowOrder order({{0, key.descending, key.nulls_first}});
    const Batch have{{rows_.columns[key.column]}, rows_.rows};
    const Batch sought{{bounds}, rows_.rows};

    Selection edges(rows_.rows);
    for (RowIndex row = 0; row < rows_.rows; ++row) {
      const auto is_before_edge = [&](size_t other) {
        return is_end ? !order.Precedes(sought, row, have, other) : order.Precedes(have, other, sought, row);
      };
      const Rows within = partitions_[row];
      edges[row] = Bisect(within.begin, within.end, is_before_edge);
    }
    return edges;
  }

  static Column Pick(const WindowCall& call, const Column& values, const Buffer<Rows>& frames) {
    Selection candidates;
    Selection candidates_before(values.size() + 1, 0);  // each row
    for (RowIndex row = 0; row < values.size(); ++row) {
      if (!call.ignores_nulls || !values.IsNull(row)) candidates.push_back(row);
      candidates_before[row + 1] = candidates.size();
    }
    Selection picks(frames.size());
    for (size_t row = 0; row < frames.size(); ++row) {
      const int64_t begin = candidates_before[frames[row].begin];
      const int64_t end = candidates_before[frames[row].end];
      const int64_t pick = call.kind == WindowCall::Kind::kLastValue ? end - call.nth : begin + call.nth - 1;
      picks[row] = pick >= begin && pick < end ? candidates[pick] : values.size();
    }
    return WithNullAtEnd(values).Take(Share(std::move(picks)));
  }

  const Batch& rows_;
  const std::vector<SortKey>& keys_;
  const Buffer<Rows> partitions_;  // of each row
  const Buffer<Rows> peers_;
};

class Window final : public Operator {
 public:
  Window(std::span<const Type> input_types, WindowSpec spec, const QueryState& query)
      : spec_(std::move(spec)),
        by_partition_({spec_.keys.begin(), spec_.keys.begin() + spec_.partition_keys}),
        query_(query),
        held_(input_types) {}

  void Add(Batch batch) override {
    size_t last_begin = by_partition_.Precedes(batch, 0, batch, batch.rows - 1) ? batch.rows - 1 : 0;
    while (last_begin > 0 && !by_partition_.Precedes(batch, last_begin - 1, batch, last_begin)) --last_begin;
    if (last_begin > 0) {
      held_.Append(batch.Slice(0, last_begin));
      Finish();
    }
    held_.Append(batch.Slice(last_begin, batch.rows));
  }

  void Finish() override {
    done_ = held_.Finish();
    emitted_ = 0;
    if (done_.rows == 0) return;
    const Partitions partitions(done_, spec_, by_partition_);
    for (const WindowCall& call : spec_.calls) done_.columns.push_back(partitions.Compute(call, query_));
  }

  std::optional<Batch> Next() override {
    if (emitted_ == done_.rows) return std::nullopt;
    const size_t begin = emitted_;
    emitted_ = std::min(begin + kBatchRows, done_.rows);
    return done_.Slice(begin, emitted_);
  }

 private:
  const WindowSpec spec_;
  const RowOrder by_partition_;
  const QueryState& query_;
  BatchBuilder held_;  // ends with a partition that may go on
  Batch done_;
  size_t emitted_ = 0;
};

}  // namespace

std::vector<size_t*> WindowSpec::Columns() {
  std::vector<size_t*> columns;
  columns.reserve(keys.size() + calls.size());
  for (SortKey& key : keys) columns.push_back(&key.column);
  for (WindowCall& call : calls) {
    columns.push_back(&call.argument);
    for (FrameEdge* edge : {&call.begin, &call.end}) {
      if (edge->kind == FrameEdge::Kind::kValue) columns.push_back(&edge->column);
    }
  }
  return columns;
}

std::unique_ptr<Operator> MakeWindow(std::span<const Type> input_types, WindowSpec spec, const QueryState& query) {
  return std::make_unique<Window>(input_types, std::move(spec), query);
}

}  // namespace trawl
