#pragma once

#include <map>

#include "fe/binder/logical_plan.h"

namespace trawl::fe {

// The columns that some conditions make equal to each other.
class EqualColumns {
 public:
  // Returns false if it is an equality of columns that follows from those before it.
  bool Add(const Expr& condition) {
    if (!condition.is_call("=") || !condition.children[0]->is_column() || !condition.children[1]->is_column())
      return true;
    const logical::ColumnId a = Leader(condition.children[0]->column);
    const logical::ColumnId b = Leader(condition.children[1]->column);
    leaders_[a] = b;
    return a != b;
  }

  std::vector<std::vector<logical::ColumnId>> Classes() {
    std::map<logical::ColumnId, std::vector<logical::ColumnId>> by_leader;
    for (const auto& [id, leader] : leaders_) by_leader[Leader(id)].push_back(id);
    std::vector<std::vector<logical::ColumnId>> classes;
    classes.reserve(by_leader.size());
    for (auto& [leader, members] : by_leader) classes.push_back(std::move(members));
    return classes;
  }

 private:
  logical::ColumnId Leader(logical::ColumnId id) {
    while (leaders_.try_emplace(id, id).first->second != id) id = leaders_[id];
    return id;
  }

  std::map<logical::ColumnId, logical::ColumnId> leaders_;
};

}  // namespace trawl::fe
