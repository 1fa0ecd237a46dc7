#include "fe/binder/window_functions.h"

#include <algorithm>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/build.h"
#include "core/expr/coercion.h"
#include "fe/sql/grammar.h"

namespace trawl::fe {
namespace {

using Bound = sql::FrameBound::Kind;

constexpr FrameEdge kFirstRow{FrameEdge::Kind::kRows, -FrameEdge::kUnbounded};
constexpr FrameEdge kThisRow{FrameEdge::Kind::kRows, 0};
constexpr FrameEdge kPeers{FrameEdge::Kind::kPeers};
constexpr FrameEdge kLastRow{FrameEdge::Kind::kRows, FrameEdge::kUnbounded};

// With what it takes over from named windows.
sql::Window WrittenOut(sql::Window window, const sql::Select& select) {
  for (size_t steps = 0; !window.base.empty(); ++steps) {
    const auto named = std::ranges::find_if(
        select.windows, [&](const auto& one) { return EqualsIgnoringCase(one.first, window.base); });
    if (named == select.windows.end() || steps == select.windows.size())
      Fail(ErrorCode::kSyntax, "Window name '{}' is not defined, or is defined by itself", window.base);
    sql::Window base = named->second;
    if (!window.partition_by.empty() || (!window.order_by.empty() && !base.order_by.empty()) ||
        (base.has_frame && (window.has_frame || !window.order_by.empty())))
      Fail(ErrorCode::kSyntax, "A window can only add an ORDER BY or a frame that '{}' lacks", window.base);
    if (base.has_frame) {
      window = std::move(base);
    } else {
      window.base = base.base;
      window.partition_by = base.partition_by;
      if (window.order_by.empty()) window.order_by = base.order_by;
    }
  }
  return window;
}

int64_t CountOf(const Expr& expr, int64_t least, std::string_view what) {
  if (!expr.is_literal() || expr.is_null() || !expr.type.is_integer() || expr.value.integer() < least)
    Fail(ErrorCode::kBadArguments, "{} must be a constant whole number, {} or more", what, least);
  return static_cast<int64_t>(std::min<Int128>(expr.value.integer(), FrameEdge::kUnbounded));
}

class WindowBinder {
 public:
  WindowBinder(const sql::Window& window, ExprBinder& binder, Windows& windows) : binder_(binder), windows_(windows) {
    if (window.begin.kind == Bound::kUnboundedFollowing || window.end.kind == Bound::kUnboundedPreceding ||
        window.begin.kind > window.end.kind)
      Fail(ErrorCode::kSyntax, "A frame cannot begin after it ends");
    for (const sql::Expr& key : window.partition_by) spec_.keys.push_back({windows.AddInput(binder.Bind(key))});
    spec_.partition_keys = spec_.keys.size();

    // A RANGE compares the sort key with its bounds, so the three have one type.
    const ExprPtr first = ValueAt(window.begin, window);
    const ExprPtr last = ValueAt(window.end, window);
    Type type = kNullType;
    for (const sql::OrderItem& item : window.order_by) {
      const ExprPtr key = binder.Bind(item.expr);
      CheckHasOrder(key->type);
      type = CommonType(ExprList{key, first ? first : key, last ? last : key});
      spec_.keys.push_back({windows.AddInput(MakeCast(key, type)), item.descending, item.nulls_first});
    }
    begin_ = first ? ByValue(MakeCast(first, type)) : EdgeAt(window.begin, window.counts_rows);
    end_ = last ? ByValue(MakeCast(last, type)) : EdgeAt(window.end, window.counts_rows);
  }

