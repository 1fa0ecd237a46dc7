#include <optional>

#include "be/es/hits_decoder.h"
#include "be/es/readers.h"
#include "be/es/row_writer.h"
#include "be/es/server_context.h"

namespace trawl::be {

BatchStream ReadScroll(const SplitReader& split, es::ReadPath path) {
  const Future<ContextLimiter::Permit> permit = split.contexts.Acquire(split.client.first_choice());
  ContextLimiter::Permit permitted = co_await permit;
  const ServerContext scroll(
      split.client, std::move(permitted),
      {"_scroll_id", es::SplitRequests::CloseScroll,
       std::bind_front(es::SplitRequests::ContinueScroll, split.client.connection().keep_alive_seconds), true},
      split.requests.OpenScroll(path), split.keeper);
  HitsDecoder decoder(split.read, path, split.client);
  const es::IndexScan& index = split.read.index();
  std::optional<int64_t> total;
  int64_t received = 0;
  while (true) {
    const Future<es::HttpReply> expected = split.Counted(scroll.TakeReply());
    es::HttpReply reply = co_await expected;
    split.Received(reply);
    if (received > 0 && reply.status == 404) {
      Fail(ErrorCode::kSourceLost, "The scroll over index {} was lost: it expired, or its shard has gone", index.name);
    }
    if (total && received + index.page_rows < *total && reply.status == 200) scroll.ReadAhead();

    const HitsPage page = decoder.Decode(reply);
    reply = {};
    if (received == 0) total = page.total;
    received += static_cast<int64_t>(page.documents.rows);
    if (total) split.Progressed(received, *total);
    const bool is_last = page.documents.rows == 0 || (total && received >= *total);
    // A page that was lost on the way cannot be asked for again, and nothing but the count shows it.
    if (is_last && total && received != *total) {
      Fail(ErrorCode::kSourceFailed, "The scroll over index {} gave {} of {} documents", index.name, received, *total);
    }
    if (!is_last) scroll.ReadAhead();
    co_yield ScanOutput(split.read, page.documents);
    if (is_last) co_return;
  }
}

}  // namespace trawl::be
