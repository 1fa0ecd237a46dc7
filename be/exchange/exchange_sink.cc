#include "be/exchange/exchange_sink.h"

#include <utility>

#include "core/column/hash.h"
#include "core/column/wire.h"

namespace trawl::be {
namespace {

bool HasStreamsByDriver(const plan::Task& task) {
  return task.fragment.output == plan::Output::kSorted || task.fragment.output == plan::Output::kShared;
}

class ExchangeSink final : public Sink {
 public:
  ExchangeSink(OutputStreams streams, const plan::Fragment& fragment)
      : streams_(std::move(streams)),
        shuffles_(fragment.output == plan::Output::kShuffle && streams_.size() > 1),
        shuffle_keys_(fragment.shuffle_keys),
        stream_of_bucket_(fragment.stream_of_bucket) {
    for (int i = 0; fragment.stream_of_bucket.empty() && i < std::ssize(streams_); ++i) stream_of_bucket_.push_back(i);

    for (size_t i = 0; i < (shuffles_ ? streams_.size() : 1); ++i) pending_.emplace_back(fragment.root.types);
  }

  Poll HasRoom(const Waker& waker) override {
    if (!std::exchange(has_left_waker_, true)) {
      for (const auto& stream : streams_) stream->AddProducerWaker(waker);
    }
    Poll all = Poll::kDone;
    for (const auto& stream : streams_) {
      const Poll room = stream->HasRoom();
      if (room == Poll::kBlocked) return room;
      if (room == Poll::kReady) all = room;
    }
    return all;
  }

  void Add(const Batch& batch) override {
    if (!shuffles_ && batch.rows >= kBatchRows / 2 && pending_[0].rows() == 0) return Send(0, batch);
    if (!shuffles_) {
      pending_[0].Append(batch);
      return FlushIfFull(0);
    }
    const Buffer<uint64_t> hashes = HashRows(batch, shuffle_keys_);
    Selection rows(batch.rows * streams_.size());  // with room for all in each stream's part
    std::vector<RowIndex*> ends(streams_.size());
    for (size_t i = 0; i < ends.size(); ++i) ends[i] = rows.data() + i * batch.rows;
    for (RowIndex row = 0; row < batch.rows; ++row)
      *ends[stream_of_bucket_[ShareOf(hashes[row], stream_of_bucket_.size())]]++ = row;
    for (size_t i = 0; i < streams_.size(); ++i) {
      pending_[i].AppendRows(batch, {rows.data() + i * batch.rows, ends[i]});
      FlushIfFull(i);
    }
  }

  // A shuffle's consumer mostly waits for all of its input anyway.
  void Pause() override {
    if (!shuffles_) Flush(0);
  }

  void Finish() override {
    for (size_t i = 0; i < pending_.size(); ++i) Flush(i);
    for (const auto& stream : streams_) stream->FinishProducer();
  }

 private:
  static constexpr size_t kMessageRows = 4 * kBatchRows;
  static constexpr size_t kMessageBytes = size_t{256} << 10;

  void Send(size_t stream, const Batch& batch) {
    std::string encoded = EncodeBatch(batch);
    for (size_t i = 1; !shuffles_ && i < streams_.size(); ++i) streams_[i]->Push(encoded);
    streams_[stream]->Push(std::move(encoded));
  }

  void Flush(size_t stream) {
    if (pending_[stream].rows() > 0) Send(stream, pending_[stream].Finish());
  }

  void FlushIfFull(size_t stream) {
    if (pending_[stream].rows() >= kMessageRows || pending_[stream].bytes() >= kMessageBytes) Flush(stream);
  }

  const OutputStreams streams_;
  const bool shuffles_;
  const size_t shuffle_keys_;
  std::vector<int> stream_of_bucket_;
  std::vector<BatchBuilder> pending_;  // one, or one for each stream of a shuffle, so that messages are not slivers
  bool has_left_waker_ = false;
};

}  // namespace

OutputStreams MakeOutputStreams(const plan::Task& task, const std::shared_ptr<QueryState>& query) {
  const int producers = HasStreamsByDriver(task) ? 1 : task.assignment.drivers;
  OutputStreams streams;
  for (int i = 0; i < task.assignment.output_streams; ++i) {
    streams.push_back(std::make_shared<OutputStream>(query, task.fragment.root.id, producers,
                                                     task.fragment.output != plan::Output::kShared));
    query->OnAbort([weak = std::weak_ptr(streams.back())] {
      if (const std::shared_ptr<OutputStream> stream = weak.lock()) stream->WakeConsumer();
    });
  }
  return streams;
}

std::unique_ptr<Sink> MakeExchangeSink(const plan::Task& task, const OutputStreams& streams, int driver) {
  OutputStreams own;
  for (int i = 0; i < std::ssize(streams); ++i) {
    if (!HasStreamsByDriver(task) || i % task.assignment.drivers == driver) own.push_back(streams[i]);
  }
  return std::make_unique<ExchangeSink>(std::move(own), task.fragment);
}

}  // namespace trawl::be
