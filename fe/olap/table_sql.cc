#include "fe/olap/table_sql.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/column/format.h"
#include "fe/olap/partition_definition.h"
#include "fe/olap/table_properties.h"

namespace trawl::fe {
namespace {

std::string ColumnSql(const olap::Schema& schema, const olap::TableColumn& column) {
  std::string sql = fmt::format("{} {}", QuoteIdentifier(column.def.name), column.def.MySqlTypeName());
  if (schema.model == olap::KeyModel::kAggregate && !schema.IsKey(column.id))
    sql += fmt::format(" {}", olap::kMergeNames.at(static_cast<size_t>(column.merge)));
  sql += column.def.nullable ? " NULL" : " NOT NULL";
  if (column.defaults_to_now) sql += " DEFAULT CURRENT_TIMESTAMP";
  if (!column.default_value.is_null()) sql += " DEFAULT " + QuoteString(ToText(column.default_value, column.def.type));
  return sql + CommentSql(column.def.comment);
}

std::string IndexSql(const olap::Schema& schema, const olap::IndexDef& index) {
  return fmt::format("KEY {} ({}){}{}", QuoteIdentifier(index.name), ColumnListSql(schema, index.columns),
                     index.included.empty() ? "" : fmt::format(" INCLUDE ({})", ColumnListSql(schema, index.included)),
                     CommentSql(index.comment));
}

std::string PartitionsSql(const OlapTableDef& table) {
  const auto one = [&](const PartitionPtr& partition) {
    return fmt::format("PARTITION {} VALUES {}", QuoteIdentifier(partition->name), RangeSql(partition->range, table));
  };
  return fmt::format(" PARTITION BY RANGE({}) ({})", ColumnListSql(*table.schema, table.distribution.partition_columns),
                     JoinWith(table.partitions, ", ", one));
}

}  // namespace

std::string ColumnListSql(const olap::Schema& schema, const std::vector<olap::ColumnId>& ids, bool quotes) {
  return JoinWith(ids, ", ", [&](olap::ColumnId id) {
    return quotes ? QuoteIdentifier(schema.Column(id).def.name) : schema.Column(id).def.name;
  });
}

std::string CreateTableSql(const std::string& name, const std::string& comment, const OlapTableDef& table) {
  const olap::Schema& schema = *table.schema;
  const std::string key = ColumnListSql(schema, schema.key);
  std::vector<std::string> elements;
  elements.reserve(schema.columns.size());
  for (const olap::TableColumn& column : schema.columns) elements.push_back(ColumnSql(schema, column));
  const bool key_is_a_constraint = schema.model == olap::KeyModel::kPrimary;
  if (key_is_a_constraint) elements.push_back(fmt::format("PRIMARY KEY ({})", key));
  for (const olap::IndexDef& index : schema.indexes) elements.push_back(IndexSql(schema, index));

  std::string sql =
      fmt::format("CREATE TABLE {} (\n  {}\n) ENGINE=OLAP", QuoteIdentifier(name), fmt::join(elements, ",\n  "));
  // SQLAlchemy warns of any line after the one that closes the columns.
  if (!key.empty() && schema.KeyComesFirst() && !key_is_a_constraint)
    sql += fmt::format(" {} KEY({})", olap::kKeyModelNames.at(static_cast<size_t>(schema.model)), key);
  sql += CommentSql(comment);
  if (!table.distribution.partition_columns.empty()) sql += PartitionsSql(table);
  const std::string bucket_key = ColumnListSql(schema, table.distribution.bucket_columns);
  sql += fmt::format(" DISTRIBUTED BY {} BUCKETS {}",
                     bucket_key.empty() ? "RANDOM" : fmt::format("HASH({})", bucket_key), table.buckets);
  if (!schema.KeyComesFirst() && !schema.has_unique_key()) sql += fmt::format(" ORDER BY({})", key);
  sql += " PROPERTIES (";
  if (!table.colocation_group.empty())
    sql += fmt::format("\"colocate_with\" = {}, ", QuoteString(table.colocation_group, '"'));
  return sql + fmt::format("\"compression\" = \"{}\", \"replication_num\" = \"{}\")",
                           kCompressionNames.at(static_cast<size_t>(schema.compression)), table.replicas);
}

}  // namespace trawl::fe
