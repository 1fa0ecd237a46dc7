#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <thread>

#include "tests/support/sql_client.h"

namespace trawl::test {

// Writers and readers that go on whatever fails, each through a frontend chosen at random. A statement may fail; a
// wrong answer, or none, fails the test.
class Workload {
 public:
  static constexpr int kDocuments = 20'000;

  // The database `test` has the table `documents`, with n from 1 to kDocuments.
  Workload(std::vector<int> ports, int seed);

  // Whether an INSERT that began after that time has been acknowledged.
  bool HasWrittenSince(std::chrono::steady_clock::time_point time) const {
    return last_acknowledged_start_.load() > time;
  }
  void Stop() { threads_.clear(); }
  // Once stopped: every acknowledged write is there, and none that was refused.
  void ExpectAllWrites(SqlClient& client);
  std::string Summary();

 private:
  enum class Fate : uint8_t { kDone, kRefused, kUnknown };

  // One thread's connection, which is made anew after each failure.
  struct Client {
    std::mt19937_64 random;
    std::optional<SqlClient> connection;
  };

  void Launch(int seed, std::function<void(Client&)> step);
  Fate Run(Client& client, const std::string& kind, const std::string& sql, Rows* rows = nullptr);
  void Insert(Client& client);
  void Transfer(Client& client);
  void Define(Client& client);
  void ReadLedger(Client& client);
  void ReadDocuments(Client& client);

  const std::vector<int> ports_;
  std::atomic<int> next_entry_ = 1;
  std::atomic<int> last_acknowledged_entry_ = 0;
  std::atomic<std::chrono::steady_clock::time_point> last_acknowledged_start_;
  std::mutex mutex_;
  std::map<int, Fate> entries_;  // guarded by mutex_, as is the rest
  std::map<int, Fate> tables_;
  std::map<std::string, std::map<Fate, int>> tally_;  // by kind of statement
  std::chrono::steady_clock::duration longest_{};
  std::vector<std::jthread> threads_;
};

}  // namespace trawl::test
