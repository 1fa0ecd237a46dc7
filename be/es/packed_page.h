#pragma once

#include <string>
#include <vector>

#include "be/es/row_writer.h"
#include "core/es/client.h"
#include "core/es/packed_script.h"

namespace trawl::be {

// The reply to a packed request, in the form that core/es/packed_script.h describes.
class PackedPage {
 public:
  // Fails unless the reply is whole.
  PackedPage(const es::HttpReply& reply, const es::Client& client);

  es::PackedStatus status() const { return status_; }
  const std::string& pit_id() const { return pit_id_; }
  // As the script counts them against its budget.
  size_t bytes() const { return numbers_.size() + text_.size(); }
  size_t documents_left() const { return documents_left_; }

  // Adds up to a batch of documents. Fails if the page is malformed.
  void ReadBatch(RowWriter& rows);

 private:
  uint64_t ReadFixed();
  int64_t ReadVarint();
  std::string_view ReadText(int64_t units);

  es::PackedStatus status_ = es::PackedStatus::kWhole;
  std::string pit_id_;
  size_t documents_left_ = 0;
  std::string numbers_;
  size_t numbers_read_ = 0;
  std::string text_;
  size_t text_read_ = 0;
  bool is_ascii_ = true;
};

}  // namespace trawl::be
