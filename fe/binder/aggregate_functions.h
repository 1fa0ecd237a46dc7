#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/expr/aggregate.h"
#include "core/expr/function.h"

namespace trawl::fe {

// A call as a statement has it.
struct AggregateUse {
  struct OrderKey {
    ExprPtr value;
    bool descending = false;
    bool nulls_first = true;
  };

  std::string function;
  ExprList arguments;  // count(*) has none
  bool is_distinct = false;
  std::vector<OrderKey> order;
  std::string separator = ",";
};

// One of the aggregates that the engine has.
struct AggregatePart {
  AggregateKind kind;
  ExprPtr argument;
  ExprList distinct;  // as in logical::Aggregate::Call
  ExprPtr finish;     // if not null, it makes the value of the result, which is its column 0
};

// Has a grouping or a window compute the part, and gives its value.
using PartAdder = std::function<ExprPtr(const AggregatePart&)>;

struct AggregateFunction {
  Arity arity;
  std::function<ExprPtr(const AggregateUse&, const PartAdder&)> expand;
  bool takes_order = false;
};

const std::map<std::string, AggregateFunction, std::less<>>& AggregateFunctions();

// The value of the call, in terms of its parts.
ExprPtr ExpandAggregate(const AggregateUse& use, const PartAdder& add);

}  // namespace trawl::fe
