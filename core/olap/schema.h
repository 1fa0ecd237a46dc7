#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/column/type.h"
#include "core/column/value.h"

namespace trawl::olap {

// The numbers of these three are stored.
enum class KeyModel : uint8_t { kDuplicate = 0, kAggregate = 1, kUnique = 2, kPrimary = 3 };
// How a column's values combine when two rows have one key.
enum class Merge : uint8_t { kReplace = 0, kReplaceIfNotNull = 1, kSum = 2, kMin = 3, kMax = 4 };
enum class Compression : uint8_t { kNone = 0, kLz4 = 1, kZstd = 2 };

// As SQL writes them, by number.
inline constexpr std::array<std::string_view, 4> kKeyModelNames = {"DUPLICATE", "AGGREGATE", "UNIQUE", "PRIMARY"};
inline constexpr std::array<std::string_view, 5> kMergeNames = {"REPLACE", "REPLACE_IF_NOT_NULL", "SUM", "MIN", "MAX"};

// Stored data names a column by an id that is never used again, so adding or dropping one rewrites nothing.
using ColumnId = int32_t;

struct TableColumn {
  ColumnId id = 0;
  ColumnDef def;
  Merge merge = Merge::kReplace;
  Value default_value;
  bool defaults_to_now = false;
  Value absent_value;  // in the rows that are older than the column
};

struct IndexDef {
  int64_t id = 0;
  std::string name;
  std::vector<ColumnId> columns;
  std::vector<ColumnId> included;
  std::string comment;

  std::vector<ColumnId> held_columns() const;
};

// What a replica must know of its table.
struct Schema {
  int64_t version = 0;
  KeyModel model = KeyModel::kDuplicate;
  std::vector<TableColumn> columns;
  std::vector<ColumnId> key;  // the rows are sorted by it; it may be empty in a DUPLICATE table
  std::vector<IndexDef> indexes;
  Compression compression = Compression::kLz4;
  ColumnId next_column_id = 1;

  bool has_unique_key() const { return model != KeyModel::kDuplicate; }

  bool IsKey(ColumnId id) const;
  bool KeyComesFirst() const;

  size_t PositionOf(ColumnId id) const;
  const TableColumn& Column(ColumnId id) const { return columns.at(PositionOf(id)); }

  std::vector<ColumnDef> definitions() const;
  std::vector<Type> TypesOf(const std::vector<ColumnId>& ids) const;

  // Names match without regard to case. `Find` gives null where `Named` fails.
  const TableColumn* Find(std::string_view name) const;
  const TableColumn& Named(std::string_view name) const;
  const IndexDef* FindIndex(std::string_view name) const;

  // A stored.Schema.
  std::string Encode() const;
  static Schema Decode(const std::string& bytes);
};

}  // namespace trawl::olap
