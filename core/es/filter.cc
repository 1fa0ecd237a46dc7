#include "core/es/filter.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/es/field_query.h"
#include "core/es/search_predicate.h"
#include "core/expr/build.h"
#include "core/expr/monotone.h"

namespace trawl::es {
namespace {

// Servers allow 1,024 clauses and 20 levels of `bool`. The rest is left for alias filters and the readers.
constexpr size_t kMaxClauses = 700;
constexpr int kMaxDepth = 5;

// A query for the documents on which an expression has the wanted truth value, which is never NULL.
struct Clause {
  Json query = MatchAll();
  Pushdown pushdown = Pushdown::kResidual;
  size_t size = 0;
};

Clause Exact(Json query) { return {std::move(query), Pushdown::kExact, 1}; }

// A test of a column, or of a monotone function of it, against constants.
struct Test {
  ExprPtr operand;
  std::string_view operation;  // in, like, <, <=, > or >=
  std::vector<Value> values;
  bool has_null = false;
  bool is_inverted = false;
};

std::optional<Test> AsTest(const Expr& call) {
  static const std::map<std::string_view, std::string_view> kMirrored = {{"=", "="},   {"!=", "!="}, {"<", ">"},
                                                                         {"<=", ">="}, {">", "<"},   {">=", "<="}};
  if (call.kind != ExprKind::kCall || call.children.size() < 2) return std::nullopt;
  Test test{call.children[0], call.function};
  std::span constants = std::span(call.children).subspan(1);
  if (kMirrored.contains(test.operation) && test.operand->is_literal()) {
    test = {call.children[1], kMirrored.at(test.operation)};
    constants = std::span(call.children).first(1);
  }
  if (test.operation == "array_contains" && test.operand->is_column()) {
    test = {MakeColumn(test.operand->column, test.operand->type.element()), "in"};
  }
  test.is_inverted = test.operation == "!=";
  if (test.operation == "=" || test.operation == "!=") test.operation = "in";
  if (test.operation != "in" && test.operation != "like" && !kMirrored.contains(test.operation)) return std::nullopt;
  for (const ExprPtr& constant : constants) {
    if (!constant->is_literal()) return std::nullopt;
    test.has_null |= constant->is_null();
    if (!constant->is_null()) test.values.push_back(constant->value);
  }
  return test;
}

class Translator {
 public:
  Translator(const Scan& scan, const IndexScan& index)
      : scan_(scan), index_(index), zone_(TimeZone::Named(scan.time_zone)) {}

  Filter Run() {
    std::vector<Json> filters;
    std::vector<Json> scored;
    ExprList rechecks;
    size_t size = 0;
    for (const ExprPtr& given : scan_.conjuncts) {
      const ExprPtr conjunct = WithUniformValues(given);
      const bool is_search = ContainsSearchPredicate(*conjunct);
      Clause clause = scan_.pushes_filters || is_search ? Translate(*conjunct, true, 0) : Clause();
      if (size + clause.size > kMaxClauses && !IsSearchPredicate(*conjunct)) clause = {};
      size += clause.size;
      filter_.pushdown.push_back(clause.pushdown);
      filter_.weakest = std::max(filter_.weakest, clause.pushdown);
      (IsSearchPredicate(*conjunct) ? scored : filters).push_back(std::move(clause.query));
      if (clause.pushdown != Pushdown::kExact) rechecks.push_back(WithFlags(conjunct));
    }
    filter_.recheck = MakeAnd(rechecks);
    filter_.flag_count = flags_.size();
    if (!flags_.empty()) {  // named, and made to change neither the matches nor their scores
      flags_.push_back(MatchAll());
      filters.push_back(OnField("bool", "should", flags_));
    }
    filter_.query = Scoring(std::move(scored), WithinIndex(index_, AllOf(std::move(filters))));
    return std::move(filter_);
  }

