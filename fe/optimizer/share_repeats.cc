#include <algorithm>
#include <map>

#include "core/expr/build.h"
#include "fe/optimizer/rules.h"

namespace trawl::fe {
namespace {

using logical::NodePtr;

class Sharer {
 public:
  // Ids are given anew as nodes are left, so what a shared node needs has a lower one than its own.
  void Merge(NodePtr& node) {
    if (auto* reuse = node->As<logical::Reuse>()) reuse->id = Use(reuse->id);
    auto* shared = node->As<logical::Shared>();
    if (shared != nullptr && shared->is_named && latest_.contains(shared->id)) {
      node = logical::MakeNode(logical::Reuse{Use(shared->id), node->outputs(), latest_.at(shared->id)->outputs()});
      return;
    }
    for (NodePtr& input : node->inputs) Merge(input);
    if (shared == nullptr) return;
    latest_[std::exchange(shared->id, is_reused_.size())] = node.get();
    is_reused_.push_back(false);
  }

  void DropIfLone(NodePtr& node) const {
    if (const auto* shared = node->As<logical::Shared>(); shared != nullptr && !is_reused_[shared->id])
      node = std::move(node->inputs[0]);
  }

 private:
  size_t Use(size_t old_id) {
    const size_t id = latest_.at(old_id)->As<logical::Shared>()->id;
    is_reused_[id] = true;
    return id;
  }

  std::map<size_t, logical::Node*> latest_;  // by the binder's id, which the copies of a subquery have in common
  std::vector<bool> is_reused_;
};

}  // namespace

void ShareRepeats(logical::Plan& plan) {
  Sharer sharer;
  sharer.Merge(plan.root);
  VisitUpwards(plan.root, [&](NodePtr& node) { sharer.DropIfLone(node); });
}

}  // namespace trawl::fe
