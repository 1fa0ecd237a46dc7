#pragma once

#include <functional>
#include <map>
#include <vector>

#include "core/base/bytes.h"

namespace trawl::fe::mysql {

// A statement's text, with a `?` for each parameter. It runs as that text with literals in their places, so that it is
// planned for its values, and can be forwarded like any other.
class PreparedStatement {
 public:
  // Fails unless `sql` is one statement, with no more parameters than the protocol can count.
  explicit PreparedStatement(std::string sql);

  size_t parameters() const { return places_.size(); }
  // Its text, and the long data that it holds.
  size_t bytes() const { return sql_.size() + long_bytes_; }

  // With NULL for each parameter, or 0 where only a number may stand.
  std::string WithStandIns() const;
  // With the values of a COM_STMT_EXECUTE, whose flags are next in `in`. It uses up the long data.
  std::string WithValues(ByteReader in);

  // Of a COM_STMT_SEND_LONG_DATA. That has no reply, so what is wrong, as when it `fits` no more, fails the next
  // execution.
  void AddLongData(ByteReader in, bool fits);
  void DropLongData();

 private:
  struct Place {
    size_t offset;
    bool takes_count;    // it is in a LIMIT or OFFSET
    bool precedes_text;  // a string would be read as one with the string that follows
  };

  std::string With(const std::function<std::string(size_t parameter)>& literal_of) const;

  std::string sql_;
  std::vector<Place> places_;
  std::vector<uint16_t> types_;  // clients send them only when they change
  std::map<size_t, std::string> long_data_;
  size_t long_bytes_ = 0;
  DeferredFailure long_failure_;
};

// Those of one connection, by id.
class PreparedStatements {
 public:
  // Fails if there would be too many, or they would be too large.
  uint32_t Add(PreparedStatement statement);
  void Clear() { *this = {}; }

  // These take a command's payload, which begins with an id. The last two are never answered, and so never fail.
  std::string SqlToExecute(std::string_view payload);
  void Reset(std::string_view payload);
  void AddLongData(std::string_view payload);
  void Close(std::string_view payload);

 private:
  void Use(std::string_view payload, const std::function<void(PreparedStatement&, ByteReader rest)>& use);

  std::map<uint32_t, PreparedStatement> by_id_;
  uint32_t last_id_ = 0;
  size_t bytes_ = 0;
};

}  // namespace trawl::fe::mysql
