#pragma once

#include "fe/mysql/packet_channel.h"
#include "fe/session/result_writer.h"
#include "fe/session/session_state.h"

namespace trawl::fe::mysql {

// A connection's answers to its commands. What it is given outlives it.
class ReplyWriter final : public ResultWriter {
 public:
  enum class RowFormat : uint8_t { kText, kBinary };

  ReplyWriter(PacketChannel& channel, const SessionState& session) : channel_(channel), session_(session) {}

  void AllowFiles(bool sends_files) { sends_files_ = sends_files; }
  std::chrono::seconds IdleTimeout() const;

  // Round each statement. The second sends what closes its rows, or its OK.
  void BeginStatement(RowFormat format);
  void EndStatement(bool has_more);

  void SendOk(uint16_t more_status = 0);
  void SendEof(uint16_t more_status = 0);
  // In place of whatever of a result has not left yet.
  void SendError(const Error& error);
  // With the EOF after them; nothing for no columns.
  void SendColumns(const std::vector<ColumnDef>& columns);

  void Begin(const std::vector<ColumnDef>& columns) override;
  void Add(const Batch& batch) override;
  bool Retract() override;
  void Wrote(const olap::WriteReport& report) override { written_ = report; }
  void ReadFile(const std::string& name, const FileConsumer& take) override;

 private:
  uint16_t Status() const;

  PacketChannel& channel_;
  const SessionState& session_;
  bool sends_files_ = false;
  RowFormat format_ = RowFormat::kText;  // these three are of the statement in hand
  bool has_read_file_ = false;
  olap::WriteReport written_;
  std::optional<PacketChannel::Mark> result_start_;  // while a result set is open
};

}  // namespace trawl::fe::mysql