 private:
  // _score is the sum over the search predicates that a document matches, however the rest of a conjunct is pushed.
  Json Scoring(std::vector<Json> required, Json filter) const {
    const bool wants_score = std::ranges::count(index_.fields, FieldKind::kScore, &Field::kind) > 0;
    if (!wants_score && required.empty()) return filter;
    Json query = OnField("bool", "filter", std::move(filter));
    if (!required.empty()) query["bool"]["must"] = std::move(required);
    for (const ExprPtr& conjunct : scan_.conjuncts) {
      if (wants_score && !IsSearchPredicate(*conjunct)) AddOptionalScores(*conjunct, query["bool"]);
    }
    return query;
  }

  void AddOptionalScores(const Expr& expr, Json& query) const {
    if (IsSearchPredicate(expr)) {
      query["should"].push_back(SearchQuery(expr, index_.fields));
      query["minimum_should_match"] = 0;
    }
    for (const ExprPtr& child : expr.children) AddOptionalScores(*child, query);
  }

  ExprPtr WithUniformValues(const ExprPtr& conjunct) const {
    return Rewrite(conjunct, [&](const ExprPtr& node) -> ExprPtr {
      if (IsSearchPredicate(*node)) return node;
      if (!node->is_column()) return nullptr;
      const Field& field = index_.fields[node->column];
      if (field.kind == FieldKind::kAbsent && scan_.columns[node->column].nullable) return MakeNull(node->type);
      return field.kind == FieldKind::kConstant && node->type.is_string() ? MakeString(field.constant) : node;
    });
  }

  ExprPtr WithFlags(const ExprPtr& conjunct) {
    return Rewrite(conjunct, [&](const ExprPtr& node) -> ExprPtr {
      if (!IsSearchPredicate(*node)) return nullptr;
      const size_t flag = flags_.size();
      flags_.push_back(
          {{"bool",
            {{"filter", SearchQuery(*node, index_.fields)}, {"_name", fmt::format("{}{}", kFlagPrefix, flag)}}}});
      return MakeColumn(scan_.columns.size() + flag, kBoolean);
    });
  }

  Clause Translate(const Expr& expr, bool wanted, int depth) {
    if (expr.is_literal()) return Exact(expr.value == Value::Integer(wanted ? 1 : 0) ? MatchAll() : MatchNone());
    if (expr.is_call("not")) return Translate(*expr.children[0], !wanted, depth);
    if (expr.kind == ExprKind::kAnd || expr.kind == ExprKind::kOr) return Connective(expr, wanted, depth);
    if (IsSearchPredicate(expr)) {
      Json query = SearchQuery(expr, index_.fields);
      return Exact(wanted ? std::move(query) : Not(std::move(query)));
    }
    if (const ExprPtr restated = Restated(expr, wanted)) return Translate(*restated, true, depth);
    if (expr.is_call("isnull")) return NullTest(*expr.children[0], wanted);
    if (expr.is_column()) return ValueTest({MakeColumn(expr.column, kBoolean), "in", {Value::Integer(1)}}, wanted);
    const std::optional<Test> test = AsTest(expr);
    return test ? ValueTest(*test, wanted != test->is_inverted) : Clause();
  }

  Clause Connective(const Expr& expr, bool wanted, int depth) {
    if (depth >= kMaxDepth) return {};
    const bool needs_all = (expr.kind == ExprKind::kAnd) == wanted;
    std::vector<Json> queries;
    Clause result{{}, Pushdown::kExact};
    for (const ExprPtr& operand : expr.children) {
      Clause part = Translate(*operand, wanted, depth + 1);
      result.size += part.size;
      if ((part.pushdown == Pushdown::kResidual && !needs_all) || result.size > kMaxClauses) return {};
      result.pushdown = std::max(result.pushdown, std::min(part.pushdown, Pushdown::kSuperset));
      queries.push_back(std::move(part.query));
    }
    if (result.size == 0) return {};
    result.query = needs_all ? AllOf(std::move(queries)) : AnyOf(std::move(queries));
    return result;
  }

