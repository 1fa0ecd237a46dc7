#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "core/base/text.h"
#include "core/column/format.h"
#include "core/expr/build.h"
#include "core/load/chunker.h"
#include "fe/binder/binder.h"
#include "fe/binder/expr_binder.h"
#include "fe/olap/schema_definition.h"
#include "fe/olap/text_table.h"
#include "fe/session/statements/transaction.h"

namespace trawl::fe {
namespace {

using Kind = sql::Expr::Kind;

constexpr size_t kMaxSeparatorBytes = 50;

char OneCharacter(const std::string& text, std::string_view role) {
  if (text.size() > 1)
    Fail(ErrorCode::kBadArguments, "The {} character is one byte, not {}", role, QuoteString(Abbreviate(text)));
  return text.empty() ? '\0' : text[0];
}

load::TextFormat FormatOf(const sql::Load& load) {
  load::TextFormat format{load.syntax, load.separator, load.terminator == "\r\n" ? "\n" : load.terminator};
  if (load.syntax != load::Syntax::kCsv) return {load.syntax};
  for (const std::string& text : {format.separator, format.terminator}) {
    if (text.empty() || text.size() > kMaxSeparatorBytes || format.separator.starts_with(format.terminator))
      Fail(ErrorCode::kBadArguments, "The separator and the line terminator have 1 to {} bytes, and differ",
           kMaxSeparatorBytes);
  }
  const bool is_mysql = load.file.has_value();
  const bool is_quoted_by_custom = format.separator == "," || format.separator == ";";
  format.quote = OneCharacter(load.quote.value_or(is_quoted_by_custom ? "\"" : ""), "enclosing");
  format.escape = OneCharacter(load.escape.value_or(is_mysql ? "\\" : ""), "escape");
  if (format.escape == format.quote) format.escape = '\0';  // a doubled quote is always read as one
  format.trims_spaces = load.trims_spaces;
  format.reads_null_word = is_mysql && load.quote && format.quote != '\0';
  format.is_quote_unstated = !load.quote && !is_quoted_by_custom;
  format.is_escape_unstated = is_mysql && !load.escape && format.separator != "\t";
  format.may_have_header = load.skipped_lines != 0;
  return format;
}

// How a load's fields and expressions give the table's columns.
class LoadBinder {
 public:
  LoadBinder(const sql::Load& load, const olap::Schema& schema, StatementEnvironment& environment)
      : load_(load), schema_(schema), environment_(environment), scan_{FormatOf(load)} {
    for (const sql::ColumnAssignment& assignment : load.assignments) {
      if (!computed_.insert(schema.Named(assignment.column).id).second)
        Fail(ErrorCode::kDuplicateColumn, "Column '{}' is given twice", assignment.column);
    }
    for (const std::string& name : load.fields) AddField(name);
    for (size_t i = 0; load.fields.empty() && i < schema.columns.size(); ++i) AddField(schema.columns[i].def.name);
  }

  const load::TextScan& scan() const { return scan_; }

  logical::Plan BindRows() {
    for (const sql::ColumnAssignment& assignment : load_.assignments) {
      if (assignment.value) AddValue(schema_.Named(assignment.column).id, OverFields(*assignment.value));
    }
    const size_t first_extra = select_.items.size();
    for (const char* name : TextTable::kExtraNames) select_.items.push_back({NameExpr(name), name});
    select_.from = sql::TableReference{{"$file"}};
    logical::Plan plan =
        BindSelect(select_, environment_, std::make_shared<const TextTable>(scan_, environment_.backends()));
    ArrangeColumns(schema_, sources_, first_extra, environment_.facts(), plan);
    return plan;
  }

  std::optional<ExprPtr> BindFilter() const {
    if (!load_.where) return std::nullopt;
    const auto resolve = [&](const sql::Name& name, bool) {
      const olap::TableColumn& column = schema_.Named(name.back());
      return MakeColumn(schema_.PositionOf(column.id), column.def.type);
    };
    return MakeCast(ExprBinder(environment_, resolve).Bind(*load_.where), kBoolean);
  }

 private:
  static sql::Expr NameExpr(const std::string& name) { return {.kind = Kind::kName, .name = {name}}; }

  // A field that is not a column is thrown away, unless an expression uses it.
  void AddField(const std::string& name) {
    load::TextField& field = scan_.fields.emplace_back(load::TextField{name});
    const olap::TableColumn* column = load_.file && !name.starts_with('@') ? &schema_.Named(name) : schema_.Find(name);
    if (column == nullptr || computed_.contains(column->id)) return;
    if (sources_.contains(column->id)) Fail(ErrorCode::kDuplicateColumn, "Column '{}' is given twice", name);
    field.target = column->def.type;
    if (column->defaults_to_now || !column->default_value.is_null())
      field.if_absent = ToText(DefaultOf(*column, environment_.facts())->value, field.target);
    AddValue(column->id, NameExpr(name));
  }

  void AddValue(olap::ColumnId id, sql::Expr value) {
    sources_[id] = select_.items.size();
    select_.items.push_back({std::move(value), "$value"});
  }

  // In an expression, a field that goes to a column has that column's type, and any other is text.
  sql::Expr OverFields(sql::Expr expr) const {
    for (sql::Expr& child : expr.children) child = OverFields(std::move(child));
    if (expr.kind != Kind::kName && expr.kind != Kind::kUserVariable) return expr;
    const std::string name = expr.kind == Kind::kName ? expr.name.back() : "@" + expr.text;
    const auto field = std::ranges::find_if(
        scan_.fields, [&](const load::TextField& one) { return EqualsIgnoringCase(one.name, name); });
    if (field == scan_.fields.end()) return expr;
    return {.kind = Kind::kCast, .children = {NameExpr(name)}, .type = field->target};
  }

  const sql::Load& load_;
  const olap::Schema& schema_;
  StatementEnvironment& environment_;
  load::TextScan scan_;
  std::set<olap::ColumnId> computed_;
  std::map<olap::ColumnId, size_t> sources_;  // among select_'s items
  sql::Select select_;
};

void LoadOnce(const sql::Load& load, StatementEnvironment& environment, const StatementCall& call) {
  Transaction transaction(call.session.TableNamed(load.table),
                          {load.partitions, false, false, load.label, load.max_filter_ratio}, environment, call);
  LoadBinder binder(load, *transaction.table().schema, environment);
  load::Heading heading{load.skipped_lines, {}, !load.fields.empty()};
  for (const load::TextField& field : binder.scan().fields) {
    heading.is_spacing_unstated |= !load.quote && !heading.names.empty() && field.target.is_string();
    heading.names.push_back(field.name.substr(field.name.starts_with('@') ? 1 : 0));
  }

  transaction.Stage(binder.BindRows(), {.inserts = true, .reads_text = true, .filter = binder.BindFilter()},
                    [&](const std::function<void(load::Chunk)>& send) {
                      load::Chunker chunker(binder.scan().format, heading, send);
                      call.result.ReadFile(load.file.value_or(""), [&](std::string_view bytes) { chunker.Add(bytes); });
                      chunker.Finish();
                    });
  transaction.Commit();
}

}  // namespace

void Execute(const sql::Load& load, const StatementCall& call) {
  RunWithRetries(call, [&](StatementEnvironment& environment) { LoadOnce(load, environment, call); });
}

}  // namespace trawl::fe
