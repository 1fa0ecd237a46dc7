#include "fe/binder/windows.h"

#include <algorithm>
#include <tuple>

#include "core/base/error.h"
#include "fe/binder/context.h"

namespace trawl::fe {

size_t Windows::AddInput(const ExprPtr& expr) {
  RefuseIn(*expr, "another window function");
  RefuseIfTooMany(inputs_.size(), "inputs of window functions");
  return FindOrAppend(inputs_, expr);
}

ExprPtr Windows::AddCall(const WindowSpec& window, const WindowCall& call, ColumnDef result) {
  const auto parts = [](const SortKey& key) { return std::tuple(key.column, key.descending, key.nulls_first); };
  auto known = std::ranges::find_if(windows_, [&](const logical::Window& other) {
    return other.spec.partition_keys == window.partition_keys &&
           std::ranges::equal(other.spec.keys, window.keys, {}, parts, parts);
  });
  if (known == windows_.end()) {
    constexpr size_t kMaxWindows = 200;
    if (windows_.size() == kMaxWindows)
      Fail(ErrorCode::kNotSupported, "A SELECT has at most {} different windows", kMaxWindows);
    known = windows_.insert(known, logical::Window{WindowSpec{window.keys, window.partition_keys}});
  }
  std::vector<WindowCall>& calls = known->spec.calls;
  const size_t position = std::ranges::find(calls, call) - calls.begin();
  if (position == calls.size()) {
    calls.push_back(call);
    known->results.push_back(columns_.Add(std::move(result)));
  }
  return columns_.Reference(known->results[position]);
}

bool Windows::IsResult(logical::ColumnId id) const {
  return std::ranges::any_of(windows_,
                             [&](const logical::Window& window) { return std::ranges::count(window.results, id) > 0; });
}

void Windows::RefuseIn(const Expr& expr, std::string_view place) const {
  if (!windows_.empty() &&
      std::ranges::any_of(logical::ColumnsOf(expr), [&](logical::ColumnId id) { return IsResult(id); }))
    Fail(ErrorCode::kMisplacedAggregate, "A window function cannot stand in {}", place);
}

void Windows::AddTo(logical::NodePtr& root) {
  if (windows_.empty()) return;
  logical::Project project{{}, {inputs_}};
  const logical::ColumnSet below = root->output_set();
  for (const ExprPtr& input : inputs_)
    project.outputs.push_back(input->is_column() && below.contains(input->column) ? input->column
                                                                                  : columns_.AddFor(*input));
  for (logical::Window& window : windows_) {
    for (size_t* column : window.spec.Columns()) *column = project.outputs[*column];
  }
  for (const logical::ColumnId id : below) project.PassOn(id, columns_);
  root = logical::MakeNode(std::move(project), std::move(root));
  for (logical::Window& window : windows_) root = logical::MakeNode(std::move(window), std::move(root));
  windows_.clear();
  inputs_.clear();
}

}  // namespace trawl::fe
