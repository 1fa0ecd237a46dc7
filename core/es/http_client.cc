#include "core/es/http_client.h"

#include <algorithm>
#include <deque>
#include <map>
#include <thread>
#include <utility>

#include "core/base/log.h"
#include "core/base/text.h"
#include "core/es/http_transfer.h"

namespace trawl::es {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr int kMaxRetries = 6;
constexpr milliseconds kFirstBackOff{50};
constexpr std::chrono::seconds kShunUnreachableFor{30};
constexpr std::chrono::seconds kDrainOnExitFor{2};
constexpr milliseconds kCheckForAbandonedEvery{200};

struct Job {
  HttpRequest request;
  Future<HttpReply> reply;
  size_t base = 0;  // the one being tried
  int retries = 0;
  std::unique_ptr<HttpTransfer> transfer;

  const std::string& node() const { return request.bases[base]; }
};
using JobPtr = std::unique_ptr<Job>;

struct Node {
  int in_flight = 0;
  std::deque<JobPtr> waiting;
  Clock::time_point shunned_until;
};

}  // namespace

class HttpClient::Loop {
 public:
  explicit Loop(int max_requests_per_node) : max_requests_per_node_(max_requests_per_node) {
    constexpr long kIdleConnectionsKept = 256;
    curl_global_init(CURL_GLOBAL_DEFAULT);
    multi_.reset(curl_multi_init());
    curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, kIdleConnectionsKept);
    thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
  }

  void Submit(JobPtr job) {
    {
      const std::lock_guard lock(mutex_);
      submitted_.push_back(std::move(job));
    }
    curl_multi_wakeup(multi_.get());
  }

  void Stop() {
    thread_.request_stop();
    curl_multi_wakeup(multi_.get());
    thread_.join();
  }

 private:
  void Run(const std::stop_token& stop) {
    Clock::time_point give_up = Clock::time_point::max();
    while (true) {
      int running = 0;
      curl_multi_perform(multi_.get(), &running);
      CollectFinished();
      Admit();
      const bool is_idle = active_.empty() && backing_off_.empty();
      if (stop.stop_requested()) give_up = std::min(give_up, Clock::now() + kDrainOnExitFor);
      if (stop.stop_requested() && (is_idle || Clock::now() > give_up)) break;
      milliseconds wait = is_idle ? std::chrono::minutes(1) : kCheckForAbandonedEvery;
      if (!backing_off_.empty()) {
        const auto until_retry = std::chrono::ceil<milliseconds>(backing_off_.begin()->first - Clock::now());
        wait = std::clamp(until_retry, milliseconds(0), wait);
      }
      curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(wait.count()), nullptr);
    }
    while (!active_.empty()) Detach(active_.begin()->first);
  }

  std::vector<JobPtr> TakeSubmitted() {
    const std::lock_guard lock(mutex_);
    return std::exchange(submitted_, {});
  }

  void Admit() {
    const Clock::time_point now = Clock::now();
    for (JobPtr& job : TakeSubmitted()) {
      std::vector<std::string>& bases = job->request.bases;
      std::stable_partition(bases.begin(), bases.end(),
                            [&](const std::string& base) { return nodes_[base].shunned_until <= now; });
      Enqueue(std::move(job));
    }
    while (!backing_off_.empty() && backing_off_.begin()->first <= now) {
      Enqueue(std::move(backing_off_.extract(backing_off_.begin()).mapped()));
    }
    for (auto& [base, node] : nodes_) {
      for (; node.in_flight < max_requests_per_node_ && !node.waiting.empty(); node.waiting.pop_front()) {
        JobPtr& job = node.waiting.front();
        if (job->reply.IsAbandoned()) continue;
        job->transfer = std::make_unique<HttpTransfer>(job->request, base);
        CURL* handle = job->transfer->handle();
        curl_multi_add_handle(multi_.get(), handle);
        active_[handle] = std::move(job);
        ++node.in_flight;
      }
    }
  }

  void Enqueue(JobPtr job) {
    Node& node = nodes_[job->node()];
    node.waiting.push_back(std::move(job));
  }

  JobPtr Detach(CURL* handle) {
    curl_multi_remove_handle(multi_.get(), handle);
    JobPtr job = std::move(active_.extract(handle).mapped());
    --nodes_[job->node()].in_flight;
    return job;
  }

  void CollectFinished() {
    int queued = 0;
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &queued)) {
      const CURLcode result = message->data.result;
      Conclude(Detach(message->easy_handle), result);
    }
    // Closing its connection makes the server cancel a search.
    for (auto it = active_.begin(); it != active_.end();) {
      const auto current = it++;
      if (current->second->reply.IsAbandoned()) Detach(current->first);
    }
  }

  void Conclude(JobPtr job, CURLcode result) {
    const bool is_unreachable = job->transfer->FailedToConnect(result);
    HttpReply reply = std::exchange(job->transfer, nullptr)->TakeReply(result);
    const bool is_shunned = is_unreachable || result == CURLE_OPERATION_TIMEDOUT;
    nodes_[job->node()].shunned_until = is_shunned ? Clock::now() + kShunUnreachableFor : Clock::time_point();
    if (is_unreachable && job->base + 1 < job->request.bases.size()) {
      ++job->base;
      return Enqueue(std::move(job));
    }
    if ((reply.status == 429 || reply.status == 503) && job->retries < kMaxRetries) {
      const Clock::time_point retry_at = Clock::now() + kFirstBackOff * (1 << job->retries++);
      backing_off_.emplace(retry_at, std::move(job));
      return;
    }
    try {
      job->reply.Set(std::move(reply));
    } catch (const std::exception& error) {
      LogWarning("Could not handle the reply to {}: {}", job->request.target, error.what());
    }
  }

  const int max_requests_per_node_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{nullptr, curl_multi_cleanup};
  std::mutex mutex_;
  std::vector<JobPtr> submitted_;  // guarded by mutex_; the rest belongs to thread_
  std::map<std::string, Node> nodes_;
  std::map<CURL*, JobPtr> active_;
  std::multimap<Clock::time_point, JobPtr> backing_off_;
  std::jthread thread_;
};

HttpClient::HttpClient(int max_requests_per_node) : loop_(std::make_unique<Loop>(max_requests_per_node)) {}

HttpClient::~HttpClient() { loop_->Stop(); }

Future<HttpReply> HttpClient::Send(HttpRequest request) {
  auto job = std::make_unique<Job>();
  job->request = std::move(request);
  Future<HttpReply> reply = job->reply;
  loop_->Submit(std::move(job));
  return reply;
}

}  // namespace trawl::es
