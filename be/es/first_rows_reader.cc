#include <cmath>
#include <utility>

#include "be/es/hits_decoder.h"
#include "be/es/readers.h"
#include "be/es/row_writer.h"
#include "core/column/datetime.h"
#include "core/column/decimal.h"

namespace trawl::be {
namespace {

// Whether the server may have ranked this value otherwise than SQL does, against a row that it then left out.
bool MayBeMisranked(const es::IndexRead& read, const SortKey& key, const Value& value, const TimeZone& zone) {
  const es::Field& field = read.field(key.column);
  const Type type = read.scan().columns[key.column].type;
  if (field.kind == es::FieldKind::kInteger) {  // it sorts a missing value as the least or the greatest integer
    if (value.is_null()) return !key.nulls_first;
    const double magnitude =
        std::abs(type == kDouble ? value.floating() : DecimalToDouble(value.integer(), type.scale));
    return magnitude >= 0x1p63 || magnitude == INT32_MAX || magnitude == -double{INT32_MIN} ||
           (magnitude == 0 && field.type == kLargeInt);
  }
  const bool has_nanos = field.type == kDateTimeMicros;  // a missing one may be sorted as 1970 began
  if (value.is_null()) return has_nanos && !key.nulls_first;
  if (has_nanos && std::abs(value.int64() * (type == kDate ? kMicrosPerDay : 1)) <= kMicrosPerDay) return true;
  if (field.kind == es::FieldKind::kFloating) {  // it holds -0.0 to be less than 0.0, where SQL asks the next key
    return value.floating() == 0 && &key != &read.scan().order.back();
  }
  if (field.kind != es::FieldKind::kDate || type == kDate) return false;
  const TimeZone::Instants instants = zone.ToInstants(value.int64());  // an hour that comes twice
  return instants.first != instants.last;
}

bool HasTrustedOrder(const es::IndexRead& read, const Batch& documents) {
  const TimeZone zone = TimeZone::Named(read.scan().time_zone);
  for (const SortKey& key : read.scan().order) {
    for (size_t row = 0; row < documents.rows; ++row) {
      if (MayBeMisranked(read, key, documents.columns[key.column].ValueAt(row), zone)) return false;
    }
  }
  return true;
}

}  // namespace

BatchStream ReadFewRows(const SplitReader& split) {
  const Future<es::HttpReply> sent = split.Send(split.requests.FewRows());
  const es::HttpReply reply = co_await sent;
  split.Received(reply);
  const HitsPage page = HitsDecoder(split.read, es::ReadPath::kSource, split.client).Decode(reply);
  if (page.documents.rows >= es::kFewRowsAsked || page.terminated_early)
    Fail(ErrorCode::kSourceRefused, "More documents match than were expected");
  co_yield ScanOutput(split.read, page.documents);
}

BatchStream ReadFirstRows(const SplitReader& split) {
  const Future<es::HttpReply> sent = split.Send(split.requests.FirstRows());
  const es::HttpReply reply = co_await sent;
  split.Received(reply);
  const HitsPage page = HitsDecoder(split.read, es::ReadPath::kSource, split.client).Decode(reply);
  Batch output = ScanOutput(split.read, page.documents);
  const bool has_every_match = std::cmp_less(page.documents.rows, split.read.scan().limit) && !page.terminated_early;
  const bool has_enough = std::cmp_equal(output.rows, split.read.scan().limit);
  if (!has_every_match && !(has_enough && page.suspects == 0 && HasTrustedOrder(split.read, page.documents))) {
    Fail(ErrorCode::kSourceRefused, "The server's first rows may not be the right ones");
  }
  co_yield std::move(output);
}

}  // namespace trawl::be
