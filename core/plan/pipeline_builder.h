#pragma once

#include <functional>
#include <map>

#include "core/exec/driver.h"
#include "core/plan/fragment.h"

namespace trawl::plan {

// Makes the operators of a fragment's drivers in one process.
class PipelineBuilder {
 public:
  // Makes the source for a scan or an exchange, which each daemon does in its own way.
  using SourceMaker = std::function<std::unique_ptr<Source>(const Node& leaf, int driver)>;
  // Makes the operators that only a backend has.
  using OperatorMaker = std::function<std::unique_ptr<Operator>(const Node& node, int driver)>;

  PipelineBuilder(std::shared_ptr<QueryState> query, SourceMaker make_source, OperatorMaker make_operator = nullptr)
      : query_(std::move(query)), make_source_(std::move(make_source)), make_operator_(std::move(make_operator)) {}

  // Drivers are built in order, from 0, and all before any runs.
  Pipeline Build(const Node& root, int driver);

 private:
  std::unique_ptr<Source> SourceOf(const Node& node, int driver);
  std::unique_ptr<Operator> Join(const JoinSpec& join, const Node& node, int driver);

  const std::shared_ptr<QueryState> query_;
  const SourceMaker make_source_;
  const OperatorMaker make_operator_;
  std::map<int, std::shared_ptr<JoinTable>> join_tables_;  // the latest of each node
};

}  // namespace trawl::plan
