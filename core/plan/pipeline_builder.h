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
  // Makes the operator of a Write, which only a backend can.
  using WriterMaker = std::function<std::unique_ptr<Operator>(const Write& write, const Node& input, int driver)>;

  PipelineBuilder(std::shared_ptr<QueryState> query, SourceMaker make_source, WriterMaker make_writer = nullptr)
      : query_(std::move(query)), make_source_(std::move(make_source)), make_writer_(std::move(make_writer)) {}

  // Drivers are built in order, from 0.
  Pipeline Build(const Node& root, int driver);

 private:
  std::unique_ptr<Source> SourceOf(const Node& node, int driver);
  std::unique_ptr<Operator> Join(const JoinSpec& join, const Node& node, int driver);

  const std::shared_ptr<QueryState> query_;
  const SourceMaker make_source_;
  const WriterMaker make_writer_;
  std::map<int, std::shared_ptr<JoinTable>> join_tables_;  // the latest of each node
};

}  // namespace trawl::plan
