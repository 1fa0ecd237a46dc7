#include "be/es/scan_source.h"

#include <optional>
#include <utility>

#include "be/es/cache/cached_reader.h"
#include "be/es/cache/job_queue.h"
#include "be/es/readers.h"

namespace trawl::be {
namespace {

using es::ReadPath;
using Product = es::ServerVersion::Product;

constexpr std::chrono::minutes kRememberRefusalFor{1};

struct Way {
  std::string name;  // as EXPLAIN ANALYZE shows it
  std::function<BatchStream(const SplitReader&)> read;
  bool is_shortcut = false;
  bool names_documents = true;  // in its errors
};

void AddRangeWays(const es::IndexRead& read, ReadPath path, std::vector<Way>& ways) {
  if (!read.AllowsPointInTime()) return;
  for (const Product product : read.scan().server.PossibleProducts()) {
    const bool is_packed = path == ReadPath::kPacked;
    ways.push_back({is_packed ? "packed" : "source (ranges)",
                    [=](const SplitReader& split) { return ReadRanges(split, path, product); }, false, !is_packed});
  }
}

// The planned way, and then each slower one that asks something else of the server.
std::vector<Way> WaysToRead(const es::IndexRead& read, ReadPath path, bool takes_shortcut) {
  const es::IndexScan& index = read.index();
  std::vector<Way> ways;
  if (takes_shortcut && index.shortcut == es::Shortcut::kSummary) ways.push_back({"aggregate", ReadSummary, true});
  if (takes_shortcut && index.shortcut == es::Shortcut::kFewRows) ways.push_back({"lookup", ReadFewRows, true});
  if (takes_shortcut && index.shortcut == es::Shortcut::kFirstRows) {
    ways.push_back({read.scan().order.empty() ? "limit" : "top-n", ReadFirstRows, true});
  }
  if (path == ReadPath::kPacked) AddRangeWays(read, path, ways);
  const bool prefers_ranges = path == ReadPath::kSource && index.pages_in_flight > 1;
  if (prefers_ranges) AddRangeWays(read, ReadPath::kSource, ways);
  const bool uses_doc_values = path == ReadPath::kDocValues;
  ways.push_back(
      {uses_doc_values ? "docvalues" : "source",
       [=](const SplitReader& split) { return ReadScroll(split, uses_doc_values ? path : ReadPath::kSource); }, false,
       !uses_doc_values});
  if (!prefers_ranges) AddRangeWays(read, ReadPath::kSource, ways);
  ways.push_back({"source (live ranges)",
                  [](const SplitReader& split) { return ReadRanges(split, ReadPath::kSource, Product::kUnknown); }});
  return ways;
}

// Reads one split by the first way that works.
class SplitRead {
 public:
  SplitRead(SplitReader split, EsServices& services, JobQueue& jobs)
      : split_(std::move(split)), refusals_(services.refusals) {
    const es::IndexRead& read = split_.read;
    for (const Product product :
         read.index().uses_cache() ? read.scan().server.PossibleProducts() : std::vector<Product>()) {
      ways_.push_back({"cache",
                       [product, &services, &jobs](const SplitReader& split) {
                         return ReadCached(split, product, services.caches, std::bind_front(&JobQueue::Add, &jobs));
                       },
                       true});
    }
    std::ranges::move(WaysToRead(read, read.index().path, true), std::back_inserter(ways_));
  }

  Poll Next(Batch& batch, const Waker& waker) {
    while (true) {
      try {
        if (!stream_) Begin();
        const Poll poll = stream_->Next(batch, waker);
        if (poll == Poll::kBlocked) return poll;
        if (!std::exchange(has_begun_, true)) Commit();
        if (unexplained_ && poll == Poll::kDone) break;
        if (unexplained_) batch = {};
        if (poll == Poll::kDone) split_.Progressed(1, 1);
        return poll;
      } catch (const Error& error) {
        stream_.reset();
        if (!Recover(error)) throw;
      }
    }
    throw Error(*unexplained_);
  }

 private:
  std::string MemoryKey(size_t way) const {
    const es::Connection& connection = split_.read.scan().connection;
    return fmt::format("{} {} {} {} {}", connection.hosts[0], connection.user, split_.read.index().target, way,
                       ways_[way].name);
  }

  void Begin() {
    while (way_ + 1 < ways_.size() && refusals_.Contains(MemoryKey(way_))) ++way_;
    stream_ = ways_[way_].read(split_);
  }

