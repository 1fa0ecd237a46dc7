#include "be/storage/segment.h"

#include "be/storage/page_codec.h"
#include "core/base/bytes.h"
#include "core/column/hash.h"
#include "proto/olap.pb.h"

namespace trawl::be {

const Segment::Footer& Segment::footer() const {
  if (has_footer_.load(std::memory_order_acquire)) return footer_;
  const std::lock_guard lock(mutex_);
  if (!has_footer_) footer_ = ReadFooter();
  has_footer_ = true;
  return footer_;
}

Segment::Footer Segment::ReadFooter() const {
  const MemoryScope uncharged(nullptr);
  if (blob_->size() < sizeof(SegmentTrailer)) blob_->FailDamaged("it has been cut short");
  const size_t footer_end = blob_->size() - sizeof(SegmentTrailer);
  const auto trailer = ByteReader(blob_->Read(footer_end, sizeof(SegmentTrailer)), "segment").Read<SegmentTrailer>();
  if (trailer.magic != SegmentTrailer().magic || trailer.footer_bytes > footer_end)
    blob_->FailDamaged("it has no trailer");
  if (trailer.format_version != SegmentTrailer().format_version)
    blob_->FailDamaged(fmt::format("this release does not know its format version, {}", trailer.format_version));
  const std::string bytes = blob_->Read(footer_end - trailer.footer_bytes, trailer.footer_bytes);
  stored::SegmentFooter record;
  if (HashBytes(bytes) != trailer.footer_checksum || !record.ParseFromString(bytes))
    blob_->FailDamaged("its footer does not match its checksum");

  Footer footer{record.rows(), record.plain_bytes()};
  footer.fences.rows = (footer.rows + kPageRows - 1) / kPageRows + 1;
  for (const stored::SegmentFooter::Column& column : record.columns()) {
    std::vector<Page>& pages = footer.columns[column.id()];
    pages.reserve(column.pages_size());
    for (const stored::SegmentFooter::Page& page : column.pages()) {
      pages.push_back({page.offset(), page.size(), page.checksum(), page.has_nulls(), Value::FromBytes(page.min()),
                       Value::FromBytes(page.max())});
    }
    if (!column.fences().empty())
      footer.fences.columns.push_back(DecodePage(column.fences(), Type::Unpack(column.type()), footer.fences.rows));
  }
  return footer;
}

std::pair<size_t, size_t> Segment::PagesWithin(const ValueRanges& wanted) const {
  const auto [begin, end] = wanted.RowsWithin(fences().columns.at(0));
  return {std::max<size_t>(begin, 1) - 1, std::min(end, pages())};
}

void Segment::PrunePages(const olap::Field& field, const ValueRanges& wanted, std::vector<RowIndex>& pages) const {
  const auto column = footer().columns.find(field.id);
  if (column == footer().columns.end()) {
    if (!wanted.Overlaps(field.absent_value, &field.absent_value)) pages.clear();
    return;
  }
  std::erase_if(pages, [&](RowIndex page) {
    const Page& zone = column->second.at(page);
    return !(zone.has_nulls && wanted.has_null()) && !wanted.Overlaps(zone.min, &zone.max);
  });
}

std::string Segment::ReadPage(const Page& page) const {
  std::string bytes = blob_->Read(page.offset, page.size);
  if (HashBytes(bytes) != page.checksum)
    blob_->FailDamaged(fmt::format("the page at byte {} does not match its checksum", page.offset));
  return bytes;
}

void Segment::Verify() const {
  for (const auto& [id, column] : footer().columns) {
    for (const Page& page : column) ReadPage(page);
  }
}

Column Segment::Read(const olap::Field& field, size_t page, ColumnCache* cache) const {
  return ReadCompact(field, page, cache).Unpack();
}

CompactColumn Segment::ReadCompact(const olap::Field& field, size_t page, ColumnCache* cache) const {
  const auto column = footer().columns.find(field.id);
  if (column == footer().columns.end())
    return CompactColumn(Column::Constant(field.type, field.absent_value, RowsOfPage(page)));
  const auto load = [&] {
    const Column decoded = DecodePage(ReadPage(column->second.at(page)), field.type, RowsOfPage(page));
    return cache != nullptr ? CompactColumn::Pack(decoded) : CompactColumn(decoded);
  };
  return cache != nullptr ? cache->Get({cache_owner_, static_cast<uint64_t>(field.id) << 32 | page}, std::ref(load))
                          : load();
}

Batch Segment::Read(std::span<const olap::Field> fields, size_t page, ColumnCache* cache) const {
  Batch batch{{}, RowsOfPage(page)};
  batch.columns.reserve(fields.size());
  for (const olap::Field& field : fields) batch.columns.push_back(Read(field, page, cache));
  return batch;
}

}  // namespace trawl::be
