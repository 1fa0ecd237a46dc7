#include "core/exec/unnest.h"

#include <algorithm>
#include <vector>

#include "core/expr/evaluate.h"
#include "core/expr/json_text.h"

namespace trawl {
namespace {

class Unnest final : public Operator {
 public:
  explicit Unnest(UnnestSpec spec) : spec_(std::move(spec)) {}

  void Add(Batch batch) override {
    input_ = std::move(batch);
    row_ = position_ = 0;
    arrays_.clear();
    for (const ExprPtr& expr : spec_.arrays) {
      ArrayElements& array = arrays_.emplace_back(SplitArrays(Evaluate(*expr, input_), expr->type.element()));
      if (spec_.keeps_empty || spec_.arrays.size() > 1) array.elements = WithNullAtEnd(array.elements);
    }
  }

  std::optional<Batch> Next() override {
    if (row_ == input_.rows) return std::nullopt;
    Selection rows;
    std::vector<Selection> elements(arrays_.size());
    ColumnBuilder positions(kBigInt);
    while (row_ < input_.rows && rows.size() < kBatchRows) {
      const bool has_element =
          std::ranges::any_of(arrays_, [&](const ArrayElements& array) { return ElementOf(array).has_value(); });
      if (has_element || (position_ == 0 && spec_.keeps_empty)) {
        rows.push_back(row_);
        for (size_t i = 0; i < arrays_.size(); ++i)
          elements[i].push_back(ElementOf(arrays_[i]).value_or(arrays_[i].elements.size() - 1));
        has_element ? positions.AppendInteger(position_ + 1) : positions.AppendNull();
      }
      row_ += has_element ? 0 : 1;
      position_ = has_element ? position_ + 1 : 0;
    }
    Batch output = input_.Take(Share(std::move(rows)));
    for (size_t i = 0; i < arrays_.size(); ++i)
      output.columns.push_back(arrays_[i].elements.Take(Share(std::move(elements[i]))));
    output.columns.push_back(positions.Finish());
    return output;
  }

 private:
  std::optional<size_t> ElementOf(const ArrayElements& array) const {
    const std::optional<ArrayElements::Span>& span = array.rows[row_];
    return span && span->begin + position_ < span->end ? std::optional(span->begin + position_) : std::nullopt;
  }

  const UnnestSpec spec_;
  Batch input_;  // the batch in hand, and how far it has come
  std::vector<ArrayElements> arrays_;
  RowIndex row_ = 0;
  size_t position_ = 0;
};

}  // namespace

std::unique_ptr<Operator> MakeUnnest(UnnestSpec spec) { return std::make_unique<Unnest>(std::move(spec)); }

}  // namespace trawl
