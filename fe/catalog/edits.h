#pragma once

#include "fe/catalog/snapshot.h"
#include "proto/catalog.pb.h"

namespace trawl::fe {

// Between the catalog and its stored records.

// The one way in which a snapshot changes, for DDL and for replay alike.
void Apply(const stored::Edit& edit, Snapshot& snapshot);

// The edit that makes `snapshot` from nothing.
stored::Edit ImageOf(const Snapshot& snapshot);

void RecordTable(const TableName& name, const TableDef& table, stored::Edit& edit);
void RecordCatalog(const std::string& name, const Properties& properties, const std::string& comment,
                   stored::Edit& edit);
void RecordArrayFields(const TableName& name, const FieldSet& fields, stored::Edit& edit);
// A time of 0 forgets it.
void RecordLabel(const std::string& database, const std::string& label, int64_t time, stored::Edit& edit);
void RecordAccount(const Account& account, stored::Account& record);
void RecordName(const TableName& name, stored::TableName& record);
void RecordBackend(const BackendDef& backend, stored::Backend& record);

}  // namespace trawl::fe
