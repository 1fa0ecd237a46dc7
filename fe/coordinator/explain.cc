#include "fe/coordinator/explain.h"

#include <fmt/format.h>

#include <array>

#include "core/base/text.h"
#include "fe/coordinator/node_text.h"

namespace trawl::fe {
namespace {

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
    lines_.push_back(fmt::format("  {}: {}", node.id, DescribeNode(node)));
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

}  // namespace trawl::fe
