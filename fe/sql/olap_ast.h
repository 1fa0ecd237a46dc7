#pragma once

#include <optional>
#include <variant>

#include "core/load/text_format.h"
#include "core/olap/schema.h"
#include "fe/sql/command_ast.h"

namespace trawl::sql {

// The statements that define and write OLAP tables.

using Names = std::vector<std::string>;

struct ColumnSpec {
  ColumnDef def;
  std::optional<olap::Merge> merge;
  std::optional<Expr> default_value;
  bool is_key = false;
};

struct IndexSpec {
  std::string name;  // may be empty
  bool if_not_exists = false;
  Names columns;
  Names included;
  std::string comment;
};

// One partition, or a series of them.
struct PartitionSpec {
  std::string name;
  bool if_not_exists = false;
  std::vector<Expr> lower;  // empty for VALUES LESS THAN
  std::vector<Expr> upper;  // empty for MAXVALUE
  uint64_t step = 0;        // of a series
  std::string unit;         // of the step; empty for plain numbers
};

struct CreateOlapTable {
  Name name;
  bool if_not_exists = false;
  std::vector<ColumnSpec> columns;  // under AS SELECT, these may have no type, or be missing
  std::vector<IndexSpec> indexes;
  std::optional<olap::KeyModel> model;
  Names key;
  bool is_key_a_constraint = false;  // written among the columns, as in MySQL
  std::string comment;
  Names partition_columns;
  std::vector<PartitionSpec> partitions;
  Names bucket_columns;
  bool is_random = false;
  std::optional<size_t> buckets;
  Names order_by;
  Properties properties;
  std::optional<Select> select;
  Name like;  // empty unless it is CREATE TABLE LIKE
};

struct AddColumn {
  ColumnSpec column;
  bool is_first = false;
  std::string after;
};

struct DropColumn {
  bool if_exists;
  std::string name;
};

struct DropIndex {
  bool if_exists;
  std::string name;
};

struct AddPartitions {
  PartitionSpec partitions;
  std::optional<size_t> buckets;
};

struct DropPartition {
  bool if_exists;
  std::string name;
};

using TableChange = std::variant<AddColumn, DropColumn, IndexSpec, DropIndex, AddPartitions, DropPartition>;

struct AlterTable {
  Name name;
  std::vector<TableChange> changes;
};

struct RenameTables {
  struct Rename {
    Name from;
    Name to;
  };
  std::vector<Rename> renames;
};

// Also TRUNCATE, which overwrites with neither rows nor a SELECT.
struct Insert {
  Name table;
  bool overwrites = false;
  Names partitions;  // empty for all
  std::string label;
  Names columns;                                       // empty for all
  std::vector<std::vector<std::optional<Expr>>> rows;  // nothing for DEFAULT
  std::optional<Select> select;
};

struct ColumnAssignment {
  std::string column;
  std::optional<Expr> value;  // nothing for DEFAULT
};

// UPDATE, or DELETE if it has no assignments.
struct Modify {
  Select rows;  // it has no items
  Names partitions;
  std::vector<ColumnAssignment> assignments;
};

// LOAD DATA, or a Stream Load.
struct Load {
  std::optional<std::string> file;  // as LOAD DATA names it
  Name table;
  Names partitions;
  std::string label;
  std::optional<double> max_filter_ratio;

  load::Syntax syntax = load::Syntax::kCsv;
  std::string separator = "\t";
  std::string terminator = "\n";
  std::optional<std::string> quote;  // these three are set only if the user has said
  std::optional<std::string> escape;
  std::optional<uint64_t> skipped_lines;
  bool trims_spaces = false;

  Names fields;  // empty for the table's columns. LOAD DATA's variables keep their @
  std::vector<ColumnAssignment> assignments;
  std::optional<Expr> where;
};

}  // namespace trawl::sql
