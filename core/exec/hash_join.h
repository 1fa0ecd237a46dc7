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
  kSingle,  // as kLeft, but a second match is an error
  kSemi,    // the left rows that have a match
  kAnti,    // those that have none
  kMark,    // all of them, and whether each has one
};

inline bool GivesRightColumns(JoinKind kind) { return kind <= JoinKind::kSingle; }
inline bool KeepsUnmatchedRight(JoinKind kind) { return kind == JoinKind::kRight || kind == JoinKind::kFull; }

// Both inputs begin with their keys. Positions count the left's columns, and then the right's or the mark.
struct JoinSpec {
  JoinKind kind = JoinKind::kInner;
  size_t keys = 0;
  size_t null_safe_keys = 0;  // the first ones, in which NULL equals NULL
  std::optional<ExprPtr> condition;
  std::vector<size_t> outputs;
  bool is_broadcast = false;  // a backend's drivers share one table; never where that keeps unmatched rows
};

std::unique_ptr<Operator> MakeHashJoin(const JoinSpec& spec, std::vector<Type> left_types,
                                       std::shared_ptr<JoinTable> right);

}  // namespace trawl
