#include <algorithm>
#include <map>
#include <optional>

#include "core/base/text.h"
#include "core/column/format.h"
#include "core/expr/build.h"
#include "fe/binder/binder.h"
#include "fe/olap/olap_table.h"
#include "fe/olap/schema_definition.h"
#include "fe/session/statements/transaction.h"

namespace trawl::fe {
namespace {

using Columns = std::vector<const olap::TableColumn*>;

Columns NamedColumns(const olap::Schema& schema, const sql::Names& names) {
  Columns columns;
  for (const std::string& name : names) {
    if (std::ranges::count(columns, &schema.Named(name)) > 0)
      Fail(ErrorCode::kDuplicateColumn, "Column '{}' is given twice", name);
    columns.push_back(&schema.Named(name));
  }
  for (size_t i = 0; names.empty() && i < schema.columns.size(); ++i) columns.push_back(&schema.columns[i]);
  return columns;
}

// Most values are, and need no binding.
bool IsItsOwnText(const sql::Expr& value, Type column) {
  if (value.kind != sql::Expr::Kind::kNumber) return value.kind == sql::Expr::Kind::kString;
  return column.is_integer() ? column != kBoolean && ParseInteger<int64_t>(value.text) : column.is_decimal();
}

// Values go to the backend as text, so that those of one column may differ in type, and a bad one is a bad row there.
logical::Plan BindValues(const sql::Insert& insert, const Columns& columns, StatementEnvironment& environment) {
  BatchBuilder texts(std::vector(columns.size(), kString));
  for (const std::vector<std::optional<sql::Expr>>& row : insert.rows) {
    if (row.size() != columns.size() && !(row.empty() && insert.columns.empty()))
      Fail(ErrorCode::kColumnCount, "Column count doesn't match value count at row {}: {} and {}", texts.rows() + 1,
           columns.size(), row.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      const Type type = columns[i]->def.type;
      const sql::Expr* given = row.empty() || !row[i] ? nullptr : &*row[i];
      if (given != nullptr && IsItsOwnText(*given, type)) {
        texts.column(i).AppendString(given->text);
        continue;
      }
      ExprPtr value =
          given != nullptr ? BindConstant(*given, environment) : DefaultOf(*columns[i], environment.facts());
      // A number is rounded to its column, where text would be refused.
      const ExprPtr cast =
          value->type.physical() == Physical::kString || type.is_array() ? value : MakeCast(value, type);
      if (cast->is_literal() && !cast->is_null()) value = cast;
      texts.column(i).AppendValue(value->is_null() ? Value() : Value::Text(ToText(value->value, value->type)));
    }
    texts.EndRow();
  }
  std::vector<ColumnDef> definitions;
  definitions.reserve(columns.size());
  for (const olap::TableColumn* column : columns) definitions.push_back({column->def.name, kString});
  return BindRows(definitions, texts.Finish(), {}, environment);
}

sql::Expr ColumnExpr(const olap::Schema& schema, olap::ColumnId id) {
  return {.kind = sql::Expr::Kind::kName, .name = {OlapTable::NameOf(schema, id)}};
}

// The new values, if it is an UPDATE, and then what names the old row.
logical::Plan BindModification(const sql::Modify& modify, const TableName& name, OlapTableDef table,
                               StatementEnvironment& environment) {
  const olap::Schema& schema = *table.schema;
  std::map<olap::ColumnId, std::optional<sql::Expr>> values;
  for (const sql::ColumnAssignment& assignment : modify.assignments) {
    const olap::ColumnId id = schema.Named(assignment.column).id;
    if (schema.has_unique_key() && schema.IsKey(id))
      Fail(ErrorCode::kNotSupported, "Key column '{}' cannot be updated; delete the row and insert another",
           assignment.column);
    if (!values.try_emplace(id, assignment.value).second)
      Fail(ErrorCode::kDuplicateColumn, "Column '{}' is given twice", assignment.column);
  }
  sql::Select select = modify.rows;
  std::map<olap::ColumnId, size_t> sources;
  for (size_t i = 0; !values.empty() && i < schema.columns.size(); ++i) {
    const olap::ColumnId id = schema.columns[i].id;
    const std::optional<sql::Expr>& value = values.try_emplace(id, ColumnExpr(schema, id)).first->second;
    if (!value) continue;
    sources[id] = select.items.size();
    select.items.push_back({*value, "$value"});
  }
  const size_t first_extra = select.items.size();
  select.items.push_back({ColumnExpr(schema, olap::kTabletColumn), "$value"});
  for (const olap::Field& field : olap::IdentityShape(schema).fields)
    select.items.push_back({ColumnExpr(schema, field.id), "$value"});

  table.partitions = table.Partitions(modify.partitions);
  logical::Plan plan =
      BindSelect(select, environment, environment.OpenOlap(name.table, std::make_shared<const OlapTableDef>(table)));
  if (!values.empty()) ArrangeColumns(schema, sources, first_extra, environment.facts(), plan);
  return plan;
}

}  // namespace

void StageRows(logical::Plan rows, const sql::Insert& insert, const SessionFacts& facts, Transaction& transaction) {
  const olap::Schema& schema = *transaction.table().schema;
  const Columns columns = NamedColumns(schema, insert.columns);
  if (rows.result.size() != columns.size())
    Fail(ErrorCode::kColumnCount, "Column count doesn't match value count: {} and {}", columns.size(),
         rows.result.size());
  std::map<olap::ColumnId, size_t> sources;
  for (size_t i = 0; i < columns.size(); ++i) sources[columns[i]->id] = i;
  ArrangeColumns(schema, sources, columns.size(), facts, rows);
  transaction.Stage(std::move(rows), {.inserts = true, .numbers_rows = !insert.rows.empty()});
}

void Execute(const sql::Insert& insert, const StatementCall& call) {
  const TableName name = call.session.TableNamed(insert.table);
  RunWithRetries(call, [&](StatementEnvironment& environment) {
    Transaction transaction(name, {insert.partitions, insert.overwrites, false, insert.label}, environment, call);
    if (insert.select || !insert.rows.empty()) {
      StageRows(insert.select
                    ? BindSelect(*insert.select, environment)
                    : BindValues(insert, NamedColumns(*transaction.table().schema, insert.columns), environment),
                insert, environment.facts(), transaction);
    }
    transaction.Commit();
  });
}

void Execute(const sql::Modify& modify, const StatementCall& call) {
  if (call.session.variables.Number("sql_safe_updates") != 0 && !modify.rows.where && !modify.rows.limit)
    Fail(ErrorCode::kUnsafeUpdate, "Under sql_safe_updates, an UPDATE or DELETE needs a WHERE or a LIMIT");
  const TableName name = call.session.TableNamed(modify.rows.from.value_or(sql::TableReference()).name);
  RunWithRetries(call, [&](StatementEnvironment& environment) {
    Transaction transaction(name, {.locks_early = true}, environment, call);
    transaction.Stage(BindModification(modify, name, transaction.table(), environment),
                      {.inserts = !modify.assignments.empty(), .deletes = true});
    transaction.Commit();
  });
}

}  // namespace trawl::fe