  ExprPtr Call(const AggregateUse& use, bool ignores_nulls) {
    const std::string& function = use.function;
    const ExprList& arguments = use.arguments;
    if (function == "row_number") return Count(kFirstRow, kThisRow);
    if (function == "dense_rank") return Add({WindowCall::Kind::kDenseRank}, MakeBoolean(true), function, kBigInt);
    if (function == "rank") return MakeCall("+", {RowsBeforePeers(), MakeInteger(1)});
    if (function == "cume_dist") return MakeCall("/", {Count(kFirstRow, kPeers), Count(kFirstRow, kLastRow)});
    if (function == "percent_rank") {
      const ExprPtr others = MakeCall("-", {Count(kFirstRow, kLastRow), MakeInteger(1)});
      return MakeCall("/", {RowsBeforePeers(), MakeCall("greatest", {others, MakeInteger(1)})});
    }
    if (function == "ntile") return Tile(MakeInteger(CountOf(*arguments[0], 1, "The number of tiles")));
    if (function == "lag" || function == "lead") return Shifted(function, arguments, ignores_nulls);
    if (TakesIgnoreNulls(function)) {
      WindowCall call{function == "last_value" ? WindowCall::Kind::kLastValue : WindowCall::Kind::kNthValue, 0, begin_,
                      end_};
      call.ignores_nulls = ignores_nulls;
      if (function == "nth_value") call.nth = CountOf(*arguments[1], 1, "The position of nth_value");
      return Add(call, arguments[0], function, arguments[0]->type);
    }
    return ExpandAggregate(use, [&](const AggregatePart& part) {
      if (!part.finish) return Aggregate(part.kind, part.argument, begin_, end_);
      return Add({.begin = begin_, .end = end_, .aggregate = part.kind, .finish = part.finish}, part.argument, function,
                 part.finish->type);
    });
  }

 private:
  // The sort key's value at a bound of a RANGE with a distance; null for any other.
  ExprPtr ValueAt(const sql::FrameBound& bound, const sql::Window& window) {
    if (window.counts_rows || (bound.kind != Bound::kPreceding && bound.kind != Bound::kFollowing)) return nullptr;
    if (window.order_by.size() != 1) Fail(ErrorCode::kSyntax, "A RANGE with a distance needs one ORDER BY expression");
    const sql::OrderItem& order = window.order_by[0];
    const Type key = binder_.Bind(order.expr)->type;
    const bool is_interval = bound.distance.kind == sql::Expr::Kind::kCall && bound.distance.text == "interval";
    if (is_interval ? !key.is_temporal() : !key.is_numeric())
      Fail(ErrorCode::kBadArguments, "A RANGE needs a number's distance for numbers, or an INTERVAL for times");
    const ExprPtr is_forward =
        MakeCall(">=", {binder_.Bind(is_interval ? bound.distance.children[0] : bound.distance), MakeInteger(0)});
    if (!SameExpr(*is_forward, *MakeBoolean(true)))
      Fail(ErrorCode::kBadArguments, "A frame's distance must be a constant, 0 or more");
    return binder_.Bind(
        sql::Combine((bound.kind == Bound::kPreceding) == order.descending ? "+" : "-", order.expr, bound.distance));
  }

  FrameEdge ByValue(const ExprPtr& value) { return {FrameEdge::Kind::kValue, 0, windows_.AddInput(value)}; }

  FrameEdge EdgeAt(const sql::FrameBound& bound, bool counts_rows) {
    if (bound.kind == Bound::kUnboundedPreceding) return kFirstRow;
    if (bound.kind == Bound::kUnboundedFollowing) return kLastRow;
    if (bound.kind == Bound::kCurrentRow) return counts_rows ? kThisRow : kPeers;
    const int64_t rows = CountOf(*binder_.Bind(bound.distance), 0, "A frame's distance");
    return {FrameEdge::Kind::kRows, bound.kind == Bound::kPreceding ? -rows : rows};
  }

  ExprPtr Add(WindowCall call, const ExprPtr& argument, std::string_view function, Type type) {
    call.argument = windows_.AddInput(argument);
    return windows_.AddCall(spec_, call, {fmt::format("{}() OVER", function), type});
  }

  ExprPtr Aggregate(AggregateKind kind, const ExprPtr& argument, FrameEdge begin, FrameEdge end) {
    return Add({WindowCall::Kind::kAggregate, 0, begin, end, kind}, argument, AggregateName(kind),
               AggregateType(kind, argument->type));
  }

