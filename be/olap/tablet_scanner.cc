#include "be/olap/tablet_scanner.h"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "be/cache/compact_rows.h"
#include "be/storage/key_finder.h"
#include "core/expr/evaluate.h"

namespace trawl::be {
namespace {

constexpr size_t kPagesPerMorsel = 8;
// Fewer rows than this are copied together, as each batch has a cost further on.
constexpr size_t kFewRows = 256;
constexpr int kMaxPagesPerCall = 256;
constexpr size_t kFewPages = 32;

// One driver's share at a time: some pages of a rowset, or of its index.
struct Morsel {
  int64_t tablet;
  const Rowset* rowset;
  const Segment* index;  // null to read the rows themselves
  std::vector<RowIndex> pages;
};

struct Conjunct {
  ExprPtr test;
  std::set<size_t> columns;
  bool is_in_index;
};

}  // namespace

struct TabletScanner::Shared {
  bool IsInIndex(size_t column) const { return std::ranges::count(scan->index_columns, scan->fields[column].id) > 0; }

  void PlanFilter() {
    std::set<size_t> tested;
    for (const ExprPtr& test : GroupCheapTests(scan->conjuncts)) {
      Conjunct& conjunct = conjuncts.emplace_back(Conjunct{test});
      CollectColumns(*test, conjunct.columns);
      conjunct.is_in_index = std::ranges::all_of(conjunct.columns, [&](size_t column) { return IsInIndex(column); });
      tested.insert(conjunct.columns.begin(), conjunct.columns.end());
    }
    for (const size_t column : tested) {
      if (scan->fields[column].id != olap::kTabletColumn)
        ranges.emplace(column, ValueRanges::Of(scan->conjuncts, column));
    }
    for (const auto& [column, wanted] : ranges) {
      const olap::ColumnId id = scan->fields[column].id;
      if (wanted.is_narrow() && id == scan->first_key_column) narrowed_key_column = column;
      if (wanted.is_narrow() && scan->index != 0 && id == scan->index_columns.at(0)) narrowed_index_column = column;
    }
    for (size_t column = 0; column < scan->fields.size(); ++column) index_covers &= IsInIndex(column);
  }

  void AddMorsels(int64_t tablet, const Rowset& rowset) {
    const auto found = rowset.indexes.find(scan->index);
    const Segment* index = found != rowset.indexes.end() ? found->second.get() : nullptr;
    const Segment& segment = index != nullptr ? *index : *rowset.segment;
    const std::optional<size_t>& sorted = index != nullptr ? narrowed_index_column : narrowed_key_column;
    const auto [begin, end] = sorted ? segment.PagesWithin(ranges.at(*sorted)) : std::pair(size_t{0}, segment.pages());
    std::vector<RowIndex> pages(end - begin);
    std::iota(pages.begin(), pages.end(), begin);
    for (const auto& [column, wanted] : ranges) {
      if (index == nullptr || IsInIndex(column)) segment.PrunePages(scan->fields[column], wanted, pages);
    }
    kept_pages += pages.size();
    pruned_pages += static_cast<int64_t>(segment.pages() - pages.size());
    // A rowset's lookups stay together, so that each page of its rows is visited once.
    const size_t step = index != nullptr && !index_covers ? pages.size() : kPagesPerMorsel;
    for (size_t first = 0; first < pages.size(); first += step) {
      const std::span some = std::span(pages).subspan(first, std::min(step, pages.size() - first));
      morsels.push_back({tablet, &rowset, index, {some.begin(), some.end()}});
    }
  }

  ColumnCache& cache;
  const std::shared_ptr<const olap::Scan> scan;
  const std::shared_ptr<QueryState> query;
  const int node;

