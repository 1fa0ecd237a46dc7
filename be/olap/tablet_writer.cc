#include "be/olap/tablet_writer.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "be/olap/row_checker.h"
#include "be/olap/segment_sender.h"
#include "be/storage/segment_writer.h"
#include "core/base/random.h"
#include "core/column/hash.h"
#include "core/exec/sort.h"

namespace trawl::be {
namespace {

constexpr size_t kMaxHeldBytes = size_t{64} << 20;
constexpr size_t kMaxBytesInFlight = size_t{64} << 20;

using Target = olap::Write::Tablet;

class TabletWriter final : public Operator {
 public:
  TabletWriter(std::shared_ptr<const olap::Write> write, std::span<const Type> input_types, int writer,
               const QueryState& query, ReplicaClient& client)
      : write_(std::move(write)),
        query_(query),
        checker_(*write_, input_types, writer, report_),
        sender_(*write_, client),
        staged_(olap::StagedShape(write_->schema)),
        identity_(olap::IdentityShape(write_->schema)) {}

  void Add(Batch batch) override {
    if (write_->deletes)
      Delete(batch.Columns(write_->inserts ? write_->schema.columns.size() : 0, batch.columns.size()));
    if (write_->inserts) Insert(checker_.Check(batch));
  }

  void Finish() override { is_finished_ = true; }

  bool MustWait(const Waker& waker) override {
    return sender_.IsSendingMoreThan(is_finished_ && held_.empty() ? 0 : kMaxBytesInFlight, waker);
  }

  std::optional<Batch> Next() override {
    if (held_bytes_ > (is_finished_ ? 0 : kMaxHeldBytes)) {
      FlushLargest();
      return Batch();  // so that `MustWait` is asked again
    }
    if (!is_finished_ || std::exchange(has_reported_, true)) return std::nullopt;
    return report_.ToBatch();
  }

 private:
  struct Held {
    std::unique_ptr<Operator> sort;
    size_t bytes = 0;
  };

  // Calls `visit` with each distinct label and its rows.
  template <typename Label, typename Visit>
  static void ForEachLabel(size_t rows, Label label_of, Visit visit) {
    absl::flat_hash_map<int64_t, Selection> by_label;
    for (RowIndex row = 0; row < rows;) {
      const int64_t label = label_of(row);
      Selection& alike = by_label[label];
      for (; row < rows && label_of(row) == label; ++row) alike.push_back(row);
    }
    for (auto& [label, alike] : by_label) visit(label, std::move(alike));
  }

  void Delete(const Batch& rows) {
    if (targets_.empty()) {
      for (const olap::Write::Partition& partition : write_->partitions) {
        for (const Target& tablet : partition.tablets) targets_[tablet.id] = &tablet;
      }
    }
    const ColumnView<int64_t> tablets = rows.columns[0].view<int64_t>();
    const Batch identities = rows.Columns(1, rows.columns.size());
    ForEachLabel(
        rows.rows, [&](RowIndex row) { return tablets[row]; },
        [&](int64_t tablet, Selection some) { Hold(*targets_.at(tablet), true, identities, std::move(some)); });
    if (!write_->inserts) report_.rows += static_cast<int64_t>(rows.rows);
  }

  void Insert(const RowChecker::Rows& rows) {
    const Batch& values = rows.values;
    if (values.rows == 0) return;
    Batch staged{{}, values.rows};
    for (const olap::Field& field : staged_.fields) {
      staged.columns.push_back(field.id == olap::kTransactionColumn
                                   ? Column::Constant(kBigInt, Value::Integer(write_->transaction), values.rows)
                               : field.id == olap::kOrdinalColumn
                                   ? values.columns.back()
                                   : values.columns[write_->schema.PositionOf(field.id)]);
    }
    const Batch keys = ColumnsWithIds(values, write_->schema, write_->distribution.bucket_columns);
    const Buffer<uint64_t> hashes = HashRows(keys, keys.columns.size());
    const auto place_of = [&](RowIndex row) {
      const RowIndex partition = rows.partitions[row];
      return int64_t{partition} << 32 | ShareOf(hashes[row], write_->partitions[partition].tablets.size());
    };
    ForEachLabel(values.rows, place_of, [&](int64_t place, Selection some) {
      const std::vector<Target>& tablets = write_->partitions[place >> 32].tablets;
      Hold(keys.columns.empty() ? AnyOf(tablets) : tablets[static_cast<RowIndex>(place)], false, staged,
           std::move(some));
    });
  }

  // Rows with no bucket fill one tablet's segment, and then another's.
  const Target& AnyOf(const std::vector<Target>& tablets) {
    const auto is_held = [&](const Target& tablet) { return held_.contains({&tablet, false}); };
    if (const auto open = std::ranges::find_if(tablets, is_held); open != tablets.end()) return *open;
    for (size_t tries = 0; tries < tablets.size() && !sender_.HasMajority(tablets[++turn_ % tablets.size()]); ++tries) {
    }
    return tablets[turn_ % tablets.size()];
  }

  void Hold(const Target& tablet, bool deletes, const Batch& batch, Selection rows) {
    Held& held = held_[{&tablet, deletes}];
    if (!held.sort) {
      std::vector<SortKey> order = (deletes ? identity_ : staged_).order();
      if (!deletes) order.erase(order.end() - 2);  // the transaction is the same in all, and would only slow the sort
      held.sort = MakeSort((deletes ? identity_ : staged_).types(), order, kNoLimit, {query_});
    }
    Batch some = rows.size() == batch.rows ? batch : batch.Take(Share(std::move(rows)));
    const size_t bytes = some.PlainBytes();
    held.sort->Add(std::move(some));
    held.bytes += bytes;
    held_bytes_ += bytes;
  }

  void FlushLargest() {
    const auto largest =
        is_finished_ ? held_.begin()
                     : std::ranges::max_element(held_, {}, [](const auto& entry) { return entry.second.bytes; });
    const auto [tablet, deletes] = largest->first;
    const Held held = std::move(largest->second);
    held_.erase(largest);
    held_bytes_ -= held.bytes;

    ReplicaClient::Segment segment{query_.id(), tablet->id, deletes, BlobStore::NewId()};
    SegmentWriter writer(deletes ? identity_ : staged_, write_->schema.compression,
                         [&](std::string_view bytes) { segment.bytes += bytes; });
    held.sort->Finish();
    while (const std::optional<Batch> sorted = held.sort->Next()) writer.Add(*sorted);
    writer.Finish();
    sender_.Send(*tablet, segment);
    ++report_.segments[tablet->id];
  }

  const std::shared_ptr<const olap::Write> write_;
  const QueryState& query_;
  olap::WriteReport report_;
  RowChecker checker_;
  SegmentSender sender_;
  const olap::Shape staged_;
  const olap::Shape identity_;

  std::map<int64_t, const Target*> targets_;             // by id; made when first needed
  std::map<std::pair<const Target*, bool>, Held> held_;  // by tablet, and whether they are to be deleted
  size_t held_bytes_ = 0;
  uint64_t turn_ = RandomBits();
  bool is_finished_ = false;
  bool has_reported_ = false;
};

}  // namespace

std::unique_ptr<Operator> MakeTabletWriter(std::shared_ptr<const olap::Write> write, std::span<const Type> input_types,
                                           int writer, const QueryState& query, ReplicaClient& client) {
  return std::make_unique<TabletWriter>(std::move(write), input_types, writer, query, client);
}

}  // namespace trawl::be