  ExprPtr Count(FrameEdge begin, FrameEdge end) {
    return Aggregate(AggregateKind::kCount, MakeBoolean(true), begin, end);
  }

  ExprPtr RowsBeforePeers() { return MakeCall("-", {Count(kFirstRow, kPeers), Count(kPeers, kPeers)}); }

  // The first tiles have one row more than the others.
  ExprPtr Tile(const ExprPtr& tiles) {
    const ExprPtr one = MakeInteger(1);
    const ExprPtr rows = Count(kFirstRow, kLastRow);
    const ExprPtr before = MakeCall("-", {Count(kFirstRow, kThisRow), one});
    const ExprPtr size = MakeCall("div", {rows, tiles});
    const ExprPtr large_tiles = MakeCall("%", {rows, tiles});
    const ExprPtr if_large = MakeCall("div", {before, MakeCall("+", {size, one})});
    const ExprPtr if_small = MakeCall("div", {MakeCall("-", {before, large_tiles}), size});
    return MakeCall("+", {MakeCase({MakeCall("<", {if_large, large_tiles}), if_large, if_small}), one});
  }

  ExprPtr Shifted(const std::string& function, const ExprList& arguments, bool ignores_nulls) {
    const int64_t rows = arguments.size() > 1 ? CountOf(*arguments[1], 0, "The distance of " + function) : 1;
    if (ignores_nulls && rows > 0) {
      const WindowCall call =
          function == "lag"
              ? WindowCall{WindowCall::Kind::kLastValue, 0, kFirstRow, {FrameEdge::Kind::kRows, -1}, {}, rows, true}
              : WindowCall{WindowCall::Kind::kNthValue, 0, {FrameEdge::Kind::kRows, 1}, kLastRow, {}, rows, true};
      return MakeCoalesce(
          {Add(call, arguments[0], function, arguments[0]->type), arguments.size() < 3 ? MakeNull() : arguments[2]});
    }
    const FrameEdge there{FrameEdge::Kind::kRows, function == "lag" ? -rows : rows};
    ExprPtr value = Add({WindowCall::Kind::kNthValue, 0, there, there}, arguments[0], function, arguments[0]->type);
    return arguments.size() < 3 ? value : MakeCase({Count(there, there), value, arguments[2]});
  }

  ExprBinder& binder_;
  Windows& windows_;
  WindowSpec spec_;
  FrameEdge begin_;
  FrameEdge end_;
};

void CheckCall(const sql::Expr& call) {
  if (AggregateFunctions().contains(call.text) && !call.is_distinct) return;
  if (call.is_distinct) Fail(ErrorCode::kNotSupported, "Trawl does not support DISTINCT in a window function");
  if (!WindowFunctions().contains(call.text)) Fail(ErrorCode::kSyntax, "{} is not a window function", call.text);
  if (!WindowFunctions().at(call.text).Allows(call.children.size())) FailArgumentCount(call.text);
  if (call.clauses && !call.clauses->order_by.empty())
    Fail(ErrorCode::kSyntax, "{} takes its ORDER BY within OVER", call.text);
}

}  // namespace

const std::map<std::string, Arity>& WindowFunctions() {
  static const std::map<std::string, Arity> kFunctions = {
      {"row_number", {0}},  {"rank", {0}},       {"dense_rank", {0}}, {"percent_rank", {0}},
      {"cume_dist", {0}},   {"ntile", {1}},      {"lag", {1, 3}},     {"lead", {1, 3}},
      {"first_value", {1}}, {"last_value", {1}}, {"nth_value", {2}}};
  return kFunctions;
}

bool TakesIgnoreNulls(const std::string& function) {
  return WindowFunctions().contains(function) &&
         (function.ends_with("_value") || function == "lag" || function == "lead");
}

ExprPtr BindWindowFunction(const sql::Expr& call, const sql::Select& select, ExprBinder& binder, Windows& windows) {
  CheckCall(call);
  return WindowBinder(WrittenOut(*call.window, select), binder, windows)
      .Call(binder.BindArguments(call), call.clauses && call.clauses->ignores_nulls);
}

}  // namespace trawl::fe
