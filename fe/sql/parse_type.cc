#include <algorithm>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "fe/sql/grammar.h"

namespace trawl::sql {
namespace {

const std::map<std::string, Type>& TypesByName() {
  constexpr Type kDecimal = Type::Decimal(10, 0);
  static const std::map<std::string, Type> kTypes = {
      {"BOOLEAN", kBoolean},     {"BOOL", kBoolean},       {"TINYINT", kTinyInt},
      {"SMALLINT", kSmallInt},   {"MEDIUMINT", kInt},      {"INT", kInt},
      {"INTEGER", kInt},         {"BIGINT", kBigInt},      {"SIGNED", kBigInt},
      {"UNSIGNED", kLargeInt},   {"LARGEINT", kLargeInt},  {"FLOAT", kFloat},
      {"DOUBLE", kDouble},       {"REAL", kDouble},        {"DECIMAL", kDecimal},
      {"NUMERIC", kDecimal},     {"DECIMAL32", kDecimal},  {"DECIMAL64", kDecimal},
      {"DECIMAL128", kDecimal},  {"DECIMALV2", kDecimal},  {"DECIMALV3", kDecimal},
      {"DATE", kDate},           {"DATEV2", kDate},        {"DATETIME", kDateTime},
      {"DATETIMEV2", kDateTime}, {"TIMESTAMP", kDateTime}, {"CHAR", kString},
      {"VARCHAR", kString},      {"STRING", kString},      {"TEXT", kString},
      {"MEDIUMTEXT", kString},   {"LONGTEXT", kString},    {"JSON", kJson}};
  return kTypes;
}

void ApplySizes(const std::vector<uint64_t>& sizes, ColumnDef& column) {
  const uint64_t size = sizes[0];
  if (column.type.is_decimal()) {
    const uint64_t scale = sizes.size() > 1 ? sizes[1] : 0;
    if (size < 1 || size > kMaxDecimalDigits || scale > size) {
      Fail(ErrorCode::kSyntax, "A DECIMAL has 1 to {} digits, of which some may follow the point", kMaxDecimalDigits);
    }
    column.type = Type::Decimal(static_cast<int>(size), static_cast<int>(scale));
  } else if (column.type == kDateTime) {
    if (size > kMaxFractionDigits)
      Fail(ErrorCode::kSyntax, "A DATETIME has at most {} digits of a second", kMaxFractionDigits);
    column.type = Type::DateTime(static_cast<int>(size));
  } else if (column.type.is_string()) {
    column.max_length = static_cast<uint32_t>(std::min<uint64_t>(size, INT32_MAX));
  }
}

ColumnDef ParseScalarType(TokenCursor& in) {
  if (!in.Is(TokenKind::kWord)) in.FailExpecting("a type");
  const std::string name = ToUpper(in.Take().text);
  const auto found = TypesByName().find(name);
  if (found == TypesByName().end()) {
    std::vector<std::string> names;
    for (const auto& [known, type] : TypesByName()) names.push_back(known);
    Fail(ErrorCode::kNotSupported, "Trawl has no type {}{}", Abbreviate(name), SuggestNearest(name, names));
  }
  ColumnDef column{"", found->second};
  if (name == "SIGNED" || name == "UNSIGNED") in.AcceptAny({"INTEGER", "INT"});
  if (name == "DOUBLE") in.Accept("PRECISION");
  if (in.Accept("(")) {
    ApplySizes(in.List([&] { return in.ExpectCount("a size"); }), column);
    in.Expect(")");
  }
  if (column.type.is_string() && in.AcceptAny({"CHARACTER SET", "CHARSET"})) in.Take();
  // The next wider integer holds every unsigned value.
  if (column.type.is_integer() && column.type != kLargeInt && in.Accept("UNSIGNED")) {
    column.type.id = static_cast<TypeId>(static_cast<int>(column.type.id) + 1);
  }
  return column;
}

}  // namespace

ColumnDef ParseType(TokenCursor& in) {
  if (!in.Accept("ARRAY")) return ParseScalarType(in);
  in.Expect("<");
  if (in.Sees("ARRAY")) TokenCursor::FailUnsupported("arrays of arrays; use ARRAY<JSON>");
  const Type element = ParseScalarType(in).type;
  in.Expect(">");
  return {"", Type::ArrayOf(element)};
}

}  // namespace trawl::sql
