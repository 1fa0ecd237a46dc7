// A statement is parsed, and a SELECT is also bound and optimized, which folds its constants.

#include "core/expr/build.h"
#include "fe/binder/binder.h"
#include "fe/optimizer/rules.h"
#include "fe/sql/lexer.h"
#include "fe/sql/parser.h"
#include "tests/fuzz/target.h"

namespace trawl::test {
namespace {

// Every name is a table with these columns, and no rows.
class AnyTable final : public fe::Environment {
 public:
  const fe::SessionFacts& facts() const override { return facts_; }
  std::optional<fe::SystemTable> FindSystemTable(const sql::Name&) override {
    const std::vector<ColumnDef> columns = {{"id", kBigInt},   {"n", kInt},  {"s", kString},
                                            {"ts", kDateTime}, {"j", kJson}, {"a", Type::ArrayOf(kInt)}};
    return fe::SystemTable{columns, [columns](const ExprList&) { return BatchBuilder(TypesOf(columns)).Finish(); }};
  }
  std::optional<fe::View> FindView(const sql::Name&) override { return std::nullopt; }
  std::shared_ptr<const fe::Table> OpenTable(const sql::Name&) override { Fail(ErrorCode::kUnknownTable, "No table"); }
  ExprPtr SystemVariable(const std::string& name) const override { return MakeString(name); }
  ExprPtr UserVariable(const std::string&) const override { return MakeNull(); }

 private:
  const fe::SessionFacts facts_{"catalog", "database", "root@localhost", "8", "Europe/Berlin"};
};

}  // namespace

void Fuzz(std::string_view input) {
  sql::MaskSecrets(input);
  size_t position = 0;
  const sql::Statement statement = sql::ParseStatement(input, position);
  Require(position <= input.size());
  if (const auto* select = std::get_if<sql::Select>(&statement)) {
    AnyTable environment;
    fe::logical::Plan plan = fe::BindSelect(*select, environment);
    fe::ShapePlan(plan);
  }
}

}  // namespace trawl::test
