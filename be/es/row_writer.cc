#include "be/es/row_writer.h"

#include <algorithm>
#include <utility>

#include "core/expr/evaluate.h"

namespace trawl::be {

RowWriter::RowWriter(const es::IndexRead& read) : read_(read), zone_(TimeZone::Named(read.scan().time_zone)) {
  for (const size_t column : read.fetched_columns())
    fields_.emplace_back(read.scan().columns[column], read.field(column), zone_);
  for (size_t i = 0; i < read.filter().flag_count; ++i) flags_.emplace_back(kBoolean);
}

Batch RowWriter::TakeDocuments() {
  Batch batch{{}, std::exchange(rows_, 0)};
  if (batch.rows == 0) return batch;
  size_t fetched = 0;
  for (size_t column = 0; column < read_.scan().columns.size(); ++column) {
    if (fetched < fields_.size() && read_.fetched_columns()[fetched] == column) {
      batch.columns.push_back(fields_[fetched++].Finish());
    } else if (std::ranges::binary_search(read_.columns(), column)) {
      batch.columns.push_back(UniformColumn(read_.scan(), read_.index(), column, batch.rows));
    } else {
      batch.columns.push_back(Column::Constant(read_.scan().columns[column].type, {}, batch.rows));
    }
  }
  for (ColumnBuilder& flag : flags_) {
    flag.GrowTo(batch.rows);
    batch.columns.push_back(flag.Finish());
  }
  return batch;
}

Column UniformColumn(const es::Scan& scan, const es::IndexScan& index, size_t column, size_t rows) {
  const es::Field& field = index.fields[column];
  FieldWriter writer(scan.columns[column], field, TimeZone::Named(scan.time_zone));
  if (field.kind == es::FieldKind::kConstant) writer.AddText(field.constant);
  writer.EndDocument();
  return writer.Finish().Repeat(rows);
}

Batch ScanOutput(const es::IndexRead& read, const Batch& documents) {
  if (documents.rows == 0) return {};
  const Expr& recheck = *read.filter().recheck;
  const bool passes_all = recheck.is_literal() && recheck.value == Value::Integer(1);
  const Batch passing = passes_all ? documents : FilterBatch(recheck, documents);
  return passing.rows == 0 ? Batch() : EvaluateAll(read.scan().outputs, passing);
}

}  // namespace trawl::be
