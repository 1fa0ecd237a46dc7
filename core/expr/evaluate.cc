#include "core/expr/evaluate.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "core/base/error.h"
#include "core/expr/build.h"
#include "core/expr/merge_tests.h"

namespace trawl {
namespace {

// The rows of a batch that an expression is evaluated on. Results are dense: one value for each of them.
class Rows {
 public:
  explicit Rows(const Batch& batch) : batch_(&batch), size_(batch.rows) {}

  size_t size() const { return size_; }

  // What has been computed for the whole batch need not be again.
  using Known = std::unordered_map<uint64_t, std::pair<const Expr*, Column>>;
  void Remember(const Known& known) { known_ = &known; }
  const Column* Recall(const Expr& expr) const {
    if (known_ == nullptr || expr.children.empty()) return nullptr;
    const auto found = known_->find(expr.hash);
    return found != known_->end() && SameExpr(*found->second.first, expr) ? &found->second.second : nullptr;
  }

  Column Read(size_t column) const {
    return selection_ ? batch_->columns[column].Take(selection_) : batch_->columns[column];
  }

  // `places` are ascending positions among these rows.
  Rows Narrow(const Selection& places) const {
    if (places.size() == size_) return *this;
    Selection rows(places.size());
    for (size_t i = 0; i < places.size(); ++i) rows[i] = selection_ ? (*selection_)[places[i]] : places[i];
    Rows narrowed(*batch_);
    narrowed.size_ = rows.size();
    narrowed.selection_ = Share(std::move(rows));
    return narrowed;
  }

