#include <algorithm>
#include <map>

#include "core/expr/build.h"
#include "fe/optimizer/rules.h"

namespace trawl::fe {

void FilterShared(logical::Plan& plan) {
  std::map<size_t, ExprList> tests;  // of each use
  std::vector<logical::Node*> named;
  VisitUpwards(plan.root, [&](logical::NodePtr& node) {
    const auto* filter = node->As<logical::Filter>();
    const auto test = [&] { return MakeAnd(filter != nullptr ? filter->conjuncts : ExprList()); };
    for (const logical::NodePtr& input : node->inputs) {
      if (const auto* reuse = input->As<logical::Reuse>()) {
        tests[reuse->id].push_back(logical::Rename(test(), reuse->outputs, reuse->sources));
      } else if (const auto* shared = input->As<logical::Shared>(); shared != nullptr && shared->is_named) {
        tests[shared->id].push_back(test());
        named.push_back(input.get());
      }
    }
  });
  for (logical::Node* node : named) {
    const ExprPtr any = MakeOr(tests.at(node->As<logical::Shared>()->id));
    if (!any->is_literal())
      node->inputs[0] = logical::MakeNode(logical::Filter{SplitConjuncts(any)}, std::move(node->inputs[0]));
  }
}

}  // namespace trawl::fe
