#include "core/exec/spilling_join.h"

namespace trawl {
namespace {

class SpillingJoin final : public Operator {
 public:
  SpillingJoin(JoinSpec spec, std::vector<Type> left_types, std::shared_ptr<JoinTable> right)
      : spec_(std::move(spec)), left_types_(std::move(left_types)), right_(std::move(right)) {
    if (MarksRightRows(spec_.kind)) right_->AddProber();
  }

  bool MustWait(const Waker& waker) override {
    if (in_memory_ || left_) return false;
    if (!right_->Fill(waker)) return true;
    if (!right_->spilled()) {
      in_memory_ = MakeHashJoin(spec_, left_types_, right_);
    } else {
      // Later operators may count on a row's staying with its driver, but not after a join that marks. There, one
      // driver must see all the matches of a right row.
      left_ = MarksRightRows(spec_.kind) ? right_->pooled_probes()
                                         : std::make_shared<SpilledPartitions>(right_->spiller(), spec_.keys);
    }
    return false;
  }

  bool WantsInput() const override { return !in_memory_ || in_memory_->WantsInput(); }
  void Add(Batch batch) override { in_memory_ ? in_memory_->Add(std::move(batch)) : left_->Add(batch); }

  void Finish() override {
    if (in_memory_) return in_memory_->Finish();
    if (MarksRightRows(spec_.kind) && !right_->FinishProber()) return;
    replay_.emplace(left_, [this](size_t partition) {
      const bool has_no_result = (*left_)[partition].empty() && !MarksRightRows(spec_.kind);
      return has_no_result ? nullptr : MakeSpillingJoin(spec_, left_types_, right_->TableOf(partition));
    });
  }

  std::optional<Batch> Next() override {
    if (in_memory_) return in_memory_->Next();
    return replay_ ? replay_->Next() : std::nullopt;
  }

 private:
  const JoinSpec spec_;
  const std::vector<Type> left_types_;
  const std::shared_ptr<JoinTable> right_;
  // Once the right side is whole, one of these two is set.
  std::unique_ptr<Operator> in_memory_;
  std::shared_ptr<SpilledPartitions> left_;
  std::optional<PartitionReplay> replay_;
};

}  // namespace

std::unique_ptr<Operator> MakeSpillingJoin(const JoinSpec& spec, std::vector<Type> left_types,
                                           std::shared_ptr<JoinTable> right) {
  return std::make_unique<SpillingJoin>(spec, std::move(left_types), std::move(right));
}

}  // namespace trawl
