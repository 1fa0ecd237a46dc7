#include "be/olap/segment_sender.h"

#include <algorithm>
#include <optional>

namespace trawl::be {

bool SegmentSender::HasMajority(const olap::Write::Tablet& tablet) const {
  const size_t usable = std::ranges::count_if(tablet.backends, [&](int64_t backend) { return IsUsable(backend); });
  return usable >= olap::MajorityOf(tablet.backends.size());
}

void SegmentSender::CheckMajority(const olap::Write::Tablet& tablet) const {
  if (!HasMajority(tablet)) olap::FailWithoutMajority(tablet.id, tablet.backends.size(), last_failure_);
}

void SegmentSender::Send(const olap::Write::Tablet& tablet, const ReplicaClient::Segment& segment) {
  CheckMajority(tablet);
  std::vector<int64_t> backends = tablet.backends;
  if (tablet.newcomer != 0) backends.push_back(tablet.newcomer);
  for (const int64_t backend : backends) {
    if (!IsUsable(backend)) continue;
    in_flight_.push_back({&tablet, backend, segment.bytes.size(), client_.Stage(write_.backends.at(backend), segment)});
    bytes_in_flight_ += segment.bytes.size();
  }
}

bool SegmentSender::IsSendingMoreThan(size_t bytes, const Waker& waker) {
  while (!in_flight_.empty() && in_flight_.front().reply.Poll(waker)) {
    const Sent sent = std::move(in_flight_.front());
    in_flight_.pop_front();
    bytes_in_flight_ -= sent.bytes;
    const std::optional<Error> failure = sent.reply.Take().failure;
    if (!failure) continue;
    failed_.insert(sent.backend);
    last_failure_ = failure->what();
    CheckMajority(*sent.tablet);
  }
  return bytes_in_flight_ > bytes;
}

}  // namespace trawl::be
