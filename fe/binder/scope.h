#pragma once

#include <map>
#include <optional>
#include <set>

#include "fe/binder/logical_plan.h"
#include "fe/sql/ast.h"

namespace trawl::fe {

struct NamedColumn {
  std::string name;
  ExprPtr value;  // a column, unless it is that of a FULL JOIN's USING
};

// The columns that a FROM clause, or a part of one, brings into view. A table's columns get an id, and a place in its
// scan, only when they are named, so that a wide table costs no more than a narrow one.
class Scope {
 public:
  explicit Scope(logical::Columns& columns) : columns_(&columns) {}

  // `name` is what may qualify its columns. `scan` outlives the scope.
  void AddTable(sql::Name name, logical::Scan& scan);
  // `hidden` columns are no part of `*`.
  void AddSubquery(sql::Name name, std::vector<NamedColumn> columns, std::vector<NamedColumn> hidden = {});

  // Fails if two tables have one name.
  void Append(Scope other);

  // These count tables.
  size_t size() const { return relations_.size(); }
  void Drop(size_t begin, size_t end);

  // Puts the columns of USING first, in place of those that they stand for.
  void Merge(std::vector<NamedColumn> columns);

  // Fails if the name is ambiguous. A dotted name is a qualified column, or else an object's member.
  std::optional<NamedColumn> Find(const sql::Name& name);

  bool IsAmbiguous(const sql::Name& name) { return FindAll(name).size() > 1; }

  // The columns of `qualifier.*`, or of `*` if it is empty.
  std::vector<NamedColumn> Star(const sql::Name& qualifier);

  [[noreturn]] void FailUnknown(const sql::Name& name, std::string_view clause) const;

 private:
  struct Relation {
    sql::Name name;
    logical::Scan* scan = nullptr;     // null for a subquery
    std::vector<NamedColumn> columns;  // of a subquery
    std::vector<NamedColumn> hidden;
    std::map<std::string, logical::ColumnId> opened;  // of a table, by exact name
    std::set<std::string> merged;                     // in lower case: those that must now be qualified
  };

  std::vector<NamedColumn> FindAll(const sql::Name& name);
  ExprPtr Open(Relation& table, const ColumnDef& column);
  std::vector<NamedColumn> FindIn(Relation& relation, const std::string& name);

  logical::Columns* columns_;
  std::vector<Relation> relations_;
};

}  // namespace trawl::fe
