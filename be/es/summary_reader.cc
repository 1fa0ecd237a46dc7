#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <map>

#include "be/es/hits_decoder.h"
#include "be/es/readers.h"
#include "be/es/row_writer.h"
#include "core/column/datetime.h"

namespace trawl::be {
namespace {

using es::FieldKind;
using es::Json;

// Past this many pages of documents that were written since the plan was made, a scan is as quick.
constexpr int64_t kMaxUnvettedPages = 50;

void Require(bool holds) {
  if (!holds) Fail(ErrorCode::kSourceRefused, "The server's aggregate may not be exact");
}

// The server computes metrics in doubles, which hold integers only so far.
Int128 ExactInteger(double value) {
  Require(std::abs(value) < 0x1p53);
  return static_cast<int64_t>(value);
}

// Turns the reply to SplitRequests::Summarize into rows, and checks each thing that could make them inexact.
class SummaryDecoder {
 public:
  explicit SummaryDecoder(const es::IndexRead& read)
      : read_(read),
        summary_(*read.scan().summary),
        zone_(TimeZone::Named(read.scan().time_zone)),
        keys_(summary_.keys.size()) {
    for (const es::Summary::Key& key : summary_.keys) outputs_.push_back(WriterOf(key.column));
    for (const es::Summary::Metric& metric : summary_.metrics) {
      const bool is_count = metric.kind == AggregateKind::kCount;
      const Type type = is_count ? kBigInt : AggregateType(metric.kind, read.scan().columns[*metric.column].type);
      es::Field field = is_count ? es::Field() : read.field(*metric.column);
      if (metric.kind == AggregateKind::kSum) field.type = type;
      outputs_.emplace_back(ColumnDef{"", type}, std::move(field), zone_);
      if (metric.column && !read.field(*metric.column).is_uniform())
        measured_.try_emplace(*metric.column, WriterOf(*metric.column));
    }
  }

  Batch Decode(const Json& reply) {
    const Json& top = reply.contains("aggregations") ? reply["aggregations"] : reply;
    const int64_t total = es::TotalHits(reply);
    if (total == 0) return {};
    Require(top.value("/suspects/doc_count"_json_pointer, 0) == 0);
    ReadLevel(top, total, 0);
    for (const auto& [column, measured] : measured_) {
      Require(measured.values == total - top.at(fmt::format("without_{}", column)).at("doc_count").get<int64_t>());
    }
    Batch batch{{}, rows_};
    for (FieldWriter& output : outputs_) batch.columns.push_back(output.Finish());
    return batch;
  }

 private:
  struct Measured {
    explicit Measured(FieldWriter writer) : checker(std::move(writer)) {}
    FieldWriter checker;  // takes the extremes, to see that they fit the column
    int64_t values = 0;
  };

  FieldWriter WriterOf(size_t column) const { return {read_.scan().columns[column], read_.field(column), zone_}; }

  // The groups of a level must share its documents out exactly, or some document is in two of them, or in none.
  void ReadLevel(const Json& level, int64_t documents, size_t key) {
    if (documents == 0) return;
    if (key == keys_.size()) return AddRow(level, documents);
    if (read_.field(summary_.keys[key].column).is_uniform()) return ReadLevel(level, documents, key + 1);
    const Json& groups = level.at("groups");
    Require(groups.value("sum_other_doc_count", 0) == 0);
    const auto read_group = [&](const Json& group, const Json* value) {
      const auto count = group.at("doc_count").get<int64_t>();
      documents -= count;
      keys_[key] = value;
      ReadLevel(group, count, key + 1);
    };
    for (const Json& group : groups.at("buckets")) read_group(group, &group.at("key"));
    read_group(level.at("missing"), nullptr);
    Require(documents == 0);
  }

  void AddRow(const Json& group, int64_t documents) {
    for (size_t i = 0; i < keys_.size(); ++i) AddKey(summary_.keys[i], keys_[i], outputs_[i]);
    for (auto& [column, measured] : measured_) {
      const Json& stats = group.at(std::to_string(column));
      measured.values += ValueCount(stats);
      if (!stats.contains("min") || ValueCount(stats) == 0) continue;
      for (const char* end : {"min", "max"}) AddNumber(stats[end], measured.checker);
    }
    for (size_t i = 0; i < summary_.metrics.size(); ++i)
      AddMetric(summary_.metrics[i], group, documents, outputs_[keys_.size() + i]);
    for (FieldWriter& output : outputs_) output.EndDocument();
    ++rows_;
  }