  // A refusal is the server's rule, and not the query's fault, only once another way has worked.
  void Commit() {
    if (!unexplained_) split_.query.profile().Add(split_.node, "path=" + ways_[way_].name, 1);
    for (const std::string& refused : refused_) refusals_.Add(refused);
  }

  bool Recover(const Error& error) {
    const Way& way = ways_[way_];
    if (IsAboutValue(error) && !way.names_documents) {
      // Doc values do not say whose they are. Read _source, giving no rows, until the same fault shows there.
      unexplained_ = error;
      ways_ = WaysToRead(split_.read, ReadPath::kSource, false);
      way_ = 0;
      has_begun_ = false;
      return true;
    }
    // A script that is not allowed, or does not compile, may also fail with a server error.
    const bool is_refusal =
        error.code() == ErrorCode::kSourceRefused || (error.code() == ErrorCode::kSourceFailed && way.name == "packed");
    if (has_begun_ || !is_refusal) return false;
    if (!way.is_shortcut) refused_.push_back(MemoryKey(way_));
    return ++way_ < ways_.size();
  }

  const SplitReader split_;
  RefusalMemory& refusals_;
  std::vector<Way> ways_;
  size_t way_ = 0;
  std::vector<std::string> refused_;
  bool has_begun_ = false;  // to give rows, after which no other way can be tried
  std::optional<Error> unexplained_;
  std::optional<BatchStream> stream_;
};

}  // namespace

bool RefusalMemory::Contains(const std::string& way) {
  const std::lock_guard lock(mutex_);
  const auto found = until_.find(way);
  return found != until_.end() && std::chrono::steady_clock::now() < found->second;
}

void RefusalMemory::Add(const std::string& way) {
  const auto now = std::chrono::steady_clock::now();
  const std::lock_guard lock(mutex_);
  std::erase_if(until_, [&](const auto& entry) { return entry.second <= now; });
  until_[way] = now + kRememberRefusalFor;
}

struct EsScanner::Shared {
  EsServices& services;
  const std::shared_ptr<const es::Scan> scan;
  const std::vector<es::Split> splits;
  const std::shared_ptr<QueryState> query;
  const int node;
  std::atomic<size_t> next_split = 0;
  JobQueue jobs;
};

class EsScanner::SplitSource final : public Source {
 public:
  explicit SplitSource(std::shared_ptr<Shared> shared)
      : shared_(std::move(shared)),
        client_(shared_->services.http, {shared_->scan, &shared_->scan->connection}, shared_->query->id(),
                shared_->query->memory()) {}

  Poll Next(Batch& batch, const Waker& waker) override {
    if (const BlockJob job = shared_->jobs.Take()) {
      batch = job();
      return Poll::kReady;
    }
    batch = {};
    if (!current_ && !BeginSplit()) return shared_->jobs.Wait(waker);
    const Poll poll = current_->Next(batch, waker);
    if (poll != Poll::kDone) return poll;
    current_.reset();
    supplying_.reset();
    return Poll::kReady;
  }

 private:
  bool BeginSplit() {
    const size_t number = shared_->next_split++;
    if (number >= shared_->splits.size()) return false;
    const es::Split& split = shared_->splits[number];
    const es::IndexScan& index = shared_->scan->indices.at(split.index);
    if (index.uses_cache()) supplying_ = shared_->jobs.BeginSupplying();
    if (!read_ || &read_->index() != &index) read_.emplace(*shared_->scan, index);
    current_.emplace(SplitReader{*read_,
                                 {*read_, split},
                                 client_.Preferring(split.node_url).Seeing(shared_->scan->has_frozen_index),
                                 shared_->services.contexts,
                                 shared_->services.keeper,
                                 *shared_->query,
                                 shared_->node},
                     shared_->services, shared_->jobs);
    return true;
  }

  const std::shared_ptr<Shared> shared_;
  const es::Client client_;
  std::optional<es::IndexRead> read_;
  Claim supplying_;
  std::optional<SplitRead> current_;
};

EsScanner::EsScanner(EsServices& services, std::shared_ptr<const es::Scan> scan, std::vector<es::Split> splits,
                     std::shared_ptr<QueryState> query, int node)
    : shared_(new Shared{services, std::move(scan), std::move(splits), std::move(query), node}) {
  shared_->query->profile().Add(node, kWorkCounter, SplitReader::kWork * std::ssize(shared_->splits));
}

std::unique_ptr<Source> EsScanner::MakeSource() const { return std::make_unique<SplitSource>(shared_); }

}  // namespace trawl::be
