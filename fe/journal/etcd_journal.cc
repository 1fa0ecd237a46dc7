#include "fe/journal/etcd_journal.h"

#include "core/base/error.h"
#include "core/base/random.h"
#include "fe/journal/record_file.h"
#include "proto/journal.pb.h"

namespace trawl::fe {
namespace {

using Get = EtcdClient::Get;
using Put = EtcdClient::Put;
using Erase = EtcdClient::Erase;

constexpr uint32_t kFormatVersion = 1;
constexpr const char* kImageKey = "image";
constexpr const char* kHeadKey = "head";
constexpr const char* kOriginKey = "origin";
// etcd takes no request of over 1.5 MiB.
constexpr size_t kPartBytes = size_t{512} << 10;
constexpr int64_t kRecordsAtOnce = 500;

std::string LogKey(uint64_t sequence) { return fmt::format("log/{:020}", sequence); }
std::string PartsKey(uint64_t sequence) { return fmt::format("parts/{:020}/", sequence); }
std::string PartsKey(const stored::EtcdRecord& record) {
  return fmt::format("{}{:016x}/", PartsKey(record.sequence()), record.id());
}

}  // namespace

bool EtcdJournal::Exists() { return !etcd_.Transact({{kImageKey, 0}}, {}).conditions_held; }

bool EtcdJournal::Create(std::string_view image) {
  const std::string origin = std::to_string(Checksum(image, 0));
  if (!Exists()) {
    etcd_.Transact({{kImageKey, 0}},
                   {Put{kImageKey, Prepare(0, image, true, {})}, Put{kHeadKey, "0"}, Put{kOriginKey, origin}});
  }
  return etcd_.Transact({{kOriginKey, origin}}, {}).conditions_held;
}

stored::EtcdRecord EtcdJournal::Parse(const EtcdClient::Entry& entry) const {
  stored::EtcdRecord record;
  if (!record.ParseFromString(entry.value)) FailDamaged(etcd_.name(), entry.key + " cannot be read");
  if (record.format_version() != kFormatVersion) {
    Fail(ErrorCode::kOther, "{} has format version {}, but this release reads version {}", etcd_.name(),
         record.format_version(), kFormatVersion);
  }
  return record;
}

std::optional<std::string> EtcdJournal::PayloadOf(const stored::EtcdRecord& record) {
  std::string payload = record.payload();
  for (uint32_t part = 0; part < record.parts(); ++part) {
    const auto found = etcd_.Transact({}, {Get{PartsKey(record) + std::to_string(part)}}).entries.at(0);
    if (found.empty()) return std::nullopt;
    payload += found[0].value;
  }
  if (Checksum(payload, record.sequence()) != record.checksum())
    FailDamaged(etcd_.name(), fmt::format("record {} does not match its checksum", record.sequence()));
  return payload;
}

void EtcdJournal::Replay(const Reader& apply) {
  constexpr int kMaxFruitlessTries = 5;
  for (int fruitless = 0; fruitless < kMaxFruitlessTries;) {
    const uint64_t before = next_sequence_;
    if (ReplaySome(apply)) return;
    fruitless = next_sequence_ == before ? fruitless + 1 : 0;
  }
  FailDamaged(etcd_.name(), fmt::format("record {} is missing", next_sequence_));
}

bool EtcdJournal::ReplaySome(const Reader& apply) {
  const auto found = etcd_
                         .Transact({}, {Get{kHeadKey}, Get{kImageKey}, Get{Election::kLeaderKey},
                                        Get{LogKey(next_sequence_), LogKey(UINT64_MAX), kRecordsAtOnce}})
                         .entries;
  if (found.at(0).empty() || found.at(1).empty()) FailDamaged(etcd_.name(), "the catalog has been deleted");
  const uint64_t head = std::stoull(found[0][0].value);
  if (head + 1 < next_sequence_) FailDamaged(etcd_.name(), "it has lost edits that this frontend has seen");

  const auto take = [&](const stored::EtcdRecord& record, bool is_image) {
    const std::optional<std::string> payload = PayloadOf(record);
    if (!payload) return false;
    apply(*payload, is_image);
    next_sequence_ = record.sequence() + 1;
    (is_image ? image_bytes_ : log_bytes_) = payload->size() + (is_image ? 0 : log_bytes_);
    return true;
  };
  const stored::EtcdRecord image = Parse(found[1][0]);
  if (std::exchange(image_sequence_, image.sequence()) != image.sequence()) log_bytes_ = 0;
  if (image.sequence() >= next_sequence_ && !take(image, true)) return false;
  for (const EtcdClient::Entry& entry : found.at(3)) {
    const stored::EtcdRecord record = Parse(entry);
    if (record.sequence() != next_sequence_ || !take(record, false)) return false;
  }
  if (next_sequence_ <= head) return false;
  term_ = election_.OwnTerm(found[2]);
  return true;
}

EtcdJournal::Conditions EtcdJournal::Fence() const {
  if (term_ == 0) FailNotLeader();
  return {{Election::kLeaderKey, term_}, {kHeadKey, std::to_string(next_sequence_ - 1)}};
}

std::string EtcdJournal::Prepare(uint64_t sequence, std::string_view payload, bool is_image,
                                 const Conditions& conditions) {
  stored::EtcdRecord record;
  record.set_format_version(kFormatVersion);
  record.set_sequence(sequence);
  record.set_id(RandomBits());
  record.set_checksum(Checksum(payload, sequence));
  // The image's key is read with every look at the log.
  if (!is_image && payload.size() <= kPartBytes) record.set_payload(std::string(std::exchange(payload, {})));
  for (size_t at = 0; at < payload.size(); at += kPartBytes) {
    etcd_.Transact(conditions, {Put{PartsKey(record) + std::to_string(record.parts()),
                                    std::string(payload.substr(at, kPartBytes))}});
    record.set_parts(record.parts() + 1);
  }
  return record.SerializeAsString();
}

void EtcdJournal::StepDown(ErrorCode code, std::string_view why) {
  term_ = 0;
  election_.Resign();
  if (code == ErrorCode::kNotLeader) FailNotLeader();
  Fail(code, "The change may or may not have been made: {}", why);
}

// An attempt that goes unanswered may land later. It is repeated until its fate is known, or else the term is given up,
// after which it cannot land unseen.
void EtcdJournal::Append(std::string_view record) {
  constexpr int kMaxAttempts = 3;
  const Conditions fence = Fence();
  const std::string key = LogKey(next_sequence_);
  const std::string value = Prepare(next_sequence_, record, false, fence);
  std::optional<EtcdClient::Result> result;
  for (int attempt = 1; !result; ++attempt) {
    try {
      result = etcd_.Transact(fence, {Put{key, value}, Put{kHeadKey, std::to_string(next_sequence_)}},
                              {Get{key}, Get{kImageKey}});
    } catch (const Error& error) {
      if (attempt == kMaxAttempts) StepDown(ErrorCode::kOutcomeUnknown, error.what());
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
    }
  }
  if (!result->conditions_held && (result->entries.at(0).empty() || result->entries[0][0].value != value)) {
    const bool is_in_image =
        !result->entries.at(1).empty() && Parse(result->entries[1][0]).sequence() >= next_sequence_;
    StepDown(is_in_image ? ErrorCode::kOutcomeUnknown : ErrorCode::kNotLeader, "another frontend has taken the lead");
  }
  log_bytes_ += record.size();
  ++next_sequence_;
}

void EtcdJournal::Checkpoint(std::string_view image) {
  const Conditions fence = Fence();
  const uint64_t last = next_sequence_ - 1;
  const EtcdClient::Result result =
      etcd_.Transact(fence, {Put{kImageKey, Prepare(last, image, true, fence)}, Erase{LogKey(0), LogKey(last + 1)},
                             Erase{PartsKey(0), PartsKey(last)}});
  if (!result.conditions_held) StepDown(ErrorCode::kNotLeader, "");
  image_sequence_ = last;
  image_bytes_ = image.size();
  log_bytes_ = 0;
  etcd_.Compact(result.revision);
}

}  // namespace trawl::fe
