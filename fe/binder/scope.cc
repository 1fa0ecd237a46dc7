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

void Scope::AddSubquery(sql::Name name, std::vector<NamedColumn> columns, std::vector<NamedColumn> hidden) {
  relations_.push_back({std::move(name), nullptr, std::move(columns), std::move(hidden)});
}

void Scope::Append(Scope other) {
  for (Relation& relation : other.relations_) {
    if (!relation.name.back().empty() && std::ranges::count(relations_, relation.name, &Relation::name) > 0)
      Fail(ErrorCode::kDuplicateAlias, "Not unique table/alias: '{}'", relation.name.back());
    relations_.push_back(std::move(relation));
  }
}

void Scope::Drop(size_t begin, size_t end) {
  relations_.erase(relations_.begin() + static_cast<ptrdiff_t>(begin),
                   relations_.begin() + static_cast<ptrdiff_t>(end));
}

void Scope::Merge(std::vector<NamedColumn> columns) {
  for (Relation& relation : relations_) {
    for (const NamedColumn& column : columns) relation.merged.insert(ToLower(column.name));
  }
  relations_.insert(relations_.begin(), {{""}, nullptr, std::move(columns)});
}

ExprPtr Scope::Open(Relation& table, const ColumnDef& column) {
  const auto [entry, is_new] = table.opened.try_emplace(column.name);
  if (is_new) {
    entry->second = columns_->Add(column, {table.scan->table, column.name});
    table.scan->outputs.push_back(entry->second);
  }
  return columns_->Reference(entry->second);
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
      if (is_exact ? column.name == name : EqualsIgnoringCase(column.name, name)) found.push_back({name, column.value});
    }
    if (!found.empty()) break;
  }
  for (const NamedColumn& column : relation.hidden) {
    if (found.empty() && EqualsIgnoringCase(column.name, name)) found.push_back({name, column.value});
  }
  return found;
}

std::vector<NamedColumn> Scope::FindAll(const sql::Name& name) {
  const std::span parts(name);
  for (size_t qualifiers = std::min<size_t>(name.size() - 1, 3) + 1; qualifiers-- > 0;) {
    const std::string column = fmt::format("{}", fmt::join(parts.subspan(qualifiers), "."));
    std::vector<NamedColumn> found;
    for (Relation& relation : relations_) {
      if (qualifiers > 0 ? IsQualifiedBy(relation.name, parts.first(qualifiers))
                         : !relation.merged.contains(ToLower(column)))
        std::ranges::move(FindIn(relation, column), std::back_inserter(found));
    }
    if (!found.empty()) return found;
  }
  return {};
}

std::optional<NamedColumn> Scope::Find(const sql::Name& name) {
  const std::vector<NamedColumn> found = FindAll(name);
  if (found.size() > 1) Fail(ErrorCode::kAmbiguousColumn, "Column '{}' is ambiguous", Abbreviate(found[0].name));
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::vector<NamedColumn> Scope::Star(const sql::Name& qualifier) {
  std::vector<NamedColumn> all;
  bool is_known = false;
  for (Relation& relation : relations_) {
    if (!IsQualifiedBy(relation.name, qualifier)) continue;
    is_known = true;
    const auto add = [&](const NamedColumn& column) {
      if (!qualifier.empty() || !relation.merged.contains(ToLower(column.name))) all.push_back(column);
    };
    std::ranges::for_each(relation.columns, add);
    if (relation.scan == nullptr) continue;
    for (const ColumnDef& column : relation.scan->table->columns()) add({column.name, Open(relation, column)});
  }
  if (!is_known && !qualifier.empty()) Fail(ErrorCode::kNoTableToDrop, "Unknown table '{}'", fmt::join(qualifier, "."));
  if (all.empty())
    Fail(ErrorCode::kOther, "* stands for no column here: {}",
         is_known ? "the index has no fields yet" : "no tables used");
  return all;
}

void Scope::FailUnknown(const sql::Name& name, std::string_view clause) const {
  std::vector<std::string> names;
  const bool has_known_table = std::ranges::any_of(relations_, [&](const Relation& relation) {
    return name.size() > 1 && IsQualifiedBy(relation.name, std::span(name).first(name.size() - 1));
  });
  for (const Relation& relation : relations_) {
    if (has_known_table && !IsQualifiedBy(relation.name, std::span(name).first(name.size() - 1))) continue;
    const auto add = [&](const std::string& column) {
      names.push_back(column);
      if (name.size() > 1)
        names.push_back(fmt::format("{}.{}", has_known_table ? name[name.size() - 2] : relation.name.back(), column));
    };
    for (const NamedColumn& column : relation.columns) add(column.name);
    if (relation.scan == nullptr) continue;
    for (const ColumnDef& column : relation.scan->table->columns()) add(column.name);
  }
  const std::string dotted = fmt::format("{}", fmt::join(name, "."));
  Fail(ErrorCode::kUnknownColumn, "Unknown column '{}' in '{}'{}", Abbreviate(dotted), clause,
       SuggestNearest(dotted, names));
}

}  // namespace trawl::fe
