#pragma once

#include <string>
#include <vector>

#include "fe/session/statement_environment.h"

namespace trawl::fe {

// What a SHOW statement lists, before its LIKE and WHERE.
struct Listing {
  std::vector<ColumnDef> columns;
  std::vector<std::vector<Value>> rows;

  static std::vector<ColumnDef> TextColumns(std::initializer_list<std::string> names);
};

struct ListingRequest {
  const sql::Show& show;
  const Services& services;
  const SessionState& session;
  StatementEnvironment& environment;
};

inline Value Text(std::string_view text) { return Value::Text(std::string(text)); }

// A time for people to read, in the session's zone; NULL for 0.
Value TimeOfDay(int64_t seconds, const SessionState& session);

// catalog_listings.cc
Listing ListCatalogs(const ListingRequest& request);
Listing ListDatabases(const ListingRequest& request);
Listing ListTables(const ListingRequest& request);
Listing ListTableStatus(const ListingRequest& request);
Listing ListColumns(const ListingRequest& request);
Listing ListCreateTable(const ListingRequest& request);
Listing ListCreateCatalog(const ListingRequest& request);

// olap_listings.cc
Listing ListPartitions(const ListingRequest& request);
Listing ListTablets(const ListingRequest& request);
Listing ListIndexes(const ListingRequest& request);
// The rows of SHOW FULL COLUMNS.
std::vector<std::vector<Value>> DescribeColumns(const olap::Schema& schema);
// The latest version, and the rows and bytes of one replica of each tablet.
olap::ReplicaStatus TotalOf(const std::vector<PartitionPtr>& partitions, const ReplicaTracker& tracker);

// server_listings.cc
Listing ListBackends(const ListingRequest& request);
Listing ListFrontends(const ListingRequest& request);
Listing ListHealth(const ListingRequest& request);
Listing ListProcesses(const ListingRequest& request);
Listing ListVariables(const ListingRequest& request);
Listing ListFunctions(const ListingRequest& request);
Listing ListWarnings(const ListingRequest& request);

}  // namespace trawl::fe
