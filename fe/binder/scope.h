#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fe/binder/logical_plan.h"
#include "fe/sql/ast.h"

namespace trawl::fe {

struct NamedColumn {
  std::string name;
  logical::ColumnId id;
};

// The columns that the FROM clause of one SELECT brings into view. A table's columns get an id, and a place in its
// scan, only when they are named, so that a wide table costs no more than a narrow one.
class Scope {
 public:
  explicit Scope(logical::Columns& columns) : columns_(columns) {}

  // `name` is what may qualify its columns. `scan` outlives the scope.
  void AddTable(sql::Name name, logical::Scan& scan);
  void AddSubquery(const std::string& alias, std::vector<NamedColumn> columns);

  // Fails if the name is ambiguous. A dotted name is a qualified column, or else an object's member.
  std::optional<NamedColumn> Find(const sql::Name& name);
  // The columns of `qualifier.*`, or of `*` if it is empty.
  std::vector<NamedColumn> Star(const sql::Name& qualifier);
  [[noreturn]] void FailUnknown(const sql::Name& name, std::string_view clause) const;

 private:
  struct Relation {
    sql::Name name;
    logical::Scan* scan = nullptr;                    // null for a subquery
    std::vector<NamedColumn> columns;                 // of a subquery
    std::map<std::string, logical::ColumnId> opened;  // of a table, by exact name
  };

  logical::ColumnId Open(Relation& table, const ColumnDef& column);
  std::vector<NamedColumn> FindIn(Relation& relation, const std::string& name);

  logical::Columns& columns_;
  std::vector<Relation> relations_;
};

}  // namespace trawl::fe
