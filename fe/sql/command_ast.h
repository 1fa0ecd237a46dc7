#pragma once

#include "fe/sql/ast.h"

// The statements that neither are queries nor concern OLAP tables.
namespace trawl::sql {

struct Explain {
  Select select;
  bool analyzes = false;
  bool is_json = false;
};

using Properties = std::vector<std::pair<std::string, std::string>>;

struct CreateDatabase {
  Name name;
  bool if_not_exists;
};

struct CreateEsTable {
  Name name;
  bool if_not_exists;
  std::vector<ColumnDef> columns;
  std::string comment;
  Properties properties;
};

struct CreateView {
  bool replaces;
  bool if_not_exists;
  Name name;
  std::vector<std::string> columns;
  Select select;
  std::string text;  // of the SELECT
};

struct CreateCatalog {
  std::string name;
  bool if_not_exists;
  std::string comment;
  Properties properties;
};

enum class ObjectKind : uint8_t { kCatalog, kDatabase, kTable, kView };

struct Drop {
  ObjectKind kind;
  Name name;
  bool if_exists;
};

struct AlterProperties {
  ObjectKind kind;
  Name name;
  Properties properties;
};

struct AlterNodes {
  enum class Action : uint8_t { kAddBackend, kDropBackend, kDecommission, kCancelDecommission, kDropFrontend };

  Action action;
  std::vector<std::string> addresses;
};

struct CreateImage {};

// USE, SWITCH and SET CATALOG.
struct Use {
  ObjectKind kind;
  Name name;
};

struct Assignment {
  std::string variable;
  bool is_user_variable = false;
  std::optional<Expr> value;  // none for DEFAULT
};

struct Set {
  std::vector<Assignment> assignments;
};

struct AccountName {
  std::string user;  // empty for the session's own account
  std::string host = "%";
};

// CREATE, ALTER and DROP USER, and SET PASSWORD.
struct ChangeAccounts {
  enum class Action : uint8_t { kCreate, kSetPassword, kDrop };

  Action action;
  bool is_lenient = false;  // IF EXISTS, or IF NOT EXISTS
  std::vector<AccountName> accounts;
  std::vector<std::string> passwords;
};

// GRANT and REVOKE.
struct Grant {
  bool revokes;
  std::vector<std::string> privileges;  // in upper case
  std::optional<ObjectKind> kind;       // none for everything
  Name name;                            // empty for the current catalog or database
  bool is_of_every_scope = false;       // a REVOKE with no ON
  std::vector<AccountName> accounts;
};

struct Show {
  enum class Subject : uint8_t {
    kBackends,
    kCatalogs,
    kCharacterSets,
    kCollations,
    kColumns,
    kCreateCatalog,
    kCreateDatabase,
    kCreateTable,
    kDatabases,
    kEngines,
    kEvents,
    kFrontends,
    kFunctions,
    kGrants,
    kHealth,
    kIndexes,
    kPartitions,
    kPlugins,
    kPrivileges,
    kProcessList,
    kQueries,
    kRoutines,
    kStatus,
    kTables,
    kTableStatus,
    kTablets,
    kTriggers,
    kUsers,
    kVariables,
    kWarnings,
  };

  Subject subject = Subject::kBackends;
  bool is_full = false;
  Name name;
  std::vector<std::string> partitions;
  std::optional<std::string> like;
  Select clauses;  // its WHERE, ORDER BY and LIMIT
  bool is_global = false;
  AccountName account;  // whose grants
};

struct Kill {
  uint64_t connection;
  bool only_query;
};

// Each statement commits by itself, so these only keep track of what a ROLLBACK could not undo.
enum class TransactionControl : uint8_t { kBegin, kBeginReadOnly, kCommit, kRollback };

}  // namespace trawl::sql
