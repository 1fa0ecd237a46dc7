#pragma once

#include <memory>
#include <vector>

#include "core/exec/operator.h"
#include "core/exec/spill.h"
#include "core/expr/aggregate.h"
#include "core/expr/expr.h"

namespace trawl {

struct AggregateCall {
  AggregateKind kind;
  ExprPtr argument;

  bool counts_rows() const { return kind == AggregateKind::kCount && argument->is_literal() && !argument->is_null(); }
};

// The output is the keys and then the aggregates.
struct AggregateSpec {
  ExprList keys;
  std::vector<AggregateCall> calls;
  // A partial aggregate runs ahead of a shuffle, in bounded memory: it may emit a group more than once.
  bool is_partial = false;

  // The aggregate that combines results of this one.
  AggregateSpec Merging() const;
};

// Groups that do not fit in memory go to disk.
std::unique_ptr<Operator> MakeHashAggregate(const AggregateSpec& spec, const Spiller& spiller);

}  // namespace trawl
