#include "fe/sql/grammar.h"

namespace trawl::sql {
namespace {

FrameBound ParseBound(TokenCursor& in) {
  using enum FrameBound::Kind;
  if (in.Accept("UNBOUNDED PRECEDING")) return {kUnboundedPreceding};
  if (in.Accept("UNBOUNDED FOLLOWING")) return {kUnboundedFollowing};
  if (in.Accept("CURRENT ROW")) return {kCurrentRow};
  Expr distance = ParseArithmetic(in);
  if (in.Accept("PRECEDING")) return {kPreceding, std::move(distance)};
  in.Expect("FOLLOWING");
  return {kFollowing, std::move(distance)};
}

}  // namespace

Window ParseWindow(TokenCursor& in) {
  const TokenCursor::Nesting nesting(in);
  if (!in.Accept("(")) return {in.ExpectIdentifier("a window")};
  Window window;
  if (in.SeesIdentifier() && !in.SeesAny({"PARTITION", "ROWS", "RANGE", "GROUPS"}))
    window.base = in.ExpectIdentifier("a window");
  if (in.Accept("PARTITION BY")) window.partition_by = in.List([&] { return ParseExpr(in); });
  if (in.Accept("ORDER BY")) window.order_by = in.List([&] { return ParseOrderItem(in); });
  if (in.Sees("GROUPS")) TokenCursor::FailUnsupported("frames of GROUPS");
  window.counts_rows = in.Accept("ROWS");
  window.has_frame = window.counts_rows || in.Accept("RANGE");
  if (window.has_frame) {
    const bool has_end = in.Accept("BETWEEN");
    window.begin = ParseBound(in);
    if (has_end) {
      in.Expect("AND");
      window.end = ParseBound(in);
    }
  }
  in.Expect(")");
  return window;
}

}  // namespace trawl::sql
