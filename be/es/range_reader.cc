#include <nlohmann/json.hpp>

#include <deque>
#include <optional>
#include <utility>

#include "be/es/hits_decoder.h"
#include "be/es/packed_page.h"
#include "be/es/readers.h"
#include "be/es/server_context.h"
#include "core/es/seq_no_pager.h"

namespace trawl::be {
namespace {

using Product = es::ServerVersion::Product;

constexpr double kPackedPageBytes = es::kPackedPageBudget / 3.0;
constexpr double kSourcePageFullness = 0.8;

// Documents of one kind, read through all ranges.
struct Pass {
  bool is_packed;
  bool only_suspects;
  int64_t documents;

  bool operator==(const Pass&) const = default;
};

struct Survey {
  es::SeqNoPage range{0, 0};
  std::vector<Pass> passes;
  double sum = 0;  // of the documents' _seq_no
};

Survey ReadSurvey(const es::Json& reply, bool is_packed, const std::string& index) {
  const int64_t total = es::TotalHits(reply);
  if (total == 0) return {};
  const auto seq_no = [&](const char* end) {
    const es::Json& value = reply.at("aggregations").at("numbers").at(end);
    if (!value.is_number() || value < 0) Fail(ErrorCode::kSourceRefused, "Index {} has no _seq_no to page by", index);
    return value.get<int64_t>();
  };
  const int64_t suspects = reply.value("/aggregations/suspects/documents/value"_json_pointer, int64_t{0});
  Survey survey{{seq_no("min"), seq_no("max") + 1}, {{is_packed, false, total - suspects}, {false, true, suspects}}};
  survey.sum = reply.at("aggregations").at("numbers").at("sum");
  std::erase_if(survey.passes, [](const Pass& pass) { return pass.documents == 0; });
  return survey;
}

double FirstPageDocuments(const es::IndexRead& read, const Pass& pass) {
  constexpr double kGuessedNumberBytes = 8;
  constexpr double kGuessedStringBytes = 32;
  if (!pass.is_packed) return kSourcePageFullness * static_cast<double>(read.index().page_rows);
  double bytes = 1;
  for (const size_t column : read.fetched_columns()) {
    bytes += read.field(column).kind == es::FieldKind::kString ? kGuessedStringBytes : kGuessedNumberBytes;
  }
  return kPackedPageBytes / bytes;
}

// The pages of one pass, some of them in flight.
class PageQueue {
 public:
  PageQueue(const SplitReader& split, const Survey& survey, const Pass& pass, const std::shared_ptr<ServerContext>& pit)
      : split_(split),
        pass_(pass),
        pit_(pit),
        pager_(survey.range, FirstPageDocuments(split.read, pass) *
                                 static_cast<double>(survey.range.end - survey.range.begin) /
                                 static_cast<double>(pass.documents)) {
    Fill();
  }

  bool empty() const { return in_flight_.empty(); }
  const Future<es::HttpReply>& front() const { return in_flight_.front().second; }

  // Done with the first page, which was that full; or too full to use, for nothing.
  void Pop(std::optional<double> fullness) {
    const es::SeqNoPage page = in_flight_.front().first;
    in_flight_.pop_front();
    if (fullness) {
      pager_.Observe(page, *fullness);
    } else if (!pager_.Split(page)) {
      Fail(ErrorCode::kSourceRefused, "Too many documents of index {} share a _seq_no", split_.read.index().name);
    }
    Fill();
  }

  void AskAgain() {
    for (auto& [page, reply] : in_flight_) reply = Ask(page);
  }

 private:
  Future<es::HttpReply> Ask(es::SeqNoPage page) const {
    const es::SplitRequests& requests = split_.requests;
    return split_.Send(pass_.is_packed ? requests.PackedPage(pit_->id(), page)
                                       : requests.SourcePage(pit_->id(), page, pass_.only_suspects));
  }

  void Fill() {
    while (std::ssize(in_flight_) < split_.read.index().pages_in_flight) {
      const std::optional<es::SeqNoPage> page = pager_.Next();
      if (!page) return;
      in_flight_.emplace_back(*page, Ask(*page));
    }
  }

  const SplitReader& split_;
  const Pass& pass_;
  const std::shared_ptr<ServerContext>& pit_;
  es::SeqNoPager pager_;
  std::deque<std::pair<es::SeqNoPage, Future<es::HttpReply>>> in_flight_;
};

std::optional<double> Fullness(const PackedPage& page) {
  if (page.status() == es::PackedStatus::kSeveralValues) {
    Fail(ErrorCode::kSeveralValues, "A document has several values in a column that is not an ARRAY");
  }
  if (page.status() != es::PackedStatus::kWhole) return std::nullopt;
  return static_cast<double>(page.bytes() + page.documents_left()) / kPackedPageBytes;
}

std::optional<double> Fullness(const HitsPage& page, const es::IndexScan& index) {
  if (page.total != page.documents.rows) return std::nullopt;
  return static_cast<double>(page.documents.rows) / (kSourcePageFullness * static_cast<double>(index.page_rows));
}

// The failure, if the reply tells of one after which another copy of the shard may serve.
std::optional<Error> LossIn(const es::HttpReply& reply, const es::Client& client) {
  try {
    client.Check(reply);
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kSourceLost && error.code() != ErrorCode::kSourceUnreachable) throw;
    return error;
  }
}

// A document has the same _seq_no on every copy, and any write takes its number away. So if a new point in time has as
// many in the surveyed range, with the same sum, they are the same. Fails with `loss` if not.
BatchStream Reopen(const SplitReader& split, Product product, const Survey& survey, bool is_packed, Error loss,
                   std::shared_ptr<ServerContext>& pit) {
  constexpr double kExactUpTo = 0x1p53;
  pit.reset();  // for its permit
  BatchStream opening = OpenPointInTime(split, product, pit);
  co_await opening;
  const Future<es::HttpReply> asked = split.Send(split.requests.Survey(pit->id(), is_packed, survey.range));
  const es::HttpReply reply = co_await asked;
  const Survey now = ReadSurvey(split.client.Parse(reply), is_packed, split.read.index().name);
  if (now.passes != survey.passes || now.sum != survey.sum || now.sum >= kExactUpTo) throw Error(loss);
  split.query.profile().Add(split.node, "reopened", 1);
}

}  // namespace

