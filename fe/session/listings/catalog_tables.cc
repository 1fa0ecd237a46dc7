#include <algorithm>

#include "core/base/text.h"
#include "fe/session/listings/catalog_walk.h"
#include "fe/session/listings/system_tables.h"

namespace trawl::fe {
namespace {

const Value kCharacterSet = Text("utf8mb4");
const Value kCollation = Text("utf8mb4_bin");

// To list or open a table may cost requests, so it passes over those that the query does not want.
void ForEachTable(SystemRows& rows, const TableVisitor& visit) {
  for (const std::string& database : DatabasesOf(rows.catalog(), rows)) {
    if (!rows.MayWant({{"TABLE_SCHEMA", rows.schema_cell(database)}})) continue;
    for (const std::string& table : TablesOf({rows.catalog(), database}, rows)) {
      if (!rows.MayWant({{"TABLE_SCHEMA", rows.schema_cell(database)}, {"TABLE_NAME", Text(table)}})) continue;
      VisitTable({rows.catalog(), database, table}, rows, visit);
    }
  }
}

void ForEachOlapTable(SystemRows& rows, const std::function<void(const TableName&, const OlapTableDef&)>& visit) {
  if (!rows.catalog().empty()) return;
  ForEachTable(rows, [&](const TableName& name, const TableDef& table) {
    if (table.olap_id != 0) visit(name, *rows.services.catalog.snapshot()->OlapTable(table.olap_id));
  });
}

void FillSchemata(SystemRows& rows) {
  for (const std::string& name : DatabasesOf(rows.catalog(), rows))
    rows.AddWhole(
        std::array{rows.catalog_cell(), rows.schema_cell(name), kCharacterSet, kCollation, Value(), Text("NO")});
}

void FillTables(SystemRows& rows) {
  ForEachTable(rows, [&](const TableName& name, const TableDef& table) {
    std::optional<olap::ReplicaStatus> size;
    if (table.olap_id != 0)
      size =
          TotalOf(rows.services.catalog.snapshot()->OlapTable(table.olap_id)->partitions, rows.services.olap.tracker);
    rows.Add({{"TABLE_CATALOG", rows.catalog_cell()},
              {"TABLE_SCHEMA", rows.schema_cell(name.database)},
              {"TABLE_NAME", Text(name.table)},
              {"TABLE_TYPE", TableType(name, table)},
              {"ENGINE", table.view ? Value() : Text(size ? "OLAP" : "ELASTICSEARCH")},
              {"TABLE_ROWS", size ? Value::Integer(size->rows) : Value()},
              {"DATA_LENGTH", size ? Value::Integer(size->bytes) : Value()},
              {"INDEX_LENGTH", size ? Value::Integer(0) : Value()},  // DATA_LENGTH counts them, and tools add the two
              {"TABLE_COLLATION", kCollation},
              {"CREATE_OPTIONS", Text("")},
              {"TABLE_COMMENT", Text(table.view && name.database != kSystemDatabase ? "VIEW" : table.comment)}});
  });
}

// As the protocol sends it, which is always as a type of MySQL's.
std::string ColumnTypeOf(const ColumnDef& column) {
  if (column.type == kBoolean) return "tinyint(1)";
  if (column.type == kLargeInt) return "decimal(39,0)";
  return column.type.is_array() ? "json" : column.type.is_null() ? "text" : column.MySqlTypeName();
}

void AddColumn(const TableName& name, const ColumnFacts& column, size_t position, SystemRows& rows) {
  const Type type = column.def.type;
  const std::string type_name = ColumnTypeOf(column.def);
  const auto when = [](bool applies, int64_t number) { return applies ? Value::Integer(number) : Value(); };
  const int64_t length = column.def.max_length > 0 ? column.def.max_length : kLongTextLength;
  const int digits = type.is_exact() ? type.integer_digits() + type.scale : type == kFloat ? 12 : 22;
  rows.Add({{"TABLE_CATALOG", rows.catalog_cell()},
            {"TABLE_SCHEMA", rows.schema_cell(name.database)},
            {"TABLE_NAME", Text(name.table)},
            {"COLUMN_NAME", Text(column.def.name)},
            {"ORDINAL_POSITION", Value::Integer(position)},
            {"COLUMN_DEFAULT", column.default_text},
            {"IS_NULLABLE", Text(column.def.nullable ? "YES" : "NO")},
            {"DATA_TYPE", Text(Split(type_name, "(")[0])},
            {"CHARACTER_MAXIMUM_LENGTH", when(type.is_string(), length)},
            {"CHARACTER_OCTET_LENGTH", when(type.is_string(), 4 * length)},
            {"NUMERIC_PRECISION", when(type.is_numeric(), digits)},
            {"NUMERIC_SCALE", when(type.is_exact(), type.scale)},
            {"DATETIME_PRECISION", when(type.id == TypeId::kDateTime, type.scale)},
            {"CHARACTER_SET_NAME", type.is_string() ? kCharacterSet : Value()},
            {"COLLATION_NAME", type.is_string() ? kCollation : Value()},
            {"COLUMN_TYPE", Text(type_name)},
            {"COLUMN_KEY", Text(column.key)},
            {"EXTRA", Text(column.extra)},
            {"PRIVILEGES", Text("select")},
            {"COLUMN_COMMENT", Text(column.def.comment)},
            {"GENERATION_EXPRESSION", Text("")}});
}

void FillColumns(SystemRows& rows) {
  ForEachTable(rows, [&](const TableName& name, const TableDef&) {
    size_t position = 0;
    for (const ColumnFacts& column : ColumnsOf(name, rows, false)) AddColumn(name, column, ++position, rows);
  });
}

void FillViews(SystemRows& rows) {
  if (!rows.catalog().empty()) return;
  ForEachTable(rows, [&](const TableName& name, const TableDef& table) {
    if (!table.view || name.database == kSystemDatabase) return;
    rows.AddWhole(std::array{rows.catalog_cell(), Text(name.database), Text(name.table), Text(table.view->select),
                             Text("NONE"), Text("NO"), Value(), Text("INVOKER"), kCharacterSet, kCollation});
  });
}

void FillStatistics(SystemRows& rows) {
  ForEachOlapTable(rows, [&](const TableName& name, const OlapTableDef& table) {
    const olap::Schema& schema = *table.schema;
    for (std::vector<Value>& row : DescribeIndexes(name.table, schema)) {
      row.insert(row.begin() + 2, Text(name.database));  // after the table's name, and whether it is unique
      row.insert(row.begin(), {rows.catalog_cell(), Text(name.database)});
      row.insert(row.end(), {Text("YES"), Value()});
      rows.AddWhole(row);
    }
  });
}

void FillReplicas(SystemRows& rows) {
  std::vector<std::pair<TableName, std::vector<PartitionPtr>>> tables;
  ForEachOlapTable(
      rows, [&](const TableName& name, const OlapTableDef& table) { tables.emplace_back(name, table.partitions); });
  rows.services.olap.tracker.RefreshAll();  // after that, so that a replica which has kept up is not seen to be behind
  for (const auto& [name, partitions] : tables) {
    for (std::vector<Value>& row : DescribeReplicas(partitions, rows.services)) {
      row.insert(row.begin(), {Text(name.database), Text(name.table)});
      rows.AddWhole(row);
    }
  }
}

void FillConstraints(SystemRows& rows) {
  ForEachOlapTable(rows, [&](const TableName& name, const OlapTableDef& table) {
    const olap::Schema& schema = *table.schema;
    if (!schema.has_unique_key()) return;
    rows.AddWhole(std::array{rows.catalog_cell(), Text(name.database), Text("PRIMARY"), Text(name.database),
                             Text(name.table), Text("PRIMARY KEY"), Text("YES")});
  });
}

void FillKeyColumns(SystemRows& rows) {
  ForEachOlapTable(rows, [&](const TableName& name, const OlapTableDef& table) {
    const olap::Schema& schema = *table.schema;
    for (size_t i = 0; schema.has_unique_key() && i < schema.key.size(); ++i) {
      rows.Add({{"CONSTRAINT_CATALOG", rows.catalog_cell()},
                {"CONSTRAINT_SCHEMA", Text(name.database)},
                {"CONSTRAINT_NAME", Text("PRIMARY")},
                {"TABLE_CATALOG", rows.catalog_cell()},
                {"TABLE_SCHEMA", Text(name.database)},
                {"TABLE_NAME", Text(name.table)},
                {"COLUMN_NAME", Text(schema.Column(schema.key[i]).def.name)},
                {"ORDINAL_POSITION", Value::Integer(i + 1)}});
    }
  });
}

// The grants whose scopes have so many parts. Those on a whole catalog go with those on everything.
template <size_t kDepth>
void FillGrants(SystemRows& rows) {
  const std::string catalog = ScopeOf({rows.catalog()})[0];
  for (const AccountPtr& account : AccountsOf(rows)) {
    for (const auto& [scope, privileges] : account->grants) {
      if (std::max<size_t>(scope.size(), 1) != kDepth || (!scope.empty() && scope[0] != catalog)) continue;
      for (const std::string_view name : privilege::NamesOf(privileges)) {
        std::vector<Value> row = {Text(account->key.name.ToSql()), rows.catalog_cell()};
        for (size_t part = 1; part < scope.size(); ++part) row.push_back(Text(scope[part]));
        row.insert(row.end(), {Text(name), Text("NO")});
        rows.AddWhole(row);
      }
    }
  }
}

void FillUsers(SystemRows& rows) {
  for (const AccountPtr& account : AccountsOf(rows))
    rows.AddWhole(std::array{Text(account->key.name.host), Text(account->key.name.user)});
}

}  // namespace

const SystemTableDef& UsersTable() {
  static const SystemTableDef kUsers{"user", "Host, User", FillUsers};
  return kUsers;
}

// All but REPLICAS are MySQL's, with its columns.
std::vector<SystemTableDef> CatalogTables() {
  return {
      {"SCHEMATA",
       "CATALOG_NAME, SCHEMA_NAME, DEFAULT_CHARACTER_SET_NAME, DEFAULT_COLLATION_NAME, SQL_PATH, DEFAULT_ENCRYPTION",
       FillSchemata},
      {"TABLES",
       "TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE, ENGINE, VERSION int, ROW_FORMAT, TABLE_ROWS int, "
       "AVG_ROW_LENGTH int, DATA_LENGTH int, MAX_DATA_LENGTH int, INDEX_LENGTH int, DATA_FREE int, AUTO_INCREMENT int, "
       "CREATE_TIME datetime, UPDATE_TIME datetime, CHECK_TIME datetime, TABLE_COLLATION, CHECKSUM int, "
       "CREATE_OPTIONS, TABLE_COMMENT",
       FillTables},
      {"COLUMNS",
       "TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, ORDINAL_POSITION int, COLUMN_DEFAULT, IS_NULLABLE, "
       "DATA_TYPE, CHARACTER_MAXIMUM_LENGTH int, CHARACTER_OCTET_LENGTH int, NUMERIC_PRECISION int, NUMERIC_SCALE int, "
       "DATETIME_PRECISION int, CHARACTER_SET_NAME, COLLATION_NAME, COLUMN_TYPE, COLUMN_KEY, EXTRA, PRIVILEGES, "
       "COLUMN_COMMENT, GENERATION_EXPRESSION, SRS_ID int",
       FillColumns},
      {"VIEWS",
       "TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, VIEW_DEFINITION, CHECK_OPTION, IS_UPDATABLE, DEFINER, SECURITY_TYPE, "
       "CHARACTER_SET_CLIENT, COLLATION_CONNECTION",
       FillViews},
      {"STATISTICS",
       "TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, NON_UNIQUE int, INDEX_SCHEMA, INDEX_NAME, SEQ_IN_INDEX int, "
       "COLUMN_NAME, COLLATION, CARDINALITY int, SUB_PART int, PACKED, NULLABLE, INDEX_TYPE, COMMENT, INDEX_COMMENT, "
       "IS_VISIBLE, EXPRESSION",
       FillStatistics},
      {"TABLE_CONSTRAINTS",
       "CONSTRAINT_CATALOG, CONSTRAINT_SCHEMA, CONSTRAINT_NAME, TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_TYPE, ENFORCED",
       FillConstraints},
      {"KEY_COLUMN_USAGE",
       "CONSTRAINT_CATALOG, CONSTRAINT_SCHEMA, CONSTRAINT_NAME, TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, "
       "ORDINAL_POSITION int, POSITION_IN_UNIQUE_CONSTRAINT int, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, "
       "REFERENCED_COLUMN_NAME",
       FillKeyColumns},
      {"REPLICAS",
       "TABLE_SCHEMA, TABLE_NAME, TABLET_ID int, BACKEND_ID int, PARTITION_NAME, BUCKET int, VERSION int, "
       "VISIBLE_VERSION int, DATA_SIZE int, ROW_COUNT int, STATE, VERSION_COUNT int",
       FillReplicas},
      {"USER_PRIVILEGES", "GRANTEE, TABLE_CATALOG, PRIVILEGE_TYPE, IS_GRANTABLE", FillGrants<1>},
      {"SCHEMA_PRIVILEGES", "GRANTEE, TABLE_CATALOG, TABLE_SCHEMA, PRIVILEGE_TYPE, IS_GRANTABLE", FillGrants<2>},
      {"TABLE_PRIVILEGES", "GRANTEE, TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, PRIVILEGE_TYPE, IS_GRANTABLE",
       FillGrants<3>},
  };
}

}  // namespace trawl::fe
