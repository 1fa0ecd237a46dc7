#include "tests/faults/workload.h"

#include <errmsg.h>
#include <gmock/gmock.h>

#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "tests/support/mini_cluster.h"

namespace trawl::test {
namespace {

using Clock = std::chrono::steady_clock;
using testing::ElementsAre;

constexpr int kRowsPerEntry = 4;
constexpr int kAccounts = 10;
constexpr std::chrono::seconds kCountsAsHang{90};

}  // namespace

Workload::Workload(std::vector<int> ports, int seed) : ports_(std::move(ports)) {
  SqlClient setup(ports_[0]);
  setup.Run("CREATE TABLE test.ledger (entry INT, part INT) DISTRIBUTED BY HASH (part) BUCKETS 6");
  setup.Run("CREATE TABLE test.accounts (k INT PRIMARY KEY, balance INT, moves INT)");
  for (int k = 0; k < kAccounts; ++k) setup.Run(fmt::format("INSERT INTO test.accounts VALUES ({}, 100, 0)", k));
  for (const auto step : {&Workload::Insert, &Workload::Insert, &Workload::Transfer, &Workload::Transfer,
                          &Workload::Define, &Workload::ReadLedger, &Workload::ReadDocuments})
    Launch(++seed, std::bind_front(step, this));
}

void Workload::Launch(int seed, std::function<void(Client&)> step) {
  threads_.emplace_back([seed, step = std::move(step)](const std::stop_token& stop) {
    for (Client client{std::mt19937_64(seed)}; !stop.stop_requested();) {
      step(client);
      std::this_thread::sleep_for(std::chrono::milliseconds(client.random() % 150));
      if (client.random() % 10 == 0) client.connection.reset();
    }
  });
}

Workload::Fate Workload::Run(Client& client, const std::string& kind, const std::string& sql, Rows* rows) {
  const Clock::time_point start = Clock::now();
  IgnoringFailure([&] {
    if (!client.connection) client.connection.emplace(ports_[client.random() % ports_.size()]);
  });
  Answer answer = client.connection ? client.connection->Try(sql) : Answer{{}, CR_CONNECTION_ERROR};
  if (answer.error_code != 0) client.connection.reset();
  if (rows != nullptr) *rows = std::move(answer.rows);
  const bool is_unknown = answer.error_code == CR_SERVER_LOST || answer.error_code == CR_SERVER_GONE_ERROR ||
                          answer.error.find("may or may not") != std::string::npos;
  const Fate fate = answer.error_code == 0 ? Fate::kDone : is_unknown ? Fate::kUnknown : Fate::kRefused;
  EXPECT_LT(Clock::now() - start, kCountsAsHang) << sql << ": " << answer.error;
  const std::lock_guard lock(mutex_);
  longest_ = std::max(longest_, Clock::now() - start);
  ++tally_[kind][fate];
  return fate;
}

void Workload::Insert(Client& client) {
  const int entry = next_entry_++;
  const Clock::time_point start = Clock::now();
  const Fate fate = Run(client, "insert",
                        fmt::format("INSERT INTO test.ledger VALUES ({0}, 0), ({0}, 1), ({0}, 2), ({0}, 3)", entry));
  const std::lock_guard lock(mutex_);
  entries_[entry] = fate;
  if (fate != Fate::kDone) return;
  last_acknowledged_entry_ = entry;
  last_acknowledged_start_ = std::max(last_acknowledged_start_.load(), start);
}

void Workload::Transfer(Client& client) {
  const uint64_t from = client.random() % kAccounts;
  Run(client, "update",
      fmt::format(
          "UPDATE test.accounts SET balance = balance + IF(k = {0}, -1, 1), moves = moves + 1 WHERE k IN ({0}, {1})",
          from, (from + 3) % kAccounts));
}

void Workload::Define(Client& client) {
  if (client.random() % 25 != 0) return;
  const int number = next_entry_++;
  const Fate fate =
      Run(client, "create",
          fmt::format("CREATE TABLE test.t{0} DISTRIBUTED BY RANDOM BUCKETS 1 AS SELECT {0} AS n", number));
  const std::lock_guard lock(mutex_);
  tables_[number] = fate;
}

void Workload::ReadLedger(Client& client) {
  const int entry = last_acknowledged_entry_;
  const std::string sql = fmt::format(
      "SELECT count(*) - {} * count(DISTINCT entry), count(IF(entry = {}, 1, NULL)), (SELECT sum(balance) FROM "
      "test.accounts) FROM test.ledger",
      kRowsPerEntry, entry);
  if (Rows rows; Run(client, "read", sql, &rows) == Fate::kDone) {
    EXPECT_THAT(rows, ElementsAre(fmt::format("0 | {} | {}", entry > 0 ? kRowsPerEntry : 0, 100 * kAccounts)));
  }
}

void Workload::ReadDocuments(Client& client) {
  if (Run(client, "set", ReadModes()[client.random() % ReadModes().size()]) != Fate::kDone) return;
  Rows rows;
  if (client.random() % 2 == 0) {
    if (Run(client, "scan", "SELECT n, repeat('x', 50) FROM test.documents", &rows) != Fate::kDone) return;
    EXPECT_EQ(rows.size(), kDocuments);
    EXPECT_EQ(std::set(rows.begin(), rows.end()).size(), kDocuments);
  } else if (Run(client, "join", "SELECT count(*), sum(n) FROM test.documents JOIN test.accounts ON n % 10 = k",
                 &rows) == Fate::kDone) {
    EXPECT_THAT(rows, ElementsAre(fmt::format("{} | {}", kDocuments, kDocuments / 2 * (kDocuments + 1))));
  }
}

void Workload::ExpectAllWrites(SqlClient& client) {
  const Rows rows = client.Run("SELECT entry, count(*) FROM test.ledger GROUP BY 1");
  std::set<std::string> ledger(rows.begin(), rows.end());
  for (const auto& [entry, fate] : entries_) {
    const bool is_there = ledger.erase(fmt::format("{} | {}", entry, kRowsPerEntry)) > 0;
    EXPECT_NE(fate, is_there ? Fate::kRefused : Fate::kDone) << "entry " << entry;
  }
  EXPECT_THAT(ledger, ElementsAre());

  const int transfers = std::stoi(client.Text("SELECT sum(moves) FROM test.accounts")) / 2;
  EXPECT_GE(transfers, tally_["update"][Fate::kDone]);
  EXPECT_LE(transfers, tally_["update"][Fate::kDone] + tally_["update"][Fate::kUnknown]);
  for (const auto& [number, fate] : tables_) {
    const Answer answer = client.Try(fmt::format("SELECT n FROM test.t{}", number));
    const bool is_there = answer.error_code != static_cast<int>(ErrorCode::kUnknownTable);
    EXPECT_NE(fate, is_there ? Fate::kRefused : Fate::kDone) << "table " << number;
    EXPECT_EQ(answer.rows, is_there ? Rows{std::to_string(number)} : Rows()) << answer.error;
  }
  for (const char* kind : {"insert", "update", "read", "scan", "join"}) EXPECT_GT(tally_[kind][Fate::kDone], 0) << kind;
}

std::string Workload::Summary() {
  std::string text = fmt::format("The longest statement took {} ms\n", longest_ / std::chrono::milliseconds(1));
  for (auto& [kind, fates] : tally_) {
    text += fmt::format("{}: {} done, {} failed, {} cut off\n", kind, fates[Fate::kDone], fates[Fate::kRefused],
                        fates[Fate::kUnknown]);
  }
  return text;
}

}  // namespace trawl::test
