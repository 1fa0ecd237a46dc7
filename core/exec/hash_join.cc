#include "core/exec/hash_join.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/expr/evaluate.h"

namespace trawl {
namespace {

class HashJoin final : public Operator {
 public:
  HashJoin(JoinSpec spec, std::vector<Type> left_types, std::shared_ptr<JoinTable> right)
      : spec_(std::move(spec)), left_types_(std::move(left_types)), right_(std::move(right)) {}

  bool WantsInput() const override {
    const bool needs_match = spec_.kind == JoinKind::kSemi || IsDoneWithPairs();
    return !needs_match || right_->rows().rows > 0;
  }

  void Add(Batch batch) override {
    left_ = std::move(batch);
    matches_ = right_->Find(left_);
    match_ = member_ = 0;
    if (!IsDoneWithPairs()) left_matched_ = Buffer<uint8_t>(left_.rows, 0);
    if (WantsAllPairs() || spec_.condition) return;
    for (; match_ < matches_.rows.size(); ++match_) left_matched_[matches_.rows[match_]] = 1;
  }

  void Finish() override { concludes_right_ = MarksRightRows(spec_.kind) && right_->FinishProber(); }

  std::optional<Batch> Next() override {
    if (match_ < matches_.rows.size()) return NextPairs();
    if (Batch left = std::exchange(left_, {}); left.rows > 0 && !IsDoneWithPairs())
      return ConcludeLeft(std::move(left));
    return concludes_right_ && next_right_row_ < right_->rows().rows ? std::optional(ConcludeRight()) : std::nullopt;
  }

 private:
  bool WantsAllPairs() const { return GivesRightColumns(spec_.kind) || MarksRightRows(spec_.kind); }
  // Whether a left row has no part in the result beyond its pairs.
  bool IsDoneWithPairs() const {
    return spec_.kind == JoinKind::kInner || (MarksRightRows(spec_.kind) && spec_.kind != JoinKind::kFull);
  }

  static Batch Beside(Batch left, const Batch& right) {
    left.columns.insert(left.columns.end(), right.columns.begin(), right.columns.end());
    return left;
  }

  static Batch Nulls(std::span<const Type> types, size_t rows) {
    Batch nulls{{}, rows};
    for (const Type type : types) nulls.columns.push_back(Column::Constant(type, {}, rows));
    return nulls;
  }

  Batch Output(const Batch& all) const {
    Batch output{{}, all.rows};
    output.columns.reserve(spec_.outputs.size());
    for (const size_t column : spec_.outputs) output.columns.push_back(all.columns[column]);
    return output;
  }

  // Up to a batch of the pairs with equal keys.
  void TakeCandidates(Selection& lefts, Selection& rights) {
    if (right_->is_unique()) {
      lefts = std::move(matches_.rows);
      rights = std::move(matches_.groups);
      for (RowIndex& group : rights) group = right_->RowOf(group);
      return;
    }
    const bool wants_all = WantsAllPairs();
    lefts.resize(kBatchRows);
    rights.resize(kBatchRows);
    size_t count = 0;
    for (; match_ < matches_.rows.size(); ++match_, member_ = 0) {
      const RowIndex row = matches_.rows[match_];
      if (!wants_all && left_matched_[row] != 0) continue;
      const std::span<const RowIndex> members = right_->RowsOf(matches_.groups[match_]);
      for (; member_ < members.size() && count < kBatchRows; ++member_, ++count) {
        lefts[count] = row;
        rights[count] = members[member_];
      }
      if (member_ < members.size()) break;
    }
    lefts.resize(count);
    rights.resize(count);
  }

  Batch NextPairs() {
    Selection lefts;
    Selection rights;
    TakeCandidates(lefts, rights);
    const SelectionPtr left_rows = Share(std::move(lefts));
    const SelectionPtr right_rows = Share(std::move(rights));
    const Batch pairs = Beside(right_->is_unique() && left_rows->size() == left_.rows ? left_ : left_.Take(left_rows),
                               right_->rows().Take(right_rows));
    if (spec_.kind == JoinKind::kInner && !spec_.condition) return Output(pairs);
    Selection kept = AllRows(pairs.rows);
    if (spec_.condition) KeepWhereTrue(**spec_.condition, pairs, kept);
    for (size_t i = 0; spec_.kind != JoinKind::kInner && i < kept.size(); ++i) {
      if (!IsDoneWithPairs() && std::exchange(left_matched_[(*left_rows)[kept[i]]], 1) != 0 &&
          spec_.kind == JoinKind::kSingle)
        Fail(ErrorCode::kSeveralValues, "Subquery returns more than 1 row");
      if (MarksRightRows(spec_.kind)) right_->Mark((*right_rows)[kept[i]]);
    }
    if (!GivesRightColumns(spec_.kind)) return {};
    return kept.size() == pairs.rows ? Output(pairs) : Output(pairs).Take(Share(std::move(kept)));
  }

  Batch ConcludeLeft(Batch left) const {
    if (spec_.kind == JoinKind::kMark) {
      ColumnBuilder marks(kBoolean);
      std::ranges::copy(left_matched_, marks.Resize<uint8_t>(left.rows));
      left.columns.push_back(marks.Finish());
      return Output(left);
    }
    Buffer<uint8_t> is_kept(left.rows);
    std::ranges::transform(
        left_matched_, is_kept.begin(),
        [wanted = spec_.kind == JoinKind::kSemi ? 1 : 0](uint8_t matched) { return matched == wanted; });
    Selection rows = RowsWhereSet(is_kept);
    if (rows.empty()) return {};
    std::vector<Type> right_types;
    for (size_t i = 0; GivesRightColumns(spec_.kind) && i < right_->rows().columns.size(); ++i)
      right_types.push_back(right_->rows().columns[i].type());
    const Batch output = Output(Beside(left, Nulls(right_types, left.rows)));
    return rows.size() == left.rows ? output : output.Take(Share(std::move(rows)));
  }

  Batch ConcludeRight() {
    Selection rows;
    for (; next_right_row_ < right_->rows().rows && rows.size() < kBatchRows; ++next_right_row_) {
      if (right_->IsMarked(next_right_row_) == (spec_.kind == JoinKind::kRightSemi)) rows.push_back(next_right_row_);
    }
    const Batch right = right_->rows().Take(Share(std::move(rows)));
    return Output(Beside(Nulls(left_types_, right.rows), right));
  }

  const JoinSpec spec_;
  const std::vector<Type> left_types_;
  const std::shared_ptr<JoinTable> right_;

  Batch left_;  // the batch in hand, and how far it has come
  JoinTable::Matches matches_;
  Buffer<uint8_t> left_matched_;
  size_t match_ = 0;
  size_t member_ = 0;

  bool concludes_right_ = false;
  RowIndex next_right_row_ = 0;
};

}  // namespace

std::unique_ptr<Operator> MakeHashJoin(const JoinSpec& spec, std::vector<Type> left_types,
                                       std::shared_ptr<JoinTable> right) {
  return std::make_unique<HashJoin>(spec, std::move(left_types), std::move(right));
}

}  // namespace trawl
