#include "fe/coordinator/node_text.h"

#include <array>

#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "fe/coordinator/explain_scan.h"

namespace trawl::fe {
namespace {

bool ReadsTable(const plan::Node& node) {
  return node.inputs.empty() ? std::holds_alternative<plan::OlapScan>(node.step) : ReadsTable(node.inputs[0]);
}

std::string DescribeCounters(const Counters& counters) {
  const auto rows = counters.find(kRowsCounter);
  std::string text = fmt::format("rows={}", rows != counters.end() ? rows->second : 0);
  for (const auto& [name, value] : counters) {
    if (name == kNanosCounter || name == kWaitNanosCounter) {
      text += fmt::format(" {}={:.2f}ms", name, static_cast<double>(value) / 1e6);
      continue;
    }
    if (name == kRowsCounter || name.starts_with('$')) continue;
    // A name with a value of its own, such as path=packed, counts splits.
    text +=
        name.find('=') == std::string::npos ? fmt::format(" {}={}", name, value) : fmt::format(" {} x{}", name, value);
  }
  return text;
}

}  // namespace

std::string DescribeNode(const plan::Node& node) {
  std::vector<std::string> names = node.inputs.empty() ? node.names : std::vector<std::string>();
  for (const plan::Node& input : node.inputs) names.insert(names.end(), input.names.begin(), input.names.end());
  const auto sql = [&](const ExprPtr& expr) { return ToShortSql(*expr, [&](size_t column) { return names[column]; }); };
  const auto list = [&](const ExprList& exprs) { return JoinWith(exprs, ", ", sql); };
  const auto order = [&](const std::vector<SortKey>& keys) {
    return JoinWith(keys, ", ", [&](const SortKey& key) {
      const char* nulls = key.nulls_first != key.descending ? "" : key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
      return fmt::format("{}{}{}", names[key.column], key.descending ? " DESC" : "", nulls);
    });
  };
  return Match(
      node.step,  //
      [&](const plan::EsScan& step) { return fmt::format("ES SCAN {}: {}", step.scan->table, fmt::join(names, ", ")); },
      [&](const plan::OlapScan& step) {
        return fmt::format("OLAP SCAN {}: {}", step.scan->table, fmt::join(names, ", "));
      },
      [&](const load::TextScan&) { return fmt::format("TEXT SCAN: {}", fmt::join(names, ", ")); },
      [&](const plan::Write& step) { return "WRITE " + step.write->table; },
      [&](const plan::Values& step) { return fmt::format("VALUES: {} rows", step.rows.rows); },
      [&](const plan::Exchange& step) {
        return step.order.empty()
                   ? fmt::format("EXCHANGE from fragment {}", step.fragment)
                   : fmt::format("MERGING EXCHANGE from fragment {}: {}", step.fragment, order(step.order));
      },
      [&](const plan::Filter& step) { return "FILTER: " + sql(step.predicate); },
      [&](const plan::Project& step) { return "PROJECT: " + JoinWith(step.projections, " | ", list); },
      [&](const plan::Union&) { return std::string("UNION ALL"); },
      [&](const JoinSpec& step) {
        constexpr std::array kKinds = {"INNER", "LEFT", "RIGHT", "FULL",       "SINGLE",
                                       "SEMI",  "ANTI", "MARK",  "RIGHT SEMI", "RIGHT ANTI"};
        std::vector<std::string> tests;
        tests.reserve(step.keys + 1);
        for (size_t i = 0; i < step.keys; ++i)
          tests.push_back(
              fmt::format("{} {} {}", names[i], i < step.null_safe_keys ? "<=>" : "=", node.inputs[1].names[i]));
        if (step.condition) tests.push_back(sql(*step.condition));
        return fmt::format("{}{} JOIN: {}", ReadsTable(node.inputs[1]) ? "COLOCATED " : "",
                           kKinds.at(static_cast<size_t>(step.kind)), fmt::join(tests, ", "));
      },
      [&](const AggregateSpec& step) {
        const auto call = [&](const AggregateCall& one) {
          return fmt::format(" {}({})", AggregateName(one.kind), one.counts_rows() ? "*" : sql(one.argument));
        };
        return fmt::format("AGGREGATE ({}):{}{}{}", step.is_partial ? "partial" : "final",
                           JoinWith(step.calls, ",", call), step.keys.empty() ? "" : " GROUP BY ", list(step.keys));
      },
      [&](const WindowSpec& step) {
        return fmt::format("WINDOW: {}", fmt::join(std::span(node.names).last(step.calls.size()), ", "));
      },
      [&](const UnnestSpec& step) {
        return fmt::format("{}UNNEST: {}", step.keeps_empty ? "LEFT " : "", list(step.arrays));
      },
      [&](const es::MemberRead& step) {
        return "MEMBERS: " + JoinWith(step.members.columns, ", ", [](const ColumnDef& column) { return column.name; });
      },
      [&](const plan::Sort& step) {
        return step.limit == kNoLimit ? "SORT: " + order(step.keys)
                                      : fmt::format("TOP-N {}: {}", step.limit, order(step.keys));
      },
      [&](const plan::Limit& step) {
        return step.offset == 0 ? fmt::format("LIMIT {}", step.count)
                                : fmt::format("LIMIT {} OFFSET {}", step.count, step.offset);
      });
}

std::vector<std::string> NotesOn(const plan::Node& node, const Instances& instances) {
  if (std::holds_alternative<plan::EsScan>(node.step)) return ExplainEsScan(node, instances);
  const auto* olap = std::get_if<plan::OlapScan>(&node.step);
  return olap != nullptr ? olap->scan->notes : std::vector<std::string>();
}

std::vector<std::string> CounterLines(int node, const Profiles& profiles) {
  std::vector<std::string> lines;
  for (const auto& [process, profile] : profiles) {
    if (!profile.contains(node)) continue;
    lines.push_back(fmt::format("{}: {}", process == 0 ? "frontend" : fmt::format("backend {}", process),
                                DescribeCounters(profile.at(node))));
  }
  return lines;
}

}  // namespace trawl::fe