  std::vector<Conjunct> conjuncts;
  std::map<size_t, ValueRanges> ranges;  // by column
  // The columns that the rows and the index are sorted by, if searching them can help.
  std::optional<size_t> narrowed_key_column;
  std::optional<size_t> narrowed_index_column;
  bool index_covers = true;
  std::vector<VersionPtr> versions;  // which keep the morsels' rowsets alive
  std::vector<Morsel> morsels;
  size_t kept_pages = 0;
  int64_t pruned_pages = 0;
  std::vector<size_t> claims = {0};  // a source takes the morsels from one of these up to the next
  std::atomic<size_t> next_claim = 0;
};

class TabletScanner::PageSource final : public Source {
 public:
  explicit PageSource(std::shared_ptr<Shared> shared) : shared_(std::move(shared)), scan_(*shared_->scan) {
    for (const size_t column : scan_.outputs) types_.push_back(scan_.fields[column].type);
  }

  Poll Next(Batch& batch, const Waker&) override {
    BatchBuilder few(types_);
    for (int pages = 0; pages < kMaxPagesPerCall && few.rows() < kBatchRows && HasPage(); ++pages) {
      batch = ReadPage();
      if (batch.rows >= kFewRows && few.rows() == 0) return Counted(Poll::kReady);
      if (batch.rows > 0) few.Append(batch);
    }
    batch = few.Finish();
    return Counted(batch.rows > 0 || HasPage() ? Poll::kReady : Poll::kDone);
  }

 private:
  struct PageRead {
    size_t page;
    std::optional<Selection> found;  // by a lookup
  };

  CompactColumn ReadColumn(const Segment& segment, size_t page, size_t column) {
    const olap::Field& field = scan_.fields[column];
    if (field.id == olap::kTabletColumn)
      return CompactColumn(Column::Constant(kBigInt, Value::Integer(morsel_->tablet), segment.RowsOfPage(page)));
    ++column_pages_;
    return segment.ReadCompact(field, page, &shared_->cache);
  }

  CompactRows OpenPage(const Segment& segment, size_t page) {
    return {scan_.fields.size(), segment.RowsOfPage(page),
            [this, &segment, page](size_t column) { return ReadColumn(segment, page, column); }};
  }

  // All of a page's rows, but for those that a search of the column that it is sorted by rules out.
  std::pair<size_t, size_t> Candidates(CompactRows& page, std::optional<size_t> sorted) const {
    return sorted ? shared_->ranges.at(*sorted).RowsWithin(page.Get(*sorted)) : std::pair(size_t{0}, page.size());
  }

  Poll Counted(Poll poll) {
    if (column_pages_ > 0)
      shared_->query->profile().Add(shared_->node, "column_pages", std::exchange(column_pages_, 0));
    return poll;
  }

  bool HasPage() {
    while (reads_.empty()) {
      if (std::exchange(morsel_, nullptr) != nullptr) shared_->query->profile().Add(shared_->node, kDoneCounter, 1);
      if (next_morsel_ == claim_end_) {
        const size_t claim = shared_->next_claim++;
        if (claim + 1 >= shared_->claims.size()) return false;
        next_morsel_ = shared_->claims[claim];
        claim_end_ = shared_->claims[claim + 1];
      }

      morsel_ = &shared_->morsels[next_morsel_++];
      if (morsel_->index != nullptr && !shared_->index_covers) {
        LookUp();
      } else {
        for (const RowIndex page : morsel_->pages) reads_.push_back({page});
      }
    }
    return true;
  }

  Column RowNumbers(size_t index_page, Selection entries) const {
    return morsel_->index->ReadCompact(olap::Field{olap::kRowNumberColumn}, index_page, &shared_->cache)
        .Unpack(Share(std::move(entries)));
  }

  void KeepLiveRows(CompactRows& page, size_t number) const {
    const Deletions& deleted = morsel_->rowset->deleted;
    const auto [begin, end] = Candidates(page, shared_->narrowed_key_column);
    if (deleted.size() == 0) return page.KeepBetween(begin, end);
    Selection rows = RowsBetween(begin, end);
    deleted.DropFrom(rows, number * kPageRows);
    page.Keep(std::move(rows));
  }

