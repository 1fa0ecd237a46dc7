#pragma once

#include <string>
#include <string_view>

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/column/batch.h"

namespace trawl::fe::mysql {

// The payloads of MySQL's client/server protocol, in its classic form with EOF packets.

inline constexpr uint32_t kLocalFilesCapability = 1U << 7;
inline constexpr uint32_t kMultiStatementsCapability = 1U << 16;
inline constexpr uint16_t kInTransactionStatus = 0x0001;
inline constexpr uint16_t kAutocommitStatus = 0x0002;
inline constexpr uint16_t kMoreResultsStatus = 0x0008;

inline constexpr std::string_view kSha2Plugin = "caching_sha2_password";
inline constexpr std::string_view kNativePlugin = "mysql_native_password";

struct Login {
  uint32_t capabilities;  // that both sides have
  std::string user;
  std::string token;  // its answer to the nonce
  std::string database;
  std::string plugin;  // that made the token
};

void WriteGreeting(uint32_t connection_id, const std::string& version, const std::string& nonce, bool offers_tls,
                   std::string& out);
// Whether the answer to the greeting only asks for TLS, under which the login will follow.
bool AsksForTls(std::string_view payload);
// Fails if it is malformed, or from a client that is too old.
Login ReadLogin(std::string_view payload);
// Of COM_CHANGE_USER.
Login ReadChangeUser(std::string_view payload, uint32_t capabilities);

// `info` is for the user to read.
void WriteOk(uint16_t status, uint64_t affected_rows, uint64_t warnings, std::string_view info, std::string& out);
void WriteEof(uint16_t status, std::string& out);
void WriteError(const Error& error, std::string& out);
void WriteLength(uint64_t length, std::string& out);
std::string_view ReadString(ByteReader& in);
void WriteColumn(const ColumnDef& column, std::string_view table, std::string& out);
void WriteTextRow(const Batch& batch, size_t row, std::string& out);
void WriteBinaryRow(const Batch& batch, size_t row, std::string& out);
void WritePrepared(uint32_t id, size_t columns, size_t parameters, std::string& out);

}  // namespace trawl::fe::mysql
