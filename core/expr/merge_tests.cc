#include "core/expr/merge_tests.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/expr/build.h"
#include "core/expr/value_ranges.h"

namespace trawl {
namespace {

constexpr const char* kRangeSearch = "$ranges";

// Puts `merge(subject, tests)` where the first of `least` or more tests of one subject stood, so that the subject is
// computed on no row that it would not have been. Empty if nothing is merged.
template <typename SubjectOf, typename Merge>
ExprList MergeBySubject(const ExprList& operands, size_t least, SubjectOf subject_of, Merge merge) {
  if (operands.size() < least) return {};
  struct Group {
    const ExprPtr* subject;
    std::vector<size_t> places;
  };
  std::multimap<uint64_t, Group> groups;
  for (size_t place = 0; place < operands.size(); ++place) {
    const ExprPtr* subject = subject_of(*operands[place]);
    if (subject == nullptr) continue;
    const auto [first, last] = groups.equal_range((*subject)->hash);
    auto found = std::find_if(first, last, [&](auto& entry) { return SameExpr(**entry.second.subject, **subject); });
    if (found == last) found = groups.emplace((*subject)->hash, Group{subject});
    found->second.places.push_back(place);
  }

  ExprList merged;
  for (const auto& [hash, group] : groups) {
    if (group.places.size() < least) continue;
    if (merged.empty()) merged = operands;
    ExprList tests;
    for (const size_t place : group.places) tests.push_back(std::move(merged[place]));
    merged[group.places[0]] = merge(*group.subject, std::move(tests));
  }
  std::erase(merged, nullptr);
  return merged;
}

// The call with a subject and then literals that `test` is, or negates, if the connective can merge it.
const Expr* EqualityIn(const Expr& test, ExprKind connective) {
  const bool is_or = connective == ExprKind::kOr;
  if (test.is_call(is_or ? "=" : "!=")) return test.children[1]->is_literal() ? &test : nullptr;
  if (is_or) return test.is_call("in") ? &test : nullptr;
  return test.is_call("not") && test.children[0]->is_call("in") ? test.children[0].get() : nullptr;
}

// What `test` compares with literals that are not NULL, if it does nothing else. It is then NULL just where that is.
const ExprPtr* ComparedIn(const Expr& test) {
  if (test.is_call(kRangeSearch)) return test.children.data();
  if (test.kind == ExprKind::kAnd || test.kind == ExprKind::kOr || test.is_call("not")) {
    const std::span<const ExprPtr> steps = test.steps();
    const ExprPtr* subject = ComparedIn(*steps[0]);
    for (size_t i = 1; subject != nullptr && i < steps.size(); ++i) {
      const ExprPtr* other = ComparedIn(*steps[i]);
      if (other == nullptr || !SameExpr(**subject, **other)) return nullptr;
    }
    return subject;
  }
  if (!IsComparison(test) && !test.is_call("in")) return nullptr;
  const ExprPtr& subject = test.children[test.children[0]->is_literal() ? 1 : 0];
  const auto is_bound = [](const ExprPtr& operand) { return operand->is_literal() && !operand->is_null(); };
  const bool has_only_bounds = std::ranges::count_if(test.children, is_bound) + 1 == std::ssize(test.children);
  return has_only_bounds && !subject->is_literal() && !subject->type.is_json_text() ? &subject : nullptr;
}

// The ranges are sorted at the first call, as an expression is built many times for each that it is evaluated.
class RangeSearch {
 public:
  RangeSearch(ExprKind connective, ExprPtr subject, ExprList tests)
      : connective_(connective), subject_(std::move(subject)), tests_(std::move(tests)) {}

  Column Run(std::span<const Column> subject, size_t rows) {
    std::call_once(prepared_, [this] { Prepare(); });
    return kernel_(subject, rows);
  }

 private:
  void Prepare() {
    const ExprPtr column = subject_->is_column() ? subject_ : MakeColumn(0, subject_->type);
    ExprPtr test = MakeTyped(connective_, kBoolean, "", tests_);
    if (column != subject_)
      test = Rewrite(test, [&](const ExprPtr& node) { return SameExpr(*node, *subject_) ? column : nullptr; });
    kernel_ = ValueRanges::Of({test}, column->column).MembershipKernel(column->type);
  }

  const ExprKind connective_;
  const ExprPtr subject_;
  const ExprList tests_;
  std::once_flag prepared_;
  Kernel kernel_;
};

}  // namespace

ExprList MergeEqualities(ExprKind connective, ExprList operands) {
  const auto subject_of = [&](const Expr& test) {
    const Expr* equality = EqualityIn(test, connective);
    return equality != nullptr ? equality->children.data() : nullptr;
  };
  ExprList merged = MergeBySubject(operands, 2, subject_of, [&](const ExprPtr& subject, const ExprList& tests) {
    ExprList arguments = {subject};
    for (const ExprPtr& test : tests) {
      const ExprList& theirs = EqualityIn(*test, connective)->children;
      arguments.insert(arguments.end(), theirs.begin() + 1, theirs.end());
    }
    const ExprPtr in = MakeTyped(ExprKind::kCall, kBoolean, "in", std::move(arguments));
    return connective == ExprKind::kOr ? in : MakeNot(in);
  });
  return merged.empty() ? std::move(operands) : std::move(merged);
}

ExprList FuseRanges(ExprKind connective, const ExprList& operands) {
  // A few plain conjuncts are quicker one by one, as they need no selection between them.
  const size_t least = connective == ExprKind::kOr ? 2 : 8;
  return MergeBySubject(operands, least, ComparedIn, [&](const ExprPtr& subject, ExprList tests) {
    const auto search = std::make_shared<RangeSearch>(connective, subject, std::move(tests));
    return std::make_shared<const Expr>(
        Expr{ExprKind::kCall, kBoolean, {subject}, 0, {}, kRangeSearch, std::bind_front(&RangeSearch::Run, search)});
  });
}

}  // namespace trawl
