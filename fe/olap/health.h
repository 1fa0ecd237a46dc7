#pragma once

#include "fe/cluster/frontends.h"
#include "fe/olap/replica_tracker.h"

namespace trawl::fe {

struct Health {
  enum class Status : uint8_t {
    kGreen,
    kYellow,  // all can be read and written, with less to spare than was asked for
    kRed,     // something cannot
  };

  std::string_view colour() const {
    return status == Status::kGreen ? "green" : status == Status::kYellow ? "yellow" : "red";
  }

  Status status = Status::kGreen;
  std::vector<std::string> reasons;  // the gravest first
};

Health AssessHealth(const Snapshot& catalog, const Frontends& frontends, const Membership& membership,
                    const ReplicaTracker& tracker);

}  // namespace trawl::fe
