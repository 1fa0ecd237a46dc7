#include "core/base/error.h"
#include "core/base/text.h"
#include "fe/sql/grammar.h"

namespace trawl::sql {
namespace {

CreateCatalog ParseCreateCatalog(TokenCursor& in) {
  CreateCatalog catalog{"", in.Accept("IF NOT EXISTS")};
  catalog.name = in.ExpectIdentifier("a catalog name");
  if (in.Accept("COMMENT")) catalog.comment = ParseComment(in);
  in.Expect("PROPERTIES");
  catalog.properties = ParseProperties(in);
  return catalog;
}

CreateView ParseCreateView(TokenCursor& in, bool replaces) {
  CreateView view{replaces, in.Accept("IF NOT EXISTS"), in.ExpectName("a view name")};
  if (in.Sees("(")) view.columns = ParseColumnNames(in);
  in.Expect("AS");
  const size_t begin = in.Peek().begin;
  view.select = ParseSelect(in);
  view.text = in.TextSince(begin);
  return view;
}

Statement ParseAlterSystem(TokenCursor& in) {
  if (in.Accept("CREATE IMAGE")) return CreateImage();
  using enum AlterNodes::Action;
  if (in.Accept("ADD BACKEND")) return ParseNodes(in, kAddBackend);
  if (in.AcceptAny({"DROP BACKEND", "DROPP BACKEND"})) return ParseNodes(in, kDropBackend);
  if (in.Accept("DECOMMISSION BACKEND")) return ParseNodes(in, kDecommission);
  if (in.AcceptAny({"DROP FRONTEND", "DROP FOLLOWER"})) return ParseNodes(in, kDropFrontend);
  if (in.SeesAny({"ADD FRONTEND", "ADD FOLLOWER", "ADD OBSERVER"}))
    Fail(ErrorCode::kNotSupported, "A frontend joins by itself; start it with the others' etcd_endpoints");
  in.FailExpecting("ADD BACKEND, DECOMMISSION BACKEND, DROP BACKEND, DROP FRONTEND or CREATE IMAGE");
}

}  // namespace

AlterNodes ParseNodes(TokenCursor& in, AlterNodes::Action action) {
  AlterNodes alter{action, in.List([&] { return in.ExpectString("host:port"); })};
  in.Accept("FORCE");
  return alter;
}

Properties ParseProperties(TokenCursor& in) {
  in.Expect("(");
  Properties properties;
  while (!in.Accept(")")) {
    std::string key = in.ExpectString("the name of a property");
    in.Expect("=");
    const bool is_bare = in.Is(TokenKind::kNumber) || in.SeesAny({"TRUE", "FALSE"});
    properties.emplace_back(std::move(key), is_bare ? in.Take().text : in.ExpectString("a value"));
    if (!in.Sees(")")) in.Expect(",");
  }
  return properties;
}

std::string ParseComment(TokenCursor& in) {
  in.Accept("=");
  return in.ExpectString("a comment");
}

Statement ParseCreate(TokenCursor& in) {
  if (in.Accept("USER")) return ParseUsers(in, ChangeAccounts::Action::kCreate);
  if (in.AcceptAny({"DATABASE", "SCHEMA"})) {
    const bool if_not_exists = in.Accept("IF NOT EXISTS");
    return CreateDatabase{in.ExpectName("a database name"), if_not_exists};
  }
  if (in.SeesAny({"UNIQUE INDEX", "FULLTEXT INDEX", "MATERIALIZED VIEW", "TEMPORARY TABLE"}))
    TokenCursor::FailUnsupported(ToUpper(fmt::format("CREATE {} {}", in.Peek().text, in.Peek(1).text)));
  const bool replaces = in.Accept("OR REPLACE");
  if (in.AcceptAny({"VIEW", "SQL SECURITY INVOKER VIEW"})) return ParseCreateView(in, replaces);
  if (replaces) in.FailExpecting("VIEW");
  if (in.AcceptAny({"INDEX", "LOCAL INDEX"})) return ParseCreateIndex(in);
  const bool is_external = in.Accept("EXTERNAL");
  if (in.Accept("CATALOG")) return ParseCreateCatalog(in);
  if (!in.Accept("TABLE")) in.FailExpecting("DATABASE, TABLE, VIEW, INDEX, CATALOG or USER");
  return ParseCreateTable(in, is_external);
}

Statement ParseDrop(TokenCursor& in) {
  if (in.Accept("USER")) return ParseUsers(in, ChangeAccounts::Action::kDrop);
  if (in.Accept("INDEX")) return ParseDropIndex(in);
  Drop drop{ObjectKind::kTable};
  if (in.AcceptAny({"DATABASE", "SCHEMA"})) {
    drop.kind = ObjectKind::kDatabase;
  } else if (in.Accept("CATALOG")) {
    drop.kind = ObjectKind::kCatalog;
  } else if (in.Accept("VIEW")) {
    drop.kind = ObjectKind::kView;
  } else if (!in.Accept("TABLE")) {
    in.FailExpecting("DATABASE, TABLE, VIEW, INDEX, CATALOG or USER");
  }
  drop.if_exists = in.Accept("IF EXISTS");
  drop.name = drop.kind == ObjectKind::kCatalog ? Name{in.ExpectIdentifier("a name")} : in.ExpectName("a name");
  in.Accept("FORCE");
  return drop;
}

Statement ParseAlter(TokenCursor& in) {
  if (in.Accept("USER")) return ParseUsers(in, ChangeAccounts::Action::kSetPassword);
  if (in.Accept("SYSTEM")) return ParseAlterSystem(in);
  const bool is_catalog = in.Accept("CATALOG");
  if (!is_catalog && !in.Accept("TABLE")) in.FailExpecting("SYSTEM, TABLE, CATALOG or USER");
  Name name = is_catalog ? Name{in.ExpectIdentifier("a name")} : in.ExpectName("a name");
  if (!is_catalog && !in.Sees("SET")) return ParseAlterTable(in, std::move(name));
  in.Expect("SET");
  in.Accept("PROPERTIES");
  return AlterProperties{is_catalog ? ObjectKind::kCatalog : ObjectKind::kTable, std::move(name), ParseProperties(in)};
}

}  // namespace trawl::sql
