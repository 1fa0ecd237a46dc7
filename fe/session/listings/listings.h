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

// Whom a listing is for. It shows only what their account may see.
struct Viewer {
  const Services& services;
  const SessionState& session;
  StatementEnvironment& environment;
  const Access access = environment.access();
};

struct ListingRequest : Viewer {
  const sql::Show& show;
};

inline Value Text(std::string_view text) { return Value::Text(std::string(text)); }
inline Value TextOrNull(std::string_view text) { return text.empty() ? Value() : Text(text); }

// A time for people to read, in the session's zone; NULL for 0.
Value WallClock(int64_t seconds, const SessionState& session);

// catalog_listings.cc
Listing ListCatalogs(const ListingRequest& request);
Listing ListDatabases(const ListingRequest& request);
Listing ListTables(const ListingRequest& request);
Listing ListTableStatus(const ListingRequest& request);
Listing ListColumns(const ListingRequest& request);
Listing ListCreateTable(const ListingRequest& request);
Listing ListCreateDatabase(const ListingRequest& request);
Listing ListCreateCatalog(const ListingRequest& request);

// account_listings.cc
Listing ListGrants(const ListingRequest& request);
Listing ListUsers(const ListingRequest& request);
Listing ListPrivileges(const ListingRequest& request);

// olap_listings.cc
Listing ListPartitions(const ListingRequest& request);
Listing ListTablets(const ListingRequest& request);
Listing ListIndexes(const ListingRequest& request);
// The rows of SHOW TABLETS, and of SHOW INDEX.
std::vector<std::vector<Value>> DescribeReplicas(const std::vector<PartitionPtr>& partitions, const Services& services);
std::vector<std::vector<Value>> DescribeIndexes(const std::string& table, const olap::Schema& schema);
// The latest version, and the rows and bytes of one replica of each tablet.
olap::ReplicaStatus TotalOf(const std::vector<PartitionPtr>& partitions, const ReplicaTracker& tracker);

// server_listings.cc
Listing ListBackends(const ListingRequest& request);
Listing ListFrontends(const ListingRequest& request);
Listing ListHealth(const ListingRequest& request);
Listing ListProcesses(const ListingRequest& request);
Listing ListStatus(const ListingRequest& request);
Listing ListVariables(const ListingRequest& request);
Listing ListFunctions(const ListingRequest& request);
Listing ListWarnings(const ListingRequest& request);

}  // namespace trawl::fe
