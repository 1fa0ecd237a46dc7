#include "be/es/packed_page.h"

#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "be/es/json_cursor.h"
#include "core/base/error.h"
#include "core/base/utf8.h"

namespace trawl::be {
namespace {

[[noreturn]] void FailMalformed() {
  Fail(ErrorCode::kSourceRefused, "The server sent a malformed page of packed columns");
}

}  // namespace

PackedPage::PackedPage(const es::HttpReply& reply, const es::Client& client) {
  client.Check(reply);
  try {
    thread_local simdjson::dom::parser parser;
    const simdjson::dom::element body = parser.parse(reply.body.data(), reply.body.size(), false);
    client.CheckWhole(reply, body["timed_out"].get_bool(), es::Json::parse(simdjson::to_string(body["_shards"])));
    if (std::string_view id; body["pit_id"].get(id) == simdjson::SUCCESS) pit_id_ = id;
    for (const simdjson::dom::element slice : body["aggregations"]["page"]["value"].get_array()) {
      if (slice.is_null()) continue;
      status_ = std::max(status_, static_cast<es::PackedStatus>(slice.at(0).get_uint64().value()));
      documents_left_ += slice.at(1).get_uint64();
      const std::string_view encoded = slice.at(2).get_string();
      std::string numbers;
      if (!absl::Base64Unescape({encoded.data(), encoded.size()}, &numbers)) FailMalformed();
      numbers_ = numbers_.empty() ? std::move(numbers) : numbers_ + numbers;
      text_ += slice.at(3).get_string().value();
    }
  } catch (const simdjson::simdjson_error&) {
    FailMalformed();
  }
  is_ascii_ = IsAscii(text_);
}

uint64_t PackedPage::ReadFixed() {
  uint64_t bits = 0;
  if (numbers_.size() - numbers_read_ < sizeof(bits)) FailMalformed();
  std::memcpy(&bits, &numbers_[numbers_read_], sizeof(bits));
  numbers_read_ += sizeof(bits);
  return bits;
}

int64_t PackedPage::ReadVarint() {
  uint64_t bits = 0;
  for (int shift = 0; shift < 64 && numbers_read_ < numbers_.size(); shift += 7) {
    const auto byte = static_cast<uint8_t>(numbers_[numbers_read_++]);
    bits |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return static_cast<int64_t>((bits >> 1) ^ -(bits & 1));
  }
  FailMalformed();
}

std::string_view PackedPage::ReadText(int64_t units) {
  const std::string_view rest = std::string_view(text_).substr(text_read_);
  size_t bytes = is_ascii_ ? units : 0;
  for (; !is_ascii_ && units > 0 && bytes < rest.size(); --units) {
    const int length = std::max(1, std::countl_one(static_cast<uint8_t>(rest[bytes])));
    bytes += length;
    units -= length == 4 ? 1 : 0;
  }
  if (bytes > rest.size() || (!is_ascii_ && units != 0)) FailMalformed();
  text_read_ += bytes;
  return rest.substr(0, bytes);
}

void PackedPage::ReadBatch(RowWriter& rows) {
  for (; documents_left_ > 0 && rows.rows() < kBatchRows; --documents_left_) {
    for (FieldWriter& writer : rows.fields()) {
      if (numbers_read_ == numbers_.size()) FailMalformed();
      if (numbers_[numbers_read_++] == 0) continue;
      switch (writer.field().kind) {
        case es::FieldKind::kInteger:
          writer.AddInteger(ReadVarint());
          break;
        case es::FieldKind::kString:
          writer.AddText(ReadText(ReadVarint()));
          break;
        case es::FieldKind::kDate:
          writer.AddInstant(ReadVarint());
          break;
        case es::FieldKind::kBoolean:
          writer.AddBoolean(ReadVarint() != 0);
          break;
        default:
          writer.AddFloating(std::bit_cast<double>(ReadFixed()));
      }
    }
    rows.EndDocument();
  }
  if (documents_left_ == 0 && (numbers_read_ < numbers_.size() || text_read_ < text_.size())) FailMalformed();
}

}  // namespace trawl::be
