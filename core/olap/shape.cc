#include "core/olap/shape.h"

#include <algorithm>

namespace trawl::olap {
namespace {

Shape SortedBy(const Schema& schema, std::vector<ColumnId> ids, std::initializer_list<ColumnId> hidden) {
  ids.insert(ids.end(), hidden);
  Shape shape{{}, ids.size()};
  for (const ColumnId id : ids) shape.fields.push_back(FieldOf(schema, id));
  return shape;
}

Shape WithValueColumns(Shape shape, const Schema& schema) {
  for (const TableColumn& column : schema.columns) {
    if (!schema.IsKey(column.id)) shape.fields.push_back(FieldOf(schema, column.id));
  }
  return shape;
}

}  // namespace

Field FieldOf(const Schema& schema, ColumnId id) {
  if (id < 0) return {id};
  const TableColumn& column = schema.Column(id);
  return {id, column.def.type, column.absent_value};
}

std::vector<Type> Shape::types() const {
  std::vector<Type> types(fields.size());
  std::ranges::transform(fields, types.begin(), &Field::type);
  return types;
}

Shape IdentityShape(const Schema& schema) {
  if (schema.has_unique_key()) return SortedBy(schema, schema.key, {});
  return SortedBy(schema, schema.key, {kTransactionColumn, kOrdinalColumn});
}

Shape RowShape(const Schema& schema) { return WithValueColumns(IdentityShape(schema), schema); }

Shape StagedShape(const Schema& schema) {
  return WithValueColumns(SortedBy(schema, schema.key, {kTransactionColumn, kOrdinalColumn}), schema);
}

Shape IndexShape(const Schema& schema, const IndexDef& index) {
  Shape shape = SortedBy(schema, index.columns, {kRowNumberColumn});
  for (const ColumnId id : index.included) shape.fields.push_back(FieldOf(schema, id));
  return shape;
}

}  // namespace trawl::olap
