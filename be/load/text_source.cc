#include "be/load/text_source.h"

#include <optional>

#include "be/load/record_reader.h"

namespace trawl::be {
namespace {

// Fewer than usual, as all of the columns are written at once and should stay in cache.
constexpr size_t kRowsPerBatch = 2048;

class TextSource final : public Source {
 public:
  TextSource(load::TextScan scan, std::shared_ptr<TextFeed> feed) : scan_(std::move(scan)), feed_(std::move(feed)) {
    record_.fields.resize(scan_.fields.size());
    types_.assign(scan_.fields.size(), kString);
    types_.insert(types_.end(), {kBigInt, kBigInt, kString});
  }

  Poll Next(Batch& batch, const Waker& waker) override {
    if (!reader_) {
      if (const Poll poll = feed_->Pop(chunk_, waker); poll != Poll::kReady) return poll;
      reader_ = scan_.format.syntax == load::Syntax::kCsv ? ReadCsv(scan_, chunk_) : ReadJson(scan_, chunk_);
      next_ordinal_ = chunk_.number << 32;
    }
    BatchBuilder rows(types_);
    for (size_t i = 0; i < types_.size(); ++i) rows.column(i).Reserve(kRowsPerBatch);
    while (rows.rows() < kRowsPerBatch && reader_->Next(record_)) Append(rows);
    if (rows.rows() < kRowsPerBatch) reader_.reset();

    const Batch all = rows.Finish();
    batch = {{}, all.rows};
    for (const size_t column : scan_.outputs) batch.columns.push_back(all.columns[column]);
    return Poll::kReady;
  }

 private:
  void Append(BatchBuilder& rows) {
    const size_t count = scan_.fields.size();
    for (size_t i = 0; i < count; ++i) {
      const std::optional<std::string_view> field = record_.problem.empty() ? record_.fields[i] : std::nullopt;
      field ? rows.column(i).AppendString(*field) : rows.column(i).AppendNull();
    }
    rows.column(count + load::TextScan::kLine).Append(record_.line);
    rows.column(count + load::TextScan::kOrdinal).Append(next_ordinal_++);
    rows.column(count + load::TextScan::kProblem).AppendString(record_.problem);
    rows.EndRow();
  }

  const load::TextScan scan_;
  const std::shared_ptr<TextFeed> feed_;
  std::vector<Type> types_;
  load::Chunk chunk_;
  std::unique_ptr<RecordReader> reader_;  // of chunk_; null at its end
  Record record_;
  int64_t next_ordinal_ = 0;
};

}  // namespace

std::unique_ptr<Source> MakeTextSource(load::TextScan scan, std::shared_ptr<TextFeed> feed) {
  return std::make_unique<TextSource>(std::move(scan), std::move(feed));
}

}  // namespace trawl::be
