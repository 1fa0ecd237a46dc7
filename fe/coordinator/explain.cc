#include "fe/coordinator/explain.h"

#include <array>

#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "fe/coordinator/explain_scan.h"

namespace trawl::fe {
namespace {

using Instances = std::vector<PlacedFragment::Instance>;

bool ReadsTable(const plan::Node& node) {
  return node.inputs.empty() ? std::holds_alternative<plan::OlapScan>(node.step) : ReadsTable(node.inputs[0]);
}

std::string Describe(const plan::Node& node) {
  std::vector<std::string> names = node.inputs.empty() ? node.names : std::vector<std::string>();
  for (const plan::Node& input : node.inputs) names.insert(names.end(), input.names.begin(), input.names.end());
  const auto sql = [&](const ExprPtr& expr) {
    return Abbreviate(ToSql(*expr, [&](size_t column) { return names[column]; }), 500);
  };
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
        for (size_t i = 0; i < step.keys; ++i)
          tests.push_back(
              fmt::format("{} {} {}", names[i], i < step.null_safe_keys ? "<=>" : "=", node.inputs[1].names[i]));
        if (step.condition) tests.push_back(sql(*step.condition));
        return fmt::format("{}{} JOIN: {}", ReadsTable(node.inputs[1]) ? "COLOCATED " : "",
                           kKinds.at(static_cast<size_t>(step.kind)), fmt::join(tests, ", "));
      },
      [&](const AggregateSpec& step) {
        const auto call = [&](const AggregateCall& one) {
          const bool counts_rows =
              one.kind == AggregateKind::kCount && one.argument->is_literal() && !one.argument->is_null();
          return fmt::format(" {}({})", AggregateName(one.kind), counts_rows ? "*" : sql(one.argument));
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

// By node, over all processes.
Profile Totals(const Profiles& profiles) {
  Profile totals;
  for (const auto& [process, profile] : profiles) {
    for (const auto& [node, counters] : profile) {
      for (const auto& [name, value] : counters) totals[node][name] += value;
    }
  }
  return totals;
}

int64_t ValueOf(const Counters& counters, std::string_view name) {
  const auto found = counters.find(name);
  return found != counters.end() ? found->second : 0;
}

class TreeMaker {
 public:
  TreeMaker(const DistributedPlan& plan, const Profiles& profiles) : profiles_(profiles), totals_(Totals(profiles)) {
    for (const PlacedFragment& placed : plan.remote) unlisted_[placed.fragment.id] = &placed;
    Add(plan.root, std::nullopt, nullptr);
  }

  std::vector<ProfileStep> Finish() && { return std::move(steps_); }

 private:
  void Add(const plan::Node& node, std::optional<int> parent, const PlacedFragment* placed) {
    constexpr size_t kMaxDetailBytes = 4000;
    const Counters& total = totals_[node.id];
    const auto joined = [](const std::vector<std::string>& lines) {
      return Abbreviate(JoinWith(lines, "\n", std::identity()), kMaxDetailBytes);
    };
    steps_.push_back(
        {node.id, parent, placed != nullptr ? placed->fragment.id : 0, Abbreviate(Describe(node), kMaxDetailBytes),
         placed != nullptr ? joined(NotesOn(node, placed->instances)) : "", ValueOf(total, kRowsCounter),
         ValueOf(total, kNanosCounter), ValueOf(total, kWaitNanosCounter), joined(CounterLines(node.id, profiles_))});
    for (const plan::Node& input : node.inputs) Add(input, node.id, placed);
    const auto* exchange = std::get_if<plan::Exchange>(&node.step);
    // A fragment that has several consumers goes under the first.
    if (const PlacedFragment* producer =
            exchange != nullptr ? std::exchange(unlisted_[exchange->fragment], nullptr) : nullptr)
      Add(producer->fragment.root, node.id, producer);
  }

  const Profiles& profiles_;
  Profile totals_;
  std::map<int, const PlacedFragment*> unlisted_;
  std::vector<ProfileStep> steps_;
};

class Explainer {
 public:
  explicit Explainer(const Profiles& profiles) : profiles_(profiles) {}

  void AddFragment(std::string heading, const plan::Node& root, const Instances& instances) {
    lines_.push_back(std::move(heading));
    AddNode(root, instances);
  }

  std::vector<std::string> Finish() && { return std::move(lines_); }

 private:
  // A node's first input follows it, and its others come before that, indented.
  void AddNode(const plan::Node& node, const Instances& instances) {
    lines_.push_back(fmt::format("  {}: {}", node.id, Describe(node)));
    for (const std::vector<std::string>& lines : {NotesOn(node, instances), CounterLines(node.id, profiles_)}) {
      for (const std::string& line : lines) lines_.push_back("       " + line);
    }
    const size_t first_of_others = lines_.size();
    for (size_t i = 1; i < node.inputs.size(); ++i) AddNode(node.inputs[i], instances);
    for (size_t i = first_of_others; i < lines_.size(); ++i) lines_[i].insert(0, "  |");
    if (!node.inputs.empty()) AddNode(node.inputs[0], instances);
  }

  const Profiles& profiles_;
  std::vector<std::string> lines_;
};

}  // namespace

std::vector<std::string> Explain(const DistributedPlan& plan, const Profiles& profiles) {
  Explainer explainer(profiles);
  explainer.AddFragment("FRAGMENT 0 on the frontend, to the client", plan.root, {});
  for (auto placed = plan.remote.rbegin(); placed != plan.remote.rend(); ++placed) {
    const plan::Fragment& fragment = placed->fragment;
    const std::string backends =
        JoinWith(placed->instances, ", ", [](const auto& instance) { return std::to_string(instance.backend.id); });
    constexpr std::array kOutputs = {"GATHER", "GATHER", "BROADCAST", "HASH SHUFFLE by ", "SHARED"};
    const std::string output = fmt::format(
        "{}{}",
        fragment.stream_of_bucket.empty() ? kOutputs.at(static_cast<size_t>(fragment.output)) : "BUCKET SHUFFLE by ",
        fmt::join(std::span(fragment.root.names).first(fragment.shuffle_keys), ", "));
    explainer.AddFragment(fmt::format("FRAGMENT {} on backends {}, {}", fragment.id, backends, output), fragment.root,
                          placed->instances);
  }
  return std::move(explainer).Finish();
}

std::vector<ProfileStep> ProfileSteps(const DistributedPlan& plan, const Profiles& profiles) {
  return TreeMaker(plan, profiles).Finish();
}

std::optional<double> ProgressOf(const Profiles& profiles) {
  double shares = 0;
  int scans = 0;
  for (const auto& [node, total] : Totals(profiles)) {
    const int64_t work = ValueOf(total, kWorkCounter);
    if (work == 0) continue;
    shares += static_cast<double>(ValueOf(total, kDoneCounter)) / static_cast<double>(work);
    ++scans;
  }
  return scans > 0 ? std::optional(shares / scans) : std::nullopt;
}

}  // namespace trawl::fe