 private:
  const Batch* batch_;
  size_t size_;
  SelectionPtr selection_;
  const Known* known_ = nullptr;
};

Column EvaluateOn(const Expr& expr, const Rows& rows);

// Moves out of `open` the places whose position passes `settles`, and returns them. It does not branch on the data.
template <typename Test>
Selection Settle(Selection& open, Test settles) {
  Selection settled(open.size());
  size_t taken = 0;
  size_t kept = 0;
  for (size_t i = 0; i < open.size(); ++i) {
    const RowIndex place = open[i];
    const size_t is_settled = settles(i) ? 1 : 0;
    settled[taken] = place;
    open[kept] = place;
    taken += is_settled;
    kept += 1 - is_settled;
  }
  settled.resize(taken);
  open.resize(kept);
  return settled;
}

// A NULL's slot holds zero, so true is simply not zero.
Selection SettleWhereTrue(const Expr& condition, const Rows& rows, Selection& open) {
  const Column column = EvaluateOn(condition, rows.Narrow(open));
  const ColumnView<uint8_t> truth = column.view<uint8_t>();
  return Settle(open, [&](size_t i) { return truth[i] != 0; });
}

// Those of the rows of a BOOLEAN column.
Selection RowsThatAreTrue(const Column& column) {
  const ColumnView<uint8_t> truth = column.view<uint8_t>();
  if (column.is_flat()) return RowsWhereSet({truth.values, column.size()});
  Buffer<uint8_t> flags(column.size());
  truth.WithReader([out = flags.data(), rows = flags.size()](auto at) {
    for (size_t row = 0; row < rows; ++row) out[row] = at(row);
  });
  return RowsWhereSet(flags);
}

// It cannot fail, and costs less on every row than leaving some out would.
bool IsCheapTest(const Expr& test) {
  const auto is_plain = [](const ExprPtr& operand) {
    return operand->children.empty() && operand->type.physical() != Physical::kString;
  };
  return IsComparison(test) && std::ranges::all_of(test.children, is_plain);
}

Selection RowsWhereAllTrue(std::span<const ExprPtr> cheap_tests, const Rows& rows) {
  Buffer<uint8_t> flags(rows.size(), 1);
  for (const ExprPtr& test : cheap_tests) {
    const Column column = EvaluateOn(*test, rows);
    column.view<uint8_t>().WithReader([out = flags.data(), count = flags.size()](auto at) {
      for (size_t row = 0; row < count; ++row) out[row] &= at(row);
    });
  }
  return RowsWhereSet(flags);
}

Column EvaluateConnective(const Expr& expr, const Rows& rows) {
  const uint8_t decisive = expr.kind == ExprKind::kOr ? 1 : 0;
  ColumnBuilder result(kBoolean);
  auto* values = result.Resize<uint8_t>(rows.size());
  Buffer<uint8_t> saw_null(rows.size(), 0);
  Selection open = AllRows(rows.size());
  for (const ExprPtr& operand : expr.steps()) {
    if (open.empty()) break;
    const Column column = EvaluateOn(*operand, rows.Narrow(open));
    const ColumnView<uint8_t> truth = column.view<uint8_t>();
    for (size_t i = 0; column.may_have_nulls() && i < open.size(); ++i) saw_null[open[i]] |= truth.is_null(i);
    for (const RowIndex place : Settle(open, [&](size_t i) { return truth[i] == decisive && !truth.is_null(i); })) {
      values[place] = decisive;
    }
  }
  for (const RowIndex place : open) {
    if (saw_null[place] != 0) {
      result.SetNull(place);
    } else {
      values[place] = 1 - decisive;
    }
  }
  return result.Finish();
}

Column EvaluateCase(const Expr& expr, const Rows& rows) {
  ColumnBuilder result(expr.type);
  result.GrowTo(rows.size());
  const auto fill = [&](const Expr& branch, const Selection& places) {
    if (!places.empty()) result.Scatter(EvaluateOn(branch, rows.Narrow(places)), places);
  };
  Selection open = AllRows(rows.size());
  for (size_t i = 0; i + 1 < expr.children.size() && !open.empty(); i += 2) {
    fill(*expr.children[i + 1], SettleWhereTrue(*expr.children[i], rows, open));
  }
  fill(*expr.children.back(), open);
  return result.Finish();
}

Column EvaluateCoalesce(const Expr& expr, const Rows& rows) {
  ColumnBuilder result(expr.type);
  result.GrowTo(rows.size());
  Selection open = AllRows(rows.size());
  for (const ExprPtr& operand : expr.children) {
    if (open.empty()) break;
    const Column column = EvaluateOn(*operand, rows.Narrow(open));
    const auto is_present = [&](size_t i) { return !column.IsNull(i); };
    Selection positions = AllRows(open.size());
    result.Scatter(column.Take(Share(Settle(positions, is_present))), Settle(open, is_present));
  }
  for (const RowIndex place : open) result.SetNull(place);
  return result.Finish();
}

// A call on one small dictionary, and otherwise constants, is made once for each of the dictionary's values.
std::optional<Column> CallOnDictionary(const Expr& call, const std::vector<Column>& arguments, size_t rows) {
  if (std::ranges::count(arguments, false, &Column::is_constant) != 1) return std::nullopt;
  const Column& dictionary = *std::ranges::find(arguments, false, &Column::is_constant);
  const size_t count = dictionary.value_count();
  if (!dictionary.positions() || count * 2 > rows) return std::nullopt;
  std::vector<Column> values;
  values.reserve(arguments.size());
  for (const Column& argument : arguments)
    values.push_back(argument.is_constant() ? argument.Repeat(count) : argument.Values());
  try {
    return call.kernel(values, count).Take(dictionary.positions());
  } catch (const Error&) {
    return std::nullopt;  // perhaps on a value that none of these rows has
  }
}

Column EvaluateCall(const Expr& expr, const Rows& rows) {
  const std::span<const ExprPtr> steps = expr.steps();
  std::vector<Column> arguments;
  arguments.reserve(steps.size());
  for (const ExprPtr& step : steps) arguments.push_back(EvaluateOn(*step, rows));
  if (std::optional<Column> result = CallOnDictionary(expr, arguments, rows.size())) return std::move(*result);
  return expr.kernel(arguments, rows.size());
}

Column EvaluateOn(const Expr& expr, const Rows& rows) {
  if (const Column* known = rows.Recall(expr)) return *known;
  switch (expr.kind) {
    case ExprKind::kColumn:
      return rows.Read(expr.column);
    case ExprKind::kLiteral:
      return Column::Constant(expr.type, expr.value, rows.size());
    case ExprKind::kCall:
      return EvaluateCall(expr, rows);
    case ExprKind::kAnd:
    case ExprKind::kOr:
      return EvaluateConnective(expr, rows);
    case ExprKind::kCase:
      return EvaluateCase(expr, rows);
    case ExprKind::kCoalesce:
      break;
  }
  return EvaluateCoalesce(expr, rows);
}

}  // namespace

Column Evaluate(const Expr& expr, const Batch& batch) { return EvaluateOn(expr, Rows(batch)); }

Batch EvaluateAll(std::span<const ExprPtr> exprs, const Batch& batch) {
  Batch result{{}, batch.rows};
  result.columns.reserve(exprs.size());
  Rows::Known known;
  Rows rows(batch);
  rows.Remember(known);
  for (const ExprPtr& expr : exprs) {
    result.columns.push_back(EvaluateOn(*expr, rows));
    if (!expr->children.empty() && &expr != &exprs.back())
      known.try_emplace(expr->hash, expr.get(), result.columns.back());
  }
  return result;
}

void KeepWhereTrue(const Expr& predicate, const Batch& batch, Selection& rows) {
  if (rows.empty()) return;
  const Rows some = Rows(batch).Narrow(rows);
  if (predicate.kind == ExprKind::kAnd &&
      !std::ranges::all_of(predicate.steps(), [](const ExprPtr& test) { return IsCheapTest(*test); })) {
    for (const ExprPtr& conjunct : predicate.steps()) KeepWhereTrue(*conjunct, batch, rows);
    return;
  }
  Selection places = predicate.kind == ExprKind::kAnd ? RowsWhereAllTrue(predicate.steps(), some)
                                                      : RowsThatAreTrue(EvaluateOn(predicate, some));
  for (size_t i = 0; rows.size() < batch.rows && i < places.size(); ++i) places[i] = rows[places[i]];
  rows = std::move(places);
}

ExprList GroupCheapTests(const ExprList& conjuncts) {
  ExprList grouped;
  std::map<std::set<size_t>, size_t> places;  // by their columns
  const ExprList fused = FuseRanges(ExprKind::kAnd, conjuncts);
  for (const ExprPtr& conjunct : fused.empty() ? conjuncts : fused) {
    std::set<size_t> columns;
    if (IsCheapTest(*conjunct)) CollectColumns(*conjunct, columns);
    const size_t place = columns.empty() ? grouped.size() : places.try_emplace(columns, grouped.size()).first->second;
    if (place < grouped.size() && grouped[place]->kind != ExprKind::kAnd) {
      grouped[place] = MakeAnd({grouped[place], conjunct});
    } else {
      grouped.push_back(conjunct);
    }
  }
  return grouped;
}

Selection RowsWhereTrue(const Expr& predicate, const Batch& batch) {
  Selection passing = AllRows(batch.rows);
  KeepWhereTrue(predicate, batch, passing);
  return passing;
}

Batch FilterBatch(const Expr& predicate, const Batch& batch) {
  Selection passing = RowsWhereTrue(predicate, batch);
  return passing.size() == batch.rows ? batch : batch.Take(Share(std::move(passing)));
}

}  // namespace trawl