  void KeepLiveIndexEntries(CompactRows& page, size_t number) const {
    const Deletions& deleted = morsel_->rowset->deleted;
    const auto [begin, end] = Candidates(page, shared_->narrowed_index_column);
    if (deleted.size() == 0) return page.KeepBetween(begin, end);
    const Column numbers = RowNumbers(number, RowsBetween(begin, end));
    Selection entries;
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (!deleted.Contains(numbers.view<int64_t>()[i])) entries.push_back(begin + i);
    }
    page.Keep(std::move(entries));
  }

  void LookUp() {
    Selection rows;
    for (const RowIndex number : morsel_->pages) {
      shared_->query->ThrowIfAborted();
      CompactRows page = OpenPage(*morsel_->index, number);
      KeepLiveIndexEntries(page, number);
      for (const Conjunct& conjunct : shared_->conjuncts) {
        if (conjunct.is_in_index) page.Filter(*conjunct.test);
      }
      if (page.size() == 0) continue;
      const Column numbers = RowNumbers(number, page.Places());
      for (size_t i = 0; i < numbers.size(); ++i) rows.push_back(numbers.view<int64_t>()[i]);
    }
    std::ranges::sort(rows);
    ForEachPageOf(rows, [&](size_t page, Selection places) { reads_.push_back({page, std::move(places)}); });
  }

  Batch ReadPage() {
    PageRead read = std::move(reads_.front());
    reads_.pop_front();
    const bool is_of_index = morsel_->index != nullptr && !read.found;
    const Segment& segment = is_of_index ? *morsel_->index : *morsel_->rowset->segment;
    CompactRows page = OpenPage(segment, read.page);
    if (read.found) {
      page.Keep(std::move(*read.found));
    } else {
      is_of_index ? KeepLiveIndexEntries(page, read.page) : KeepLiveRows(page, read.page);
    }
    for (const Conjunct& conjunct : shared_->conjuncts) {
      if (!read.found || !conjunct.is_in_index) page.Filter(*conjunct.test);
    }
    if (page.size() == 0) return {};
    Batch batch{{}, page.size()};
    batch.columns.reserve(scan_.outputs.size());
    for (const size_t column : scan_.outputs) batch.columns.push_back(page.Get(column));
    return batch;
  }

  const std::shared_ptr<Shared> shared_;
  const olap::Scan& scan_;
  std::vector<Type> types_;
  size_t next_morsel_ = 0;
  size_t claim_end_ = 0;
  const Morsel* morsel_ = nullptr;
  std::deque<PageRead> reads_;  // what is left of morsel_
  int64_t column_pages_ = 0;    // read, and not yet counted
};

TabletScanner::TabletScanner(TabletStore& store, std::shared_ptr<const olap::Scan> scan,
                             const std::vector<olap::TabletVersion>& tablets, bool is_by_bucket,
                             std::shared_ptr<QueryState> query, int node)
    : shared_(new Shared{store.cache(), std::move(scan), std::move(query), node}) {
  shared_->PlanFilter();
  std::vector<size_t>& claims = shared_->claims;
  for (size_t i = 0; i < tablets.size(); ++i) {
    const int64_t tablet = tablets[i].tablet;
    shared_->versions.push_back(store.Get(tablet)->At(tablets[i].version));
    for (const RowsetPtr& rowset : shared_->versions.back()->rowsets) shared_->AddMorsels(tablet, *rowset);
    while (!is_by_bucket && claims.back() < shared_->morsels.size()) claims.push_back(claims.back() + 1);
    const bool ends_bucket = i + 1 == tablets.size() || tablets[i + 1].bucket != tablets[i].bucket;
    if (ends_bucket && claims.back() < shared_->morsels.size()) claims.push_back(shared_->morsels.size());
  }
  shared_->query->profile().Add(node, "pruned_pages", shared_->pruned_pages);
  shared_->query->profile().Add(node, kWorkCounter, std::ssize(shared_->morsels));
}

bool TabletScanner::is_small() const { return shared_->kept_pages <= kFewPages; }

std::unique_ptr<Source> TabletScanner::MakeSource() const { return std::make_unique<PageSource>(shared_); }

}  // namespace trawl::be