BatchStream OpenPointInTime(const SplitReader& split, Product product, std::shared_ptr<ServerContext>& pit) {
  const Future<ContextLimiter::Permit> asked = split.contexts.Acquire(split.client.first_choice());
  ContextLimiter::Permit permit = co_await asked;
  ServerContext::Kind kind{
      product == Product::kOpenSearch ? "pit_id" : "id", std::bind_front(es::SplitRequests::ClosePointInTime, product),
      std::bind_front(es::SplitRequests::RenewPointInTime, split.client.connection().keep_alive_seconds)};
  pit = std::make_shared<ServerContext>(split.client, std::move(permit), std::move(kind),
                                        split.requests.OpenPointInTime(product), split.keeper);
  const Future<es::HttpReply> expected = split.Counted(pit->TakeReply());
  const es::HttpReply opened = co_await expected;
  split.client.Parse(opened);
  if (pit->id().empty()) Fail(ErrorCode::kSourceRefused, "{} opened no point in time", opened.base);
}

BatchStream ReadRanges(const SplitReader& split, es::ReadPath path, Product point_in_time) {
  auto pit = std::make_shared<ServerContext>();
  if (point_in_time != Product::kUnknown) {
    BatchStream opening = OpenPointInTime(split, point_in_time, pit);
    co_await opening;
  }
  BatchStream pages = ReadPages(split, path, std::move(pit),
                                point_in_time != Product::kUnknown ? std::optional(point_in_time) : std::nullopt);
  for (std::optional<Batch> batch = co_await pages; batch; batch = co_await pages) co_yield std::move(*batch);
}

BatchStream ReadPages(const SplitReader& split, es::ReadPath path, std::shared_ptr<ServerContext> pit,
                      std::optional<Product> product) {
  int reopenings_left = 3;
  const es::IndexScan& index = split.read.index();

  const bool is_packed = path == es::ReadPath::kPacked;
  const Future<es::HttpReply> surveyed = split.Send(split.requests.Survey(pit->id(), is_packed));
  const es::HttpReply survey_reply = co_await surveyed;
  const Survey survey = ReadSurvey(split.client.Parse(survey_reply), is_packed, index.name);

  RowWriter rows(split.read);
  HitsDecoder decoder(split.read, es::ReadPath::kSource, split.client);
  for (const Pass& pass : survey.passes) {
    size_t received = 0;
    for (PageQueue pages(split, survey, pass, pit); !pages.empty();) {
      es::HttpReply reply = co_await pages.front();
      split.Received(reply);
      if (&pass == survey.passes.data())
        split.Progressed(static_cast<int64_t>(received), static_cast<int64_t>(pass.documents));
      if (const std::optional<Error> loss = LossIn(reply, split.client); loss && product && reopenings_left-- > 0) {
        BatchStream reopening = Reopen(split, *product, survey, is_packed, *loss, pit);
        co_await reopening;
        pages.AskAgain();
      } else if (pass.is_packed) {
        PackedPage page(std::exchange(reply, {}), split.client);
        const std::optional<double> fullness = Fullness(page);
        pit->UpdateId(page.pit_id());
        pages.Pop(fullness);
        received += fullness ? page.documents_left() : 0;
        while (fullness && page.documents_left() > 0) {
          page.ReadBatch(rows);
          co_yield ScanOutput(split.read, rows.TakeDocuments());
        }
      } else {
        const HitsPage page = decoder.Decode(std::exchange(reply, {}));
        const std::optional<double> fullness = Fullness(page, index);
        pit->UpdateId(page.pit_id);
        pages.Pop(fullness);
        received += fullness ? page.documents.rows : 0;
        if (fullness) co_yield ScanOutput(split.read, page.documents);
      }
    }
    // A write takes a _seq_no past the surveyed range, so without a point in time it can only take documents away.
    if (std::cmp_not_equal(received, pass.documents)) {
      Fail(ErrorCode::kSourceFailed, "Index {} gave {} of {} documents{}", index.name, received, pass.documents,
           pit->id().empty() ? ": it changed during the read, and allows neither scrolls nor points in time" : "");
    }
  }
}

}  // namespace trawl::be
