#pragma once

#include <string>
#include <string_view>

#include "core/base/error.h"
#include "core/column/batch.h"

namespace trawl::fe::mysql {

// The payloads of MySQL's client/server protocol, in its classic form with EOF packets.

inline constexpr uint32_t kLocalFilesCapability = 1U << 7;
inline constexpr uint32_t kMultiStatementsCapability = 1U << 16;
inline constexpr uint16_t kAutocommitStatus = 0x0002;
inline constexpr uint16_t kMoreResultsStatus = 0x0008;

struct Login {
  uint32_t capabilities;  // that both sides have
  std::string user;
  bool has_password;
  std::string database;
};

void WriteGreeting(uint32_t connection_id, const std::string& version, std::string& out);
// Fails if it is malformed, or from a client that is too old.
Login ReadLogin(std::string_view payload);

// `info` is for the user to read.
void WriteOk(uint16_t status, uint64_t affected_rows, uint64_t warnings, std::string_view info, std::string& out);
void WriteEof(uint16_t status, std::string& out);
void WriteError(const Error& error, std::string& out);
void WriteLength(uint64_t length, std::string& out);
void WriteColumn(const ColumnDef& column, std::string_view table, std::string& out);
void WriteTextRow(const Batch& batch, size_t row, std::string& out);

}  // namespace trawl::fe::mysql
