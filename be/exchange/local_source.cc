#include "be/exchange/local_source.h"

#include "core/column/wire.h"

namespace trawl::be {
namespace {

class LocalSource final : public Source {
 public:
  explicit LocalSource(std::shared_ptr<OutputStream> stream) : stream_(std::move(stream)) {}
  LocalSource(const LocalSource&) = delete;
  LocalSource& operator=(const LocalSource&) = delete;
  ~LocalSource() override { stream_->Close(); }

  Poll Next(Batch& batch, const Waker& waker) override {
    std::string encoded;
    const Poll poll = stream_->Pop(encoded, waker);
    stream_->query().ThrowIfAborted();
    if (poll == Poll::kReady) batch = DecodeBatch(encoded);
    return poll;
  }

 private:
  const std::shared_ptr<OutputStream> stream_;
};

}  // namespace

std::unique_ptr<Source> MakeLocalSource(std::shared_ptr<OutputStream> stream) {
  return std::make_unique<LocalSource>(std::move(stream));
}

}  // namespace trawl::be
