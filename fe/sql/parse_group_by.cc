#include <numeric>

#include "core/base/error.h"
#include "fe/sql/grammar.h"

namespace trawl::sql {
namespace {

using Set = std::vector<size_t>;  // of positions in GROUP BY
using Sets = std::vector<Set>;

constexpr size_t kMaxSets = 256;

void CheckCount(size_t sets) {
  if (sets > kMaxSets) Fail(ErrorCode::kNotSupported, "A GROUP BY has at most {} grouping sets", kMaxSets);
}

Set Both(Set a, const Set& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Sets Product(const Sets& a, const Sets& b) {
  CheckCount(a.size() * b.size());
  Sets product;
  for (const Set& one : a) {
    for (const Set& other : b) product.push_back(Both(one, other));
  }
  return product;
}

Sets RollUp(const Sets& levels) {
  CheckCount(levels.size() + 1);
  Sets sets(1);
  for (const Set& level : levels) sets.push_back(Both(sets.back(), level));
  return sets;
}

// An expression, or a list of them in parentheses.
Set ParseSet(TokenCursor& in, std::vector<Expr>& keys) {
  if (in.Accept("( )")) return {};
  Expr expr = ParseExpr(in);
  Set set(expr.kind == Expr::Kind::kRow ? expr.children.size() : 1);
  std::iota(set.begin(), set.end(), keys.size());
  if (expr.kind == Expr::Kind::kRow) {
    keys.insert(keys.end(), expr.children.begin(), expr.children.end());
  } else {
    keys.push_back(std::move(expr));
  }
  return set;
}

Sets ParseElement(TokenCursor& in, std::vector<Expr>& keys) {
  const bool rolls_up = in.Accept("ROLLUP (");
  const bool is_cube = !rolls_up && in.Accept("CUBE (");
  if (!rolls_up && !is_cube && !in.Accept("GROUPING SETS (")) return {ParseSet(in, keys)};
  Sets listed = in.List([&] { return ParseSet(in, keys); });
  in.Expect(")");
  if (rolls_up) return RollUp(listed);
  if (!is_cube) return listed;
  Sets cube(1);
  for (const Set& set : listed) cube = Product(cube, {set, {}});
  return cube;
}

}  // namespace

void ParseGroupBy(TokenCursor& in, Select& select) {
  Sets sets(1);
  do {
    sets = Product(sets, ParseElement(in, select.group_by));
  } while (in.Accept(","));
  if (sets.size() == 1 && in.Accept("WITH ROLLUP")) {
    Sets levels;
    for (const size_t key : sets[0]) levels.push_back({key});
    sets = RollUp(levels);
  }
  if (sets.size() > 1 || sets[0].empty()) select.grouping_sets = std::move(sets);
}

}  // namespace trawl::sql
