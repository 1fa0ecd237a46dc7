#include "core/olap/schema.h"

#include <algorithm>
#include <span>

#include "core/base/error.h"
#include "core/base/text.h"
#include "proto/olap.pb.h"

namespace trawl::olap {

std::vector<ColumnId> IndexDef::held_columns() const {
  std::vector<ColumnId> held = columns;
  held.insert(held.end(), included.begin(), included.end());
  return held;
}

bool Schema::IsKey(ColumnId id) const { return std::ranges::count(key, id) > 0; }

bool Schema::KeyComesFirst() const {
  return std::ranges::equal(key, std::span(columns).first(key.size()), {}, {}, &TableColumn::id);
}

size_t Schema::PositionOf(ColumnId id) const {
  return std::ranges::find(columns, id, &TableColumn::id) - columns.begin();
}

std::vector<ColumnDef> Schema::definitions() const {
  std::vector<ColumnDef> all(columns.size());
  std::ranges::transform(columns, all.begin(), &TableColumn::def);
  return all;
}

std::vector<Type> Schema::TypesOf(const std::vector<ColumnId>& ids) const {
  std::vector<Type> types(ids.size());
  std::ranges::transform(ids, types.begin(), [&](ColumnId id) { return Column(id).def.type; });
  return types;
}

const TableColumn* Schema::Find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      columns, [&](const TableColumn& column) { return EqualsIgnoringCase(column.def.name, name); });
  return found != columns.end() ? &*found : nullptr;
}

const TableColumn& Schema::Named(std::string_view name) const {
  if (const TableColumn* found = Find(name)) return *found;
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const TableColumn& column : columns) names.push_back(column.def.name);
  Fail(ErrorCode::kUnknownColumn, "Unknown column '{}'{}", Abbreviate(name), SuggestNearest(name, names));
}

const IndexDef* Schema::FindIndex(std::string_view name) const {
  const auto found =
      std::ranges::find_if(indexes, [&](const IndexDef& index) { return EqualsIgnoringCase(index.name, name); });
  return found != indexes.end() ? &*found : nullptr;
}

std::string Schema::Encode() const {
  stored::Schema record;
  record.set_version(version);
  record.set_model(static_cast<int>(model));
  record.mutable_key()->Add(key.begin(), key.end());
  record.set_compression(static_cast<int>(compression));
  record.set_next_column_id(next_column_id);
  for (const TableColumn& column : columns) {
    stored::Schema::Column& out = *record.add_columns();
    out.set_id(column.id);
    out.set_name(column.def.name);
    out.set_type(column.def.type.Pack());
    out.set_not_null(!column.def.nullable);
    out.set_max_length(column.def.max_length);
    out.set_comment(column.def.comment);
    out.set_merge(static_cast<int>(column.merge));
    out.set_default_value(column.default_value.ToBytes());
    out.set_defaults_to_now(column.defaults_to_now);
    out.set_absent_value(column.absent_value.ToBytes());
  }
  for (const IndexDef& index : indexes) {
    stored::Schema::Index& out = *record.add_indexes();
    out.set_id(index.id);
    out.set_name(index.name);
    out.mutable_columns()->Add(index.columns.begin(), index.columns.end());
    out.mutable_included()->Add(index.included.begin(), index.included.end());
    out.set_comment(index.comment);
  }
  return record.SerializeAsString();
}

Schema Schema::Decode(const std::string& bytes) {
  stored::Schema record;
  if (!record.ParseFromString(bytes)) Fail(ErrorCode::kOther, "Malformed table schema");
  const auto ids = [](const auto& list) { return std::vector<ColumnId>(list.begin(), list.end()); };
  Schema schema{record.version(),
                static_cast<KeyModel>(record.model()),
                {},
                ids(record.key()),
                {},
                static_cast<Compression>(record.compression()),
                record.next_column_id()};
  for (const stored::Schema::Column& column : record.columns()) {
    schema.columns.push_back(
        {column.id(),
         {column.name(), Type::Unpack(column.type()), !column.not_null(), column.max_length(), column.comment()},
         static_cast<Merge>(column.merge()),
         Value::FromBytes(column.default_value()),
         column.defaults_to_now(),
         Value::FromBytes(column.absent_value())});
  }
  for (const stored::Schema::Index& index : record.indexes()) {
    schema.indexes.push_back({index.id(), index.name(), ids(index.columns()), ids(index.included()), index.comment()});
  }
  return schema;
}

}  // namespace trawl::olap
