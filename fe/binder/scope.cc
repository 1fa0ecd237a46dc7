#include "fe/binder/scope.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"

namespace trawl::fe {
namespace {

bool IsQualifiedBy(const sql::Name& relation, std::span<const std::string> qualifier) {
  return qualifier.size() <= relation.size() &&
         std::ranges::equal(std::span(relation).last(qualifier.size()), qualifier, EqualsIgnoringCase);
}

}  // namespace

void Scope::AddTable(sql::Name name, logical::Scan& scan) { relations_.push_back({std::move(name), &scan}); }

void Scope::AddSubquery(const std::string& alias, std::vector<NamedColumn> columns) {
  relations_.push_back({{alias}, nullptr, std::move(columns)});
}

logical::ColumnId Scope::Open(Relation& table, const ColumnDef& column) {
  const auto [entry, is_new] = table.opened.try_emplace(column.name);
  if (is_new) {
    entry->second = columns_.Add(column);
    table.scan->outputs.push_back(entry->second);
  }
  return entry->second;
}

std::vector<NamedColumn> Scope::FindIn(Relation& relation, const std::string& name) {
  if (relation.scan != nullptr) {
    const std::optional<ColumnDef> column = relation.scan->table->FindColumn(name);
    if (!column) return {};
    return {{name, Open(relation, *column)}};
  }
  std::vector<NamedColumn> found;
  for (const bool is_exact : {true, false}) {
    for (const NamedColumn& column : relation.columns) {
      if (is_exact ? column.name == name : EqualsIgnoringCase(column.name, name)) found.push_back({name, column.id});
    }
    if (!found.empty()) break;
  }
  return found;
}

std::optional<NamedColumn> Scope::Find(const sql::Name& name) {
  const std::span parts(name);
  for (size_t qualifiers = std::min<size_t>(name.size() - 1, 3) + 1; qualifiers-- > 0;) {
    const std::string column = fmt::format("{}", fmt::join(parts.subspan(qualifiers), "."));
    std::vector<NamedColumn> found;
    for (Relation& relation : relations_) {
      if (IsQualifiedBy(relation.name, parts.first(qualifiers)))
        std::ranges::move(FindIn(relation, column), std::back_inserter(found));
    }
    if (found.size() > 1) Fail(ErrorCode::kAmbiguousColumn, "Column '{}' is ambiguous", Abbreviate(column));
    if (!found.empty()) return found[0];
  }
  return std::nullopt;
}

std::vector<NamedColumn> Scope::Star(const sql::Name& qualifier) {
  std::vector<NamedColumn> all;
  bool is_known = false;
  for (Relation& relation : relations_) {
    if (!IsQualifiedBy(relation.name, qualifier)) continue;
    is_known = true;
    all.insert(all.end(), relation.columns.begin(), relation.columns.end());
    if (relation.scan == nullptr) continue;
    for (const ColumnDef& column : relation.scan->table->columns())
      all.push_back({column.name, Open(relation, column)});
  }
  if (!is_known && !qualifier.empty()) Fail(ErrorCode::kNoTableToDrop, "Unknown table '{}'", fmt::join(qualifier, "."));
  if (all.empty())
    Fail(ErrorCode::kOther, "* stands for no column here: {}",
         is_known ? "the index has no fields yet" : "no tables used");
  return all;
}

void Scope::FailUnknown(const sql::Name& name, std::string_view clause) const {
  std::vector<std::string> names;
  for (const Relation& relation : relations_) {
    for (const NamedColumn& column : relation.columns) names.push_back(column.name);
    if (relation.scan == nullptr) continue;
    for (const ColumnDef& column : relation.scan->table->columns()) names.push_back(column.name);
  }
  Fail(ErrorCode::kUnknownColumn, "Unknown column '{}' in '{}'{}", Abbreviate(fmt::format("{}", fmt::join(name, "."))),
       clause, SuggestNearest(name.back(), names));
}

}  // namespace trawl::fe
