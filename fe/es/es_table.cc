#include "fe/es/es_table.h"

#include <algorithm>
#include <deque>
#include <set>

#include "core/base/text.h"
#include "fe/es/asker.h"
#include "fe/es/members.h"
#include "fe/es/scan_planner.h"

namespace trawl::fe {

Asker EsTableState::MakeAsker() const { return cluster->MakeAsker(*query).Seeing(layout->has_frozen_index()); }

es::Field EsTableState::FieldOf(const std::string& column, const Layout::Index& in) const {
  es::Field field =
      in.definition->mapping->Resolve(layout->definitions->schema.FieldNamed(column).value_or(column), in.name);
  const bool is_keyword_subfield = field.is_in_source() && field.indexed_as.starts_with(field.name + ".");
  if (is_keyword_subfield && !options.uses_keyword_subfields) {
    field.indexed_as.clear();
    field.is_searchable = field.has_doc_values = field.is_approximate = false;
  }
  // Until it is vetted, any string may have been too long for a mapping of the past.
  const bool is_doubted = options.vets_keywords && field.is_keyword_backed();
  const bool may_have_changed =
      is_doubted &&
      (!in.has_first_mapping || (!in.has_first_settings && cluster->known_facts()->server.may_set_ignore_above()));
  field.indexed_length = may_have_changed ? 0 : field.ignore_above;
  field.may_hide_values = is_doubted && field.indexed_length >= 0;
  return field;
}

std::optional<Type> EsTable::PinnedType(const std::string& field) const {
  for (const auto& [pattern, type] : state_.options.pinned_types) {
    if (MatchesGlob(pattern, field)) return type;
  }
  return std::nullopt;
}

ColumnDef EsTable::Infer(const std::string& field, Type type) const {
  const bool is_array =
      type != kJson && (state_.array_fields.contains(field) || schema().array_hints().contains(field));
  return {field, PinnedType(field).value_or(is_array ? Type::ArrayOf(type) : type)};
}

const std::vector<ColumnDef>& EsTable::columns() const {
  if (!state_.declared.empty()) return state_.declared;
  if (!inferred_.empty()) return inferred_;
  if (state_.options.shows_id) inferred_.push_back(Infer("_id"));
  for (const auto& [name, entry] : schema().fields()) {
    if (entry.is_leaf) inferred_.push_back(Infer(name));
  }
  return inferred_;
}

std::optional<ColumnDef> EsTable::FindColumn(const std::string& name) const {
  const std::vector<ColumnDef>& declared = state_.declared;
  auto found = std::ranges::find(declared, name, &ColumnDef::name);
  if (found == declared.end()) {
    found =
        std::ranges::find_if(declared, [&](const ColumnDef& column) { return EqualsIgnoringCase(column.name, name); });
  }
  if (found != declared.end()) return *found;
  const std::optional<std::string> field = schema().FieldNamed(name);
  if (!field || (!declared.empty() && schema().fields().at(*field).is_leaf)) return std::nullopt;
  return Infer(*field);
}

es::Members EsTable::MembersOf(const std::string& column) const {
  es::Members members = FindMembers(*state_.layout, schema().FieldNamed(column).value_or(column));
  for (ColumnDef& member : members.columns) member = Infer(member.name, member.type);
  members.time_zone = state_.settings.time_zone;
  return members;
}

std::optional<ColumnDef> EsTable::FindColumnOrMember(const std::string& name) const {
  for (size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
    for (const ColumnDef& member : MembersOf(name.substr(0, dot)).columns) {
      if (member.name == name) return member;
    }
  }
  return FindColumn(name);
}

ScanPlan EsTable::PlanScan(const ScanRequest& request) const { return PlanEsScan(state_, request); }

TableEstimate EsTable::Estimate(const ScanRequest& request) const { return EstimateEsScan(state_, request); }

std::string EsTable::MappingTypes(const ColumnDef& column) const {
  const std::optional<std::string> field = schema().FieldNamed(column.name);
  return field ? fmt::format("{}", fmt::join(schema().fields().at(*field).mapping_types, ", ")) : "";
}

std::string EsTable::FilterPushdown(const ColumnDef& column) const {
  std::set<std::string> answers;
  for (const Layout::Index& index : state_.layout->indices) {
    const es::Field field = state_.FieldOf(column.name, index);
    if (field.kind == es::FieldKind::kAbsent) continue;
    const bool compares = field.ComparesLike(column.type.element());
    const bool takes_all = field.kind == es::FieldKind::kConstant || (field.is_searchable && compares);
    const bool takes_equality = field.kind == es::FieldKind::kId || (field.is_approximate && compares);
    answers.insert(takes_all ? "YES" : takes_equality ? "EQUALITY" : "NO");
  }
  return answers.size() > 1 ? "BY INDEX" : answers.empty() ? "NO" : *answers.begin();
}

bool EsTable::IsInferred(const std::string& column) const {
  return std::ranges::count(state_.declared, column, &ColumnDef::name) == 0 && !PinnedType(column);
}

void EsTable::CheckNotReplaced() const {
  // No server deletes, creates, starts and fills an index so soon, and to so short a query a request is dear.
  constexpr std::chrono::milliseconds kTooSoon{10};
  if (std::chrono::steady_clock::now() - state_.opened < kTooSoon) return;
  const Asker asker = state_.cluster->MakeAsker(*state_.query);
  const Layout& layout = *state_.layout;
  if (!layout.state_version.empty() && AskStateVersion(asker) == layout.state_version) return;
  if (const Layout::Index* index = FindReplacedIndex(asker, state_.index->expression(), layout))
    Fail(ErrorCode::kSourceLost, "Index '{}' was deleted and made again while the query ran", index->name);
}

void EsTable::WarmUp() const {
  constexpr size_t kMaxFields = 50;
  constexpr size_t kMaxIndices = 10;
  constexpr std::chrono::milliseconds kPatience{300};
  if (columns().size() > kMaxFields || state_.layout->indices.size() > kMaxIndices) return;
  std::deque<es::Field> fields;
  std::vector<Completeness::Question> questions;
  for (const Layout::Index& index : state_.layout->indices) {
    questions.push_back({&index});
    for (const ColumnDef& column : columns())
      questions.back().fields.push_back(&fields.emplace_back(state_.FieldOf(column.name, index)));
  }
  state_.index->completeness().Establish(state_.MakeAsker(), state_.index->expression(), questions, kPatience);
}

}  // namespace trawl::fe
