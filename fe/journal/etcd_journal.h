#pragma once

#include "fe/journal/election.h"

namespace trawl::stored {
class EtcdRecord;
}

namespace trawl::fe {

// A journal that frontends share in etcd: docs/metadata-format.md. Every change is made on condition that this frontend
// still leads in its term. What it is given outlives it.
class EtcdJournal final : public Journal {
 public:
  EtcdJournal(EtcdClient& etcd, Election& election) : etcd_(etcd), election_(election) {}

  bool Exists();
  // Begins the journal with that image, unless it exists. Returns whether it was ever begun with that very image.
  bool Create(std::string_view image);

  void Replay(const Reader& apply) override;
  void Append(std::string_view record) override;
  void Checkpoint(std::string_view image) override;
  bool WantsCheckpoint() const override { return PaysToCheckpoint(log_bytes_, image_bytes_); }
  Term term() const override { return term_; }

 private:
  using Conditions = std::vector<EtcdClient::Condition>;

  // Those under which the leader may write. Fails on any other frontend.
  Conditions Fence() const;
  // The value of the record's key. A payload that is too large for it, or an image's, is first written in parts.
  std::string Prepare(uint64_t sequence, std::string_view payload, bool is_image, const Conditions& conditions);
  stored::EtcdRecord Parse(const EtcdClient::Entry& entry) const;
  // Nothing if a checkpoint has just deleted its parts.
  std::optional<std::string> PayloadOf(const stored::EtcdRecord& record);
  // Returns whether it has come to the end.
  bool ReplaySome(const Reader& apply);
  [[noreturn]] void StepDown(ErrorCode code, std::string_view why);

  EtcdClient& etcd_;
  Election& election_;
  Term term_ = 0;
  uint64_t next_sequence_ = 0;  // 0 until the image has been read
  uint64_t image_sequence_ = 0;
  size_t log_bytes_ = 0;
  size_t image_bytes_ = 0;
};

}  // namespace trawl::fe
