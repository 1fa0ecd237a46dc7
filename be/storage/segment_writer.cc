#include "be/storage/segment_writer.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "be/storage/page_codec.h"
#include "be/storage/segment.h"
#include "core/base/bytes.h"
#include "core/column/hash.h"
#include "proto/olap.pb.h"

namespace trawl::be {
namespace {

void DescribeZone(const Column& column, stored::SegmentFooter::Page& page) {
  constexpr size_t kMaxBoundBytes = 64;
  std::optional<size_t> least;
  size_t greatest = 0;
  WithPhysical(column.type(), [&]<typename T> {
    const ColumnView<T> view = column.view<T>();
    T min{};
    T max{};
    for (size_t row = 0; row < column.size(); ++row) {
      if (view.is_null(row)) {
        page.set_has_nulls(true);
        continue;
      }
      const T& value = view[row];
      if (!least || max < value) max = view[greatest = row];
      if (!least || value < min) min = view[least.emplace(row)];
    }
  });
  if (!least) return;
  Value min = column.ValueAt(*least);
  Value max = column.ValueAt(greatest);
  if (column.type().physical() == Physical::kString) {
    min = Value::Text(min.text().substr(0, kMaxBoundBytes));
    // Stored text is UTF-8, which never has this byte.
    if (max.text().size() > kMaxBoundBytes) max = Value::Text(max.text().substr(0, kMaxBoundBytes) + '\xFF');
  }
  page.set_min(min.ToBytes());
  page.set_max(max.ToBytes());
}

}  // namespace

SegmentWriter::SegmentWriter(const olap::Shape& shape, olap::Compression compression, Output output)
    : compression_(compression),
      output_(std::move(output)),
      footer_(std::make_unique<stored::SegmentFooter>()),
      pending_(shape.types()),
      fences_(std::span<const Type>(shape.types()).first(shape.sorted)) {
  for (const olap::Field& field : shape.fields) {
    stored::SegmentFooter::Column& column = *footer_->add_columns();
    column.set_id(field.id);
    column.set_type(field.type.Pack());
  }
}

SegmentWriter::~SegmentWriter() = default;

void SegmentWriter::Add(const Batch& batch) {
  for (size_t begin = 0; begin < batch.rows;) {
    const Batch part = batch.Slice(begin, std::min(batch.rows, begin + kPageRows - pending_.rows()));
    begin += part.rows;
    part.rows == kPageRows ? WritePage(part) : pending_.Append(part);
    if (pending_.rows() == kPageRows) WritePage(pending_.Finish());
  }
}

void SegmentWriter::WritePage(const Batch& page) {
  for (int i = 0; i < footer_->columns_size(); ++i) {
    const std::string bytes = EncodePage(page.columns[i], compression_);
    stored::SegmentFooter::Page& record = *footer_->mutable_columns(i)->add_pages();
    record.set_offset(std::exchange(offset_, offset_ + bytes.size()));
    record.set_size(bytes.size());
    record.set_checksum(HashBytes(bytes));
    DescribeZone(page.columns[i], record);
    output_(bytes);
  }
  footer_->set_rows(footer_->rows() + page.rows);
  footer_->set_plain_bytes(footer_->plain_bytes() + page.PlainBytes());
  fences_.Append(page.Slice(0, 1));
  last_page_ = page;
}

size_t SegmentWriter::plain_bytes() const { return footer_->plain_bytes(); }

bool SegmentWriter::Finish() {
  if (pending_.rows() > 0) WritePage(pending_.Finish());
  if (footer_->rows() == 0) return false;
  fences_.Append(last_page_.Slice(last_page_.rows - 1, last_page_.rows));
  const Batch fences = fences_.Finish();
  for (int i = 0; i < std::ssize(fences.columns); ++i)
    footer_->mutable_columns(i)->set_fences(EncodePage(fences.columns[i], compression_));

  std::string end = footer_->SerializeAsString();
  AppendBytesOf(SegmentTrailer{HashBytes(end), static_cast<uint32_t>(end.size())}, end);
  output_(end);
  return true;
}

}  // namespace trawl::be
