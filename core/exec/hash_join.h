#pragma once

#include <optional>

#include "core/exec/join_table.h"
#include "core/expr/expr.h"

namespace trawl {

// The left side is the one that probes.
enum class JoinKind : uint8_t {
  kInner,
  kLeft,
  kRight,
  kFull,
  kSingle,     // as kLeft, but a second match is an error
  kSemi,       // the left rows that have a match
  kAnti,       // those that have none
  kMark,       // all of them, and whether each has one
  kRightSemi,  // these two give right rows, for where those are the fewer
  kRightAnti,
};

inline bool GivesRightColumns(JoinKind kind) { return kind <= JoinKind::kSingle; }
// Those whose right rows must each be in only one table.
inline bool MarksRightRows(JoinKind kind) {
  return kind == JoinKind::kRight || kind == JoinKind::kFull || kind >= JoinKind::kRightSemi;
}
inline bool KeepsUnmatchedRight(JoinKind kind) { return kind == JoinKind::kRight || kind == JoinKind::kFull; }

// Both inputs begin with their keys. Positions count the left's columns, and then the right's or the mark.
struct JoinSpec {
  JoinKind kind = JoinKind::kInner;
  size_t keys = 0;
  size_t null_safe_keys = 0;  // the first ones, in which NULL equals NULL
  std::optional<ExprPtr> condition;
  std::vector<size_t> outputs;
  bool shares_table = false;  // among a backend's drivers
};

// `right` is whole and in memory. If the join marks rows, it has been added as a prober.
std::unique_ptr<Operator> MakeHashJoin(const JoinSpec& spec, std::vector<Type> left_types,
                                       std::shared_ptr<JoinTable> right);

}  // namespace trawl