  Clause OrSuspects(Clause clause, const Field& field) {
    if (std::optional<Json> suspects = Suspects(field)) {
      if (std::ranges::count(filter_.suspects, *suspects) == 0) filter_.suspects.push_back(*suspects);
      clause.query = AnyOf({std::move(clause.query), std::move(*suspects)});
      clause.pushdown = std::max(clause.pushdown, Pushdown::kExactButForSuspects);
      clause.size += 2;
    }
    return clause;
  }

  Clause NullTest(const Expr& operand, bool wanted) {
    if (!operand.is_column() || operand.type == kJson) return {};  // "" in a number is NULL, but not as JSON
    const Field& field = index_.fields[operand.column];
    if (field.indexed_as.empty() || field.is_approximate) return {};
    const std::optional<Json> has_value = HasValue(field);
    Json query = has_value.value_or(Exists(field.indexed_as));
    Clause clause = Exact(wanted ? Not(std::move(query)) : std::move(query));
    return has_value ? clause : OrSuspects(std::move(clause), field);
  }

  std::optional<FieldMatch> Match(const Test& test, const Field& field) const {
    const FieldQuery query(field, test.operand, zone_, index_.max_terms, scan_.server);
    if (test.operation == "in") return query.OneOf(test.values);
    if (test.operation == "like") return scan_.pushes_like ? query.Like(test.values[0].text()) : std::nullopt;
    const Bound bound{test.values[0], test.operation.ends_with('=')};
    return test.operation[0] == '>' ? query.Between(bound, std::nullopt) : query.Between(std::nullopt, bound);
  }

  Clause ValueTest(const Test& test, bool wanted) {
    if (test.values.empty() || (test.has_null && !wanted)) return Exact(MatchNone());
    const Expr* column = MonotoneColumn(*test.operand);
    if (column == nullptr) return {};
    const Field& field = index_.fields[column->column];
    const bool is_id_list = field.kind == FieldKind::kId && test.operation == "in" && column->type.is_string();
    const bool can_narrow = field.is_approximate && wanted && test.operation == "in";
    if (!is_id_list && !((field.is_searchable || can_narrow) && field.ComparesLike(column->type))) return {};
    std::optional<FieldMatch> match = Match(test, field);
    if (!match || (match->is_wider && !wanted)) return {};
    const bool is_wider = match->is_wider || field.is_approximate;
    Clause clause{std::move(match->query), is_wider ? Pushdown::kSuperset : Pushdown::kExact, match->clauses + 2};
    const auto among = [&](Json having) {
      return wanted ? clause.query : AllOf({std::move(having), Not(clause.query)});
    };

    // A string that is too long for the index equals no short one, so only the mapping's age could matter.
    const bool ignores_long_values = test.operation == "in" && field.indexed_length >= 0 &&
                                     std::ranges::all_of(test.values, [&](const Value& value) {
                                       return std::cmp_less_equal(CountUtf16Units(value.text()), field.indexed_length);
                                     });
    // A document with another value in the index is no suspect, and nothing shows that it has a long one too.
    const bool may_have_others = scan_.columns[column->column].type.is_array() || field.has_added_values;
    if (may_have_others && field.indexed_length >= 0 && !ignores_long_values) return {};
    const std::optional<Json> has_value = is_id_list ? MatchAll() : HasValue(field);
    if (is_id_list || (ignores_long_values && (wanted ? field.is_complete : has_value.has_value()))) {
      clause.query = among(has_value.value_or(Json()));
      return clause;
    }
    clause.query = among(Exists(field.indexed_as));
    return OrSuspects(std::move(clause), field);
  }

  const Scan& scan_;
  const IndexScan& index_;
  const TimeZone zone_;
  Filter filter_;
  std::vector<Json> flags_;
};

}  // namespace

Filter TranslateFilter(const Scan& scan, const IndexScan& index) { return Translator(scan, index).Run(); }

Json WithinIndex(const IndexScan& index, Json query) {
  return AllOf({std::move(query), index.alias_filter.empty() ? MatchAll() : Json::parse(index.alias_filter),
                index.target == index.name ? MatchAll() : OnField("term", "_index", index.name)});
}

}  // namespace trawl::es
