#include "fe/mysql/reply_writer.h"

#include <algorithm>

#include "fe/mysql/messages.h"

namespace trawl::fe::mysql {

std::chrono::seconds ReplyWriter::IdleTimeout() const {
  return std::chrono::seconds(
      static_cast<int64_t>(std::clamp<Int128>(session_.variables.Number("wait_timeout"), 1, INT32_MAX / 1000)));
}

void ReplyWriter::BeginStatement(RowFormat format) {
  format_ = format;
  has_read_file_ = false;
}

void ReplyWriter::EndStatement(bool has_more) {
  const uint16_t more = has_more ? kMoreResultsStatus : 0;
  std::exchange(result_start_, std::nullopt) ? SendEof(more) : SendOk(more);
  channel_.FlushIfFull();
}

// Some drivers send no ROLLBACK unless they are told that a transaction is open, and so would never hear that it fails.
uint16_t ReplyWriter::Status() const {
  return (session_.variables.Number("autocommit") != 0 ? kAutocommitStatus : 0) |
         (session_.has_begun || session_.has_written ? kInTransactionStatus : 0);
}

void ReplyWriter::SendOk(uint16_t more_status) {
  const olap::WriteReport written = std::exchange(written_, {});
  const std::string info =
      written.bad_rows > 0 ? fmt::format("Skipped: {}. {}", written.bad_rows, written.first_problem) : "";
  channel_.Send([&](std::string& out) { WriteOk(Status() | more_status, written.rows, written.bad_rows, info, out); });
}

void ReplyWriter::SendEof(uint16_t more_status) {
  channel_.Send([&](std::string& out) { WriteEof(Status() | more_status, out); });
}

void ReplyWriter::SendError(const Error& error) {
  Retract();
  result_start_.reset();
  written_ = {};
  channel_.Send([&](std::string& out) { WriteError(error, out); });
}

void ReplyWriter::SendColumns(const std::vector<ColumnDef>& columns) {
  for (const ColumnDef& column : columns) channel_.Send([&](std::string& out) { WriteColumn(column, "", out); });
  if (!columns.empty()) SendEof();
}

void ReplyWriter::Begin(const std::vector<ColumnDef>& columns) {
  result_start_ = channel_.mark();
  channel_.Send([&](std::string& out) { WriteLength(columns.size(), out); });
  SendColumns(columns);
}

void ReplyWriter::Add(const Batch& batch) {
  const auto write_row = format_ == RowFormat::kText ? WriteTextRow : WriteBinaryRow;
  for (size_t row = 0; row < batch.rows; ++row) {
    channel_.Send([&](std::string& out) { write_row(batch, row, out); });
    channel_.FlushIfFull();
  }
}

bool ReplyWriter::Retract() {
  if (result_start_ && channel_.RewindTo(*result_start_)) result_start_.reset();
  return !result_start_ && !has_read_file_;
}

// The client sends all of the file, and then an empty packet, whatever becomes of the load.
void ReplyWriter::ReadFile(const std::string& name, const FileConsumer& take) {
  if (!sends_files_) Fail(ErrorCode::kNotSupported, "This client does not send files; start it with --local-infile");
  has_read_file_ = true;
  channel_.Send([&](std::string& out) { out.append(1, '\xFB').append(name); });
  channel_.Flush();
  DeferredFailure failure;
  std::optional<std::string> bytes;
  while ((bytes = channel_.Read(kMaxPacketBytes, IdleTimeout())) && !bytes->empty()) failure.Try([&] { take(*bytes); });
  if (!bytes) {
    channel_.stream().Close();
    Fail(ErrorCode::kCancelled, "The client stopped before the end of the file");
  }
  failure.Rethrow();
}

}  // namespace trawl::fe::mysql
