#include <algorithm>
#include <optional>
#include <set>

#include "fe/binder/binder.h"
#include "fe/olap/table_definition.h"
#include "fe/session/statements/transaction.h"

namespace trawl::fe {
namespace {

// The result gives the columns whatever the statement leaves out.
sql::CreateOlapTable WithColumnsOf(const std::vector<ColumnDef>& result, sql::CreateOlapTable create) {
  if (create.columns.empty()) create.columns.resize(result.size());
  if (create.columns.size() != result.size())
    Fail(ErrorCode::kColumnCount, "The table has {} columns, but the SELECT gives {}", create.columns.size(),
         result.size());
  for (size_t i = 0; i < result.size(); ++i) {
    ColumnDef& column = create.columns[i].def;
    if (!column.type.is_null()) continue;
    const Type type = result[i].type;
    column = {column.name.empty() ? result[i].name : column.name,
              !type.element().is_null() ? type
              : type.is_array()         ? Type::ArrayOf(kString)
                                        : kString,
              result[i].nullable, result[i].max_length};
  }
  return create;
}

void CreateOnce(const sql::CreateOlapTable& create, const TableName& name, StatementEnvironment& environment,
                const StatementCall& call) {
  CatalogStore& catalog = call.services.catalog;
  const std::shared_ptr<const Snapshot> snapshot = catalog.snapshot();
  if (!snapshot->IsNameFree(name, create.if_not_exists)) return;
  if (create.select) environment.Admit();
  const TableDefiner definer(catalog, call.services.membership.All(), environment);
  std::optional<logical::Plan> rows;
  std::string comment = create.comment;
  OlapTableDef table;
  if (create.select) {
    rows = BindSelect(*create.select, environment);
    table = definer.Define(name, WithColumnsOf(rows->result, create));
  } else if (!create.like.empty()) {
    const TableName model = call.session.TableNamed(create.like);
    table = definer.DefineLike(name, *snapshot->OlapTable(model));
    comment = snapshot->Table(model.database, model.table)->comment;
  } else {
    table = definer.Define(name, create);
  }

  const Claim replicas = call.services.olap.admin.Create(table, table.partitions, *environment.query());
  if (rows) {
    Transaction transaction(name, std::make_shared<const OlapTableDef>(table), environment, call);
    StageRows(std::move(*rows), {}, environment.facts(), transaction);
    table = transaction.Prepare();
  }
  catalog.CreateOlapTable(name, comment, table, create.if_not_exists, environment.term());
}

void AlterOnce(const sql::AlterTable& alter, const TableName& name, StatementEnvironment& environment,
               const StatementCall& call) {
  ReplicaAdmin& admin = call.services.olap.admin;
  auto [old, lock] = LockTable(name, call.services, *environment.query());
  const TableDefiner definer(call.services.catalog, call.services.membership.All(), environment);
  OlapTableDef table = *old;
  for (const sql::TableChange& change : alter.changes) definer.Alter(change, table);
  const auto without = [](std::vector<PartitionPtr> these, const std::vector<PartitionPtr>& those) {
    const std::set<PartitionPtr> others(those.begin(), those.end());
    std::erase_if(these, [&](const PartitionPtr& partition) { return others.contains(partition); });
    return these;
  };
  const Claim replicas = admin.Create(table, without(table.partitions, old->partitions), *environment.query());
  call.services.catalog.ReplaceOlapTable(table, environment.term());
  lock.reset();

  admin.Drop(without(old->partitions, table.partitions));
  if (table.schema != old->schema) admin.SendSchema(table, *environment.query());
}

}  // namespace

void Execute(const sql::CreateOlapTable& create, const StatementCall& call) {
  const TableName name = InDefaultCatalog(call.session.TableNamed(create.name));
  CheckName(name.table);
  RunWithRetries(call, [&](StatementEnvironment& environment) { CreateOnce(create, name, environment, call); });
}

void Execute(const sql::AlterTable& alter, const StatementCall& call) {
  const TableName name = call.session.TableNamed(alter.name);
  RunWithRetries(call, [&](StatementEnvironment& environment) { AlterOnce(alter, name, environment, call); });
}

}  // namespace trawl::fe
