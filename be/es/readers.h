#pragma once

#include "be/es/batch_stream.h"
#include "be/es/context_limiter.h"
#include "be/es/server_context.h"
#include "core/es/requests.h"
#include "core/exec/query_state.h"

namespace trawl::be {

// What every way of reading one split needs. It outlives the streams made from it.
struct SplitReader {
  // These count requests, and `Received` a reply, in the query's profile.
  Future<es::HttpReply> Send(const es::Request& request) const { return Counted(client.Send(request)); }
  Future<es::HttpReply> Counted(Future<es::HttpReply> reply) const {
    query.profile().Add(node, "requests", 1);
    return reply;
  }
  void Received(const es::HttpReply& reply) const { query.profile().Add(node, kBytesCounter, std::ssize(reply.body)); }

  // So many of its documents have come.
  void Progressed(int64_t received, int64_t total) const {
    const int64_t done = kWork * received / std::max<int64_t>(total, 1);
    if (done > work_done) query.profile().Add(node, kDoneCounter, done - work_done);
    work_done = std::max(work_done, done);
  }

  static constexpr int64_t kWork = 1000;  // in any split

  const es::IndexRead& read;
  es::SplitRequests requests;
  es::Client client;
  ContextLimiter& contexts;
  ContextKeeper& keeper;
  QueryState& query;
  int node;
  mutable int64_t work_done = 0;
};

// Each yields the scan's output for the whole split. Before its first batch, each may fail with kSourceRefused: the
// server does not allow this way, or its answer could be inexact. Another way may then be tried.

BatchStream ReadFirstRows(const SplitReader& split);
BatchStream ReadFewRows(const SplitReader& split);
BatchStream ReadSummary(const SplitReader& split);
BatchStream ReadScroll(const SplitReader& split, es::ReadPath path);

// Reads ranges of _seq_no, several at once, under a point in time of that product's kind. For kUnknown it reads the
// live shard, and fails if a write has changed the result meanwhile.
BatchStream ReadRanges(const SplitReader& split, es::ReadPath path, es::ServerVersion::Product point_in_time);

// The steps of that. The first yields nothing. Given a `product`, the second goes on under a new point in time if it
// loses this one, provided that has the very same documents.
BatchStream OpenPointInTime(const SplitReader& split, es::ServerVersion::Product product,
                            std::shared_ptr<ServerContext>& pit);
BatchStream ReadPages(const SplitReader& split, es::ReadPath path, std::shared_ptr<ServerContext> pit,
                      std::optional<es::ServerVersion::Product> product = std::nullopt);

inline bool IsAboutValue(const Error& error) {
  return !error.column().empty() || error.code() == ErrorCode::kSeveralValues;
}

}  // namespace trawl::be
