#include "fe/coordinator/partitioning.h"

#include <algorithm>

namespace trawl::fe {
namespace {

// The column that has the same hash as `expr`, if there is one.
std::optional<logical::ColumnId> HashedColumn(const Expr& expr) {
  const Expr* column = logical::ColumnUnderWidening(expr);
  const bool is_alike =
      column != nullptr && column->type.physical() == expr.type.physical() && column->type.scale == expr.type.scale;
  return is_alike ? std::optional(column->column) : std::nullopt;
}

bool Holds(const Expr& expr, const logical::ColumnSet& key) {
  const std::optional<logical::ColumnId> column = HashedColumn(expr);
  return column && key.contains(*column);
}

}  // namespace

std::optional<std::vector<size_t>> Partitioning::Among(const ExprList& exprs) const {
  std::vector<size_t> positions;
  for (const logical::ColumnSet& key : keys) {
    const auto found = std::ranges::find_if(exprs, [&](const ExprPtr& expr) { return Holds(*expr, key); });
    if (found == exprs.end()) return std::nullopt;
    positions.push_back(found - exprs.begin());
  }
  return keys.empty() ? std::nullopt : std::optional(positions);
}

Partitioning Partitioning::Through(std::span<const logical::ColumnId> outputs, const ExprList& definitions) const {
  Partitioning above = *this;
  for (size_t key = 0; key < keys.size(); ++key) {
    above.keys[key].clear();
    for (size_t i = 0; i < definitions.size(); ++i) {
      if (Holds(*definitions[i], keys[key])) above.keys[key].insert(outputs[i]);
    }
  }
  return above;
}

void Partitioning::Equate(const Expr& a, const Expr& b) {
  const std::optional<logical::ColumnId> column = HashedColumn(b);
  for (logical::ColumnSet& key : keys) {
    if (column && Holds(a, key)) key.insert(*column);
  }
}

bool Partitioning::IsAlignedWith(const Partitioning& other) const {
  return std::ranges::equal(bucket_backends, other.bucket_backends,
                            [](int64_t a, int64_t b) { return a == b || a == 0 || b == 0; });
}

}  // namespace trawl::fe
