#pragma once

#include <vector>

#include "fe/binder/logical_plan.h"

namespace trawl::fe {

// Collects the window calls of one SELECT as its clauses are bound.
class Windows {
 public:
  explicit Windows(logical::Columns& columns) : columns_(columns) {}

  // Sort keys and calls name what they read by a number from here.
  size_t AddInput(const ExprPtr& expr);

  // Returns the call's value. The calls of `window` are not looked at.
  ExprPtr AddCall(const WindowSpec& window, const WindowCall& call, ColumnDef result);

  bool IsResult(logical::ColumnId id) const;
  // Fails if `expr` needs a window call's value.
  void RefuseIn(const Expr& expr, std::string_view place) const;

  ExprList& inputs() { return inputs_; }

  // Computes the calls above `root`, and forgets them.
  void AddTo(logical::NodePtr& root);

 private:
  logical::Columns& columns_;
  ExprList inputs_;
  std::vector<logical::Window> windows_;  // one for each order
};

}  // namespace trawl::fe