  void AddKey(const es::Summary::Key& key, const Json* value, FieldWriter& output) const {
    const es::Field& field = output.field();
    if (field.kind == FieldKind::kConstant) return output.AddText(field.constant);
    if (value == nullptr) return;
    if (field.kind == FieldKind::kString) return output.AddText(value->get_ref<const std::string&>());
    if (field.kind == FieldKind::kInteger) return output.AddInteger(value->get<int64_t>());
    if (key.span_ms > 0) {
      // A span stands for its documents only if clocks do not change within it, and it keeps in step with them.
      // Before 1970, DIV rounds the other way.
      const int64_t start = value->get<int64_t>() * 1000;
      const int64_t span = key.span_ms * 1000;
      Require(start >= 0 && zone_.ToWallClock(start + span - 1) - zone_.ToWallClock(start) == span - 1);
      Require(zone_.fixed_offset() || zone_.ToWallClock(start) % span == 0);
    }
    AddNumber(*value, output);
  }

  static int64_t ValueCount(const Json& stats) {
    return stats.at(stats.contains("count") ? "count" : "value").get<int64_t>();
  }

  static void AddNumber(const Json& number, FieldWriter& output) {
    const auto value = number.get<double>();
    if (output.field().kind == FieldKind::kFloating) return output.AddFloating(value);
    if (output.field().kind == FieldKind::kBoolean) return output.AddBoolean(value != 0);
    if (output.field().kind == FieldKind::kInteger) return output.AddInteger(ExactInteger(value));
    Require(std::abs(value) < 0x1p50);  // far past the year 9999, and still safe to multiply
    output.AddInstant(static_cast<int64_t>(value) * 1000);
  }

  void AddMetric(const es::Summary::Metric& metric, const Json& group, int64_t documents, FieldWriter& output) const {
    if (!metric.column) return output.AddInteger(documents);
    const Json* stats = measured_.contains(*metric.column) ? &group.at(std::to_string(*metric.column)) : nullptr;
    const int64_t count = stats != nullptr ? ValueCount(*stats) : 0;
    if (metric.kind == AggregateKind::kCount) return output.AddInteger(count);
    if (count == 0) return;
    if (metric.kind == AggregateKind::kSum && output.field().kind == FieldKind::kInteger) {  // so is every partial sum
      ExactInteger(static_cast<double>(count) *
                   std::max(-stats->at("min").get<double>(), stats->at("max").get<double>()));
    }
    AddNumber(stats->at(std::string(AggregateName(metric.kind))), output);
  }

  const es::IndexRead& read_;
  const es::Summary& summary_;
  const TimeZone zone_;
  std::vector<const Json*> keys_;  // of the group being read; null for NULL
  std::vector<FieldWriter> outputs_;
  std::map<size_t, Measured> measured_;
  size_t rows_ = 0;
};

struct Summarized {
  Batch rows;
  int64_t unvetted = 0;  // how many of the documents are
  es::SeqNoPage unvetted_range{0, 0};
};

// Whatever is wrong, from too many buckets to a value that does not fit, a scan gives the rows or the true error.
Summarized DecodeOrRefuse(const SplitReader& split, const es::HttpReply& reply) {
  if (reply.failure) split.client.Check(reply);
  try {
    const Json body = split.client.Parse(reply);
    Summarized result{SummaryDecoder(split.read).Decode(body),
                      body.value("/aggregations/unvetted/doc_count"_json_pointer, int64_t{0})};
    if (result.unvetted == 0) return result;
    const int64_t last = body.at("/aggregations/unvetted/last/value"_json_pointer);
    result.unvetted_range = {split.requests.FirstUnvetted().value(), last + 1};
    Require(last - result.unvetted_range.begin < kMaxUnvettedPages * split.read.index().page_rows);
    return result;
  } catch (const std::exception& error) {
    throw Error(ErrorCode::kSourceRefused, error.what());
  }
}

}  // namespace

BatchStream ReadSummary(const SplitReader& split) {
  const Future<es::HttpReply> sent = split.Send(split.requests.Summarize());
  const es::HttpReply reply = co_await sent;
  split.Received(reply);
  Summarized summarized = DecodeOrRefuse(split, reply);

  // Decoding the _source of the documents that came after the vetting fails if one has several values.
  const int64_t width = split.read.index().page_rows;
  for (auto [begin, end] = summarized.unvetted_range; begin < end; begin += width) {
    const Future<es::HttpReply> asked =
        split.Send(split.requests.SourcePage("", {begin, std::min(begin + width, end)}, false));
    const es::HttpReply page = co_await asked;
    split.Received(page);
    summarized.unvetted -=
        static_cast<int64_t>(HitsDecoder(split.read, es::ReadPath::kSource, split.client).Decode(page).documents.rows);
  }
  Require(summarized.unvetted == 0);  // or one has been rewritten since it was counted
  co_yield std::move(summarized.rows);
}

}  // namespace trawl::be
