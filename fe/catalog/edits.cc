#include "fe/catalog/edits.h"

#include <algorithm>

#include "core/base/error.h"
#include "fe/catalog/olap_records.h"

namespace trawl::fe {
namespace {

using StoredProperties = google::protobuf::RepeatedPtrField<stored::Property>;

Properties Read(const StoredProperties& records) {
  Properties properties;
  for (const stored::Property& record : records) properties[record.key()] = record.value();
  return properties;
}

void Write(const Properties& properties, StoredProperties& records) {
  for (const auto& [key, value] : properties) {
    stored::Property& record = *records.Add();
    record.set_key(key);
    record.set_value(value);
  }
}

template <typename Change>
void ChangeDatabase(Snapshot& snapshot, const std::string& name, Change change) {
  DatabaseDef database = snapshot.Database(name);
  change(database);
  snapshot.databases.Put(name, std::move(database));
}

void ApplyChange(const stored::PutTable& put, Snapshot& snapshot) {
  TableDef table{{}, Read(put.properties()), put.comment(), put.olap_id()};
  if (const stored::View& view = put.view(); put.has_view())
    table.view = {
        view.select(), {view.home().begin(), view.home().end()}, {view.columns().begin(), view.columns().end()}};
  for (const stored::Column& column : put.columns()) {
    table.columns.push_back(
        {column.name(), Type::Unpack(column.type()), !column.not_null(), column.max_length(), column.comment()});
  }
  ChangeDatabase(snapshot, put.database(), [&](DatabaseDef& database) {
    database.tables.Put(put.name(), std::make_shared<const TableDef>(std::move(table)));
  });
}

void EraseName(const stored::TableName& name, Snapshot& snapshot) {
  ChangeDatabase(snapshot, name.database(), [&](DatabaseDef& database) {
    database.tables.Erase(name.name());
    database.array_fields.Erase(name.name());
  });
}

void DropTable(const stored::TableName& name, Snapshot& snapshot) {
  snapshot.olap_tables.Erase(snapshot.Table(name.database(), name.name())->olap_id);
  EraseName(name, snapshot);
}

void DropDatabase(const std::string& name, Snapshot& snapshot) {
  snapshot.Database(name).tables.ForEach(
      [&](const std::string&, const auto& table) { snapshot.olap_tables.Erase(table->olap_id); });
  snapshot.databases.Erase(name);
}

void ApplyChange(const stored::RenameTable& rename, Snapshot& snapshot) {
  const stored::TableName& from = rename.from();
  ChangeDatabase(snapshot, rename.to().database(), [&](DatabaseDef& database) {
    database.tables.Put(rename.to().name(), snapshot.Table(from.database(), from.name()));
    database.array_fields.Put(rename.to().name(), snapshot.ArrayFields({"", from.database(), from.name()}));
  });
  EraseName(from, snapshot);
}

void ApplyChange(const stored::Publish& publish, Snapshot& snapshot) {
  OlapTableDef table = *snapshot.OlapTable(publish.table());
  table.Publish({publish.tablets().begin(), publish.tablets().end()}, publish.version(), publish.time());
  snapshot.olap_tables.Put(publish.table(), std::make_shared<const OlapTableDef>(std::move(table)));
}

void ApplyChange(const stored::MoveReplicas& move, Snapshot& snapshot) {
  for (const int64_t id : move.tables()) {
    OlapTableDef table = *snapshot.OlapTable(id);
    table.Move({{}, move.tablet(), move.bucket(), move.from(), move.to()});
    snapshot.olap_tables.Put(id, std::make_shared<const OlapTableDef>(std::move(table)));
  }
}

BackendDef Read(const stored::Backend& record) {
  return {record.id(), {record.host(), record.heartbeat_port()}, record.is_leaving()};
}

void ApplyChange(const stored::PutLabel& put, Snapshot& snapshot) {
  ChangeDatabase(snapshot, put.database(), [&](DatabaseDef& database) {
    put.time() != 0 ? database.labels.Put(put.label(), put.time()) : database.labels.Erase(put.label());
  });
}

void ApplyChange(const stored::PutCatalog& put, Snapshot& snapshot) {
  CatalogDef catalog{Read(put.properties()), put.comment()};
  if (const CatalogDef* old = snapshot.catalogs.Find(put.name())) catalog.array_fields = old->array_fields;
  snapshot.catalogs.Put(put.name(), std::move(catalog));
}

void ApplyChange(const stored::AddArrayFields& add, Snapshot& snapshot) {
  FieldSet fields = snapshot.ArrayFields({add.catalog(), add.database(), add.table()});
  fields.insert(add.fields().begin(), add.fields().end());
  if (add.catalog().empty()) {
    return ChangeDatabase(snapshot, add.database(),
                          [&](DatabaseDef& database) { database.array_fields.Put(add.table(), fields); });
  }
  CatalogDef catalog = snapshot.Catalog(add.catalog());
  catalog.array_fields.Put(add.table(), fields);
  snapshot.catalogs.Put(add.catalog(), std::move(catalog));
}

void ChangeAccount(const stored::Account& record, bool keeps, Snapshot& snapshot) {
  Account account{{{record.user(), record.host()}, record.id()},
                  {record.password_sha256_twice(), record.password_sha1_twice()}};
  for (const stored::Account::Grant& grant : record.grants())
    account.grants[GrantScope(grant.scope().begin(), grant.scope().end())] = grant.privileges();
  std::vector<AccountPtr> namesakes;
  if (const auto* old = snapshot.accounts.Find(record.user())) namesakes = *old;
  std::erase(namesakes, snapshot.FindAccount(account.key.name));
  if (keeps) namesakes.push_back(std::make_shared<const Account>(std::move(account)));
  namesakes.empty() ? snapshot.accounts.Erase(record.user()) : snapshot.accounts.Put(record.user(), namesakes);
}

void ApplyChange(const stored::Change& change, Snapshot& snapshot) {
  switch (change.kind_case()) {
    case stored::Change::kCreateDatabase:
      return snapshot.databases.Put(change.create_database().name(), {});
    case stored::Change::kDropDatabase:
      return DropDatabase(change.drop_database().name(), snapshot);
    case stored::Change::kPutTable:
      return ApplyChange(change.put_table(), snapshot);
    case stored::Change::kDropTable:
      return DropTable(change.drop_table(), snapshot);
    case stored::Change::kRenameTable:
      return ApplyChange(change.rename_table(), snapshot);
    case stored::Change::kPutOlapTable:
      return snapshot.olap_tables.Put(change.put_olap_table().id(),
                                      std::make_shared<const OlapTableDef>(ReadOlapTable(change.put_olap_table())));
    case stored::Change::kPublish:
      return ApplyChange(change.publish(), snapshot);
    case stored::Change::kPutLabel:
      return ApplyChange(change.put_label(), snapshot);
    case stored::Change::kClusterId:
      snapshot.cluster_id = change.cluster_id();
      return;
    case stored::Change::kPutCatalog:
      return ApplyChange(change.put_catalog(), snapshot);
    case stored::Change::kDropCatalog:
      return snapshot.catalogs.Erase(change.drop_catalog().name());
    case stored::Change::kAddArrayFields:
      return ApplyChange(change.add_array_fields(), snapshot);
    case stored::Change::kAddBackend:
      return snapshot.backends.push_back(Read(change.add_backend()));
    case stored::Change::kReplaceBackend:
      std::ranges::replace(snapshot.backends, change.replace_backend().id(), Read(change.replace_backend()),
                           &BackendDef::id);
      return;
    case stored::Change::kMoveReplicas:
      return ApplyChange(change.move_replicas(), snapshot);
    case stored::Change::kDropBackend:
      std::erase_if(snapshot.backends,
                    [&](const BackendDef& backend) { return backend.id == change.drop_backend().id(); });
      return;
    case stored::Change::kPutAccount:
      return ChangeAccount(change.put_account(), true, snapshot);
    case stored::Change::kDropAccount:
      return ChangeAccount(change.drop_account(), false, snapshot);
    case stored::Change::kNextId:
      snapshot.next_id = change.next_id();
      return;
    case stored::Change::KIND_NOT_SET:
      break;
  }
  Fail(ErrorCode::kOther,
       "The metadata holds a kind of change that this release does not know; it is from a later one");
}

}  // namespace

void Apply(const stored::Edit& edit, Snapshot& snapshot) {
  for (const stored::Change& change : edit.changes()) ApplyChange(change, snapshot);
}

stored::Edit ImageOf(const Snapshot& snapshot) {
  stored::Edit edit;
  edit.add_changes()->set_next_id(snapshot.next_id);
  edit.add_changes()->set_cluster_id(snapshot.cluster_id);
  snapshot.olap_tables.ForEach([&](int64_t, const OlapTablePtr& table) { RecordOlapTable(*table, edit); });
  for (const BackendDef& backend : snapshot.backends)
    RecordBackend(backend, *edit.add_changes()->mutable_add_backend());
  snapshot.accounts.ForEach([&](const std::string&, const std::vector<AccountPtr>& namesakes) {
    for (const AccountPtr& account : namesakes) RecordAccount(*account, *edit.add_changes()->mutable_put_account());
  });
  snapshot.databases.ForEach([&](const std::string& name, const DatabaseDef& database) {
    edit.add_changes()->mutable_create_database()->set_name(name);
    database.tables.ForEach([&](const std::string& table, const auto& def) {
      RecordTable({"", name, table}, *def, edit);
    });
    database.labels.ForEach([&](const std::string& label, int64_t time) { RecordLabel(name, label, time, edit); });
    database.array_fields.ForEach([&](const std::string& table, const FieldSet& fields) {
      RecordArrayFields({"", name, table}, fields, edit);
    });
  });
  snapshot.catalogs.ForEach([&](const std::string& name, const CatalogDef& catalog) {
    RecordCatalog(name, catalog.properties, catalog.comment, edit);
    catalog.array_fields.ForEach([&](const std::string& table, const FieldSet& fields) {
      RecordArrayFields({name, "", table}, fields, edit);
    });
  });
  return edit;
}

void RecordTable(const TableName& name, const TableDef& table, stored::Edit& edit) {
  stored::PutTable& put = *edit.add_changes()->mutable_put_table();
  put.set_database(name.database);
  put.set_name(name.table);
  put.set_comment(table.comment);
  put.set_olap_id(table.olap_id);
  if (table.view) {
    put.mutable_view()->set_select(table.view->select);
    put.mutable_view()->mutable_home()->Add(table.view->home.begin(), table.view->home.end());
    put.mutable_view()->mutable_columns()->Add(table.view->columns.begin(), table.view->columns.end());
  }
  Write(table.properties, *put.mutable_properties());
  for (const ColumnDef& column : table.columns) {
    stored::Column& record = *put.add_columns();
    record.set_name(column.name);
    record.set_type(column.type.Pack());
    record.set_not_null(!column.nullable);
    record.set_max_length(column.max_length);
    record.set_comment(column.comment);
  }
}

void RecordCatalog(const std::string& name, const Properties& properties, const std::string& comment,
                   stored::Edit& edit) {
  stored::PutCatalog& put = *edit.add_changes()->mutable_put_catalog();
  put.set_name(name);
  put.set_comment(comment);
  Write(properties, *put.mutable_properties());
}

void RecordArrayFields(const TableName& name, const FieldSet& fields, stored::Edit& edit) {
  if (fields.empty()) return;
  stored::AddArrayFields& add = *edit.add_changes()->mutable_add_array_fields();
  add.set_catalog(name.catalog);
  if (name.catalog.empty()) add.set_database(name.database);
  add.set_table(name.table);
  for (const std::string& field : fields) add.add_fields(field);
}

void RecordLabel(const std::string& database, const std::string& label, int64_t time, stored::Edit& edit) {
  stored::PutLabel& put = *edit.add_changes()->mutable_put_label();
  put.set_database(database);
  put.set_label(label);
  put.set_time(time);
}

void RecordAccount(const Account& account, stored::Account& record) {
  record.set_user(account.key.name.user);
  record.set_host(account.key.name.host);
  record.set_id(account.key.id);
  record.set_password_sha256_twice(account.password.sha256_twice);
  record.set_password_sha1_twice(account.password.sha1_twice);
  for (const auto& [scope, privileges] : account.grants) {
    stored::Account::Grant& grant = *record.add_grants();
    grant.mutable_scope()->Add(scope.begin(), scope.end());
    grant.set_privileges(privileges);
  }
}

void RecordName(const TableName& name, stored::TableName& record) {
  record.set_database(name.database);
  record.set_name(name.table);
}

void RecordBackend(const BackendDef& backend, stored::Backend& record) {
  record.set_id(backend.id);
  record.set_host(backend.heartbeat.host);
  record.set_heartbeat_port(backend.heartbeat.port);
  record.set_is_leaving(backend.is_leaving);
}

}  // namespace trawl::fe
