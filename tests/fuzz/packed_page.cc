// The input is a whole reply if it begins with a brace. Otherwise it is a count of documents, the length of the
// numbers, those, and the text.

#include "be/es/packed_page.h"

#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>

#include "core/base/bytes.h"
#include "core/base/text.h"
#include "core/es/mapping.h"
#include "core/expr/build.h"
#include "tests/fuzz/target.h"

namespace trawl::test {
namespace {

es::Scan ScanOfEachKind() {
  es::Json mappings;
  for (const char* type : {"boolean", "date", "float", "integer", "keyword"})
    mappings["properties"][type]["type"] = type;
  const es::Mapping mapping(mappings, {});
  es::Scan scan{.time_zone = "Asia/Kolkata", .indices = {{"index", "index"}}};
  for (const es::Field* field : mapping.leaves()) {
    scan.outputs.push_back(MakeColumn(scan.columns.size(), field->type));
    scan.columns.push_back({field->name, field->type});
    scan.indices[0].fields.push_back(*field);
  }
  return scan;
}

std::string ReplyOf(std::string_view input) {
  if (input.starts_with('{')) return std::string(input);
  ByteReader in(input, "input");
  const auto documents = in.Read<uint8_t>();
  const std::string numbers(in.Take(in.Read<uint8_t>()));
  std::string text;
  AppendJsonString(in.rest(), text);
  return fmt::format(
      R"({{"timed_out":false,"_shards":{{"total":1}},"aggregations":{{"page":{{"value":[[0,{},"{}",{}]]}}}}}})",
      documents, absl::Base64Escape(numbers), text);
}

}  // namespace

void Fuzz(std::string_view input) {
  static const es::Scan kScan = ScanOfEachKind();
  static const es::IndexRead kRead(kScan, kScan.indices[0]);
  static es::HttpClient http(1);
  es::HttpReply reply{"", 200};
  reply.body.append(ReplyOf(input));
  reply.body.reserve(reply.body.size() + es::HttpReply::kPadding);
  be::PackedPage page(reply, {http, std::make_shared<es::Connection>(), ""});
  for (be::RowWriter rows(kRead); page.documents_left() > 0;) {
    page.ReadBatch(rows);
    Require(rows.TakeDocuments().rows > 0);
  }
}

}  // namespace trawl::test
