// The FROM clause.

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "fe/sql/grammar.h"

namespace trawl::sql {
namespace {

constexpr int kMaxTablesInFrom = 64;

class FromParser {
 public:
  explicit FromParser(TokenCursor& in) : in_(in) {}

  TableReference List() {
    TableReference tables = Joins(Table());
    while (in_.Accept(",")) {
      TableReference next = Table();
      // One that uses the tables before it is joined to those first.
      tables = next.is_lateral ? Joins(Joined({Join::Kind::kInner, std::move(tables), std::move(next)}))
                               : Joined({Join::Kind::kInner, std::move(tables), Joins(std::move(next))});
    }
    return tables;
  }

 private:
  static TableReference Joined(Join join) {
    const std::optional<size_t> position = join.right.position;
    return {.join = std::make_shared<const Join>(std::move(join)), .position = position};
  }

  TableReference Joins(TableReference left) {
    while (in_.SeesAny({"JOIN", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "NATURAL", "STRAIGHT_JOIN"})) {
      const bool is_natural = in_.Accept("NATURAL");
      Join join{Kind(), std::move(left), Table(), is_natural};
      if (!is_natural && in_.Accept("ON")) {
        join.on = ParseExpr(in_);
      } else if (!is_natural && in_.Accept("USING")) {
        join.using_columns = ParseColumnNames(in_);
      } else if (!is_natural && join.kind != Join::Kind::kInner && !join.right.is_lateral) {
        in_.FailExpecting("ON or USING");
      }
      left = Joined(std::move(join));
    }
    return left;
  }

  Join::Kind Kind() {
    using enum Join::Kind;
    constexpr auto kKinds = std::to_array<std::pair<std::string_view, Join::Kind>>({{"LEFT SEMI", kLeftSemi},
                                                                                    {"LEFT ANTI", kLeftAnti},
                                                                                    {"RIGHT SEMI", kRightSemi},
                                                                                    {"RIGHT ANTI", kRightAnti},
                                                                                    {"LEFT", kLeft},
                                                                                    {"RIGHT", kRight},
                                                                                    {"FULL", kFull},
                                                                                    {"INNER", kInner},
                                                                                    {"CROSS", kInner}});
    if (in_.Accept("STRAIGHT_JOIN")) return kInner;
    const auto* found = std::ranges::find_if(kKinds, [&](const auto& entry) { return in_.Accept(entry.first); });
    in_.Accept("OUTER");
    in_.Expect("JOIN");
    return found != kKinds.end() ? found->second : kInner;
  }

  void Unnest(TableReference& table) {
    const bool is_wrapped = in_.Accept("TABLE (");
    in_.Expect("UNNEST (");
    table.unnested = in_.List([&] { return ParseExpr(in_); });
    in_.Expect(")");
    if (is_wrapped) in_.Expect(")");
    table.has_ordinality = in_.Accept("WITH ORDINALITY");
    table.is_lateral = true;
  }

  TableReference Table() {
    const TokenCursor::Nesting nesting(in_);
    TableReference table{.position = in_.Peek().begin};
    table.is_lateral = in_.SeesAny({"LATERAL (", "LATERAL UNNEST ("}) && in_.Accept("LATERAL");
    if (in_.SeesAny({"UNNEST (", "TABLE ( UNNEST ("})) {
      Unnest(table);
    } else if (!in_.Sees("(")) {
      table.name = in_.ExpectName("a table");
    } else if (SeesSubquery(in_)) {
      table.subquery = ParseSubquery(in_);
    } else {
      in_.Take();
      table = List();
      in_.Expect(")");
      return table;
    }
    if (++tables_ > kMaxTablesInFrom)
      Fail(ErrorCode::kNotSupported, "A FROM clause has at most {} tables", kMaxTablesInFrom);
    table.alias = ParseAlias(in_).value_or("");
    if (table.name.empty() && in_.Sees("(")) table.column_aliases = ParseColumnNames(in_);
    return table;
  }

  TokenCursor& in_;
  int tables_ = 0;
};

}  // namespace

TableReference ParseFrom(TokenCursor& in) { return FromParser(in).List(); }

}  // namespace trawl::sql
