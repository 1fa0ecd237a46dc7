#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "core/base/text.h"
#include "tests/support/mini_cluster.h"

namespace trawl::test {

using testing::ElementsAre;
using testing::HasSubstr;

// "(a), (b)", for VALUES.
inline std::string Values(int count, const std::function<std::string(int)>& row) {
  std::string values;
  for (int i = 0; i < count; ++i) values += fmt::format("{}({})", i > 0 ? "," : "", row(i));
  return values;
}

inline void FlipMiddleByte(const std::filesystem::path& file) {
  std::string bytes = ReadFile(file);
  bytes[bytes.size() / 2] ^= 1;
  WriteFile(file, bytes);
}

// A new cluster of three backends.
class OlapCluster : public testing::Test {
 protected:
  static constexpr size_t kBackends = 3;

  explicit OlapCluster(const Flags& frontend_flags = {})
      : cluster({"127.0.0.1", "127.0.0.1", "127.0.0.1"}, {}, frontend_flags) {}

  // Runs the statements again and again, on a connection of its own, until it is destroyed.
  std::jthread Repeat(std::function<void(SqlClient&)> work) {
    return std::jthread([this, work = std::move(work)](const std::stop_token& stop) {
      SqlClient client = cluster.Connect();
      while (!stop.stop_requested() && !HasFailure()) EXPECT_NO_THROW(work(client));
    });
  }

  // One column of a SHOW.
  Rows Cells(const std::string& show, size_t column) {
    Rows rows = sql.Run(show);
    for (std::string& row : rows) row = std::string(Split(row, " | ")[column]);
    return rows;
  }

  // The backend that has a replica, by that replica's row in SHOW TABLETS.
  size_t HolderOf(const std::string& table, size_t replica) {
    const Rows backends = Cells("SHOW BACKENDS", 0);
    return std::ranges::find(backends, Cells("SHOW TABLETS FROM " + table, 1).at(replica)) - backends.begin();
  }

  // Into a table (k INT, s STRING). The strings compress so little that segments are files.
  void InsertHashes(const std::string& table, int rows) {
    const auto row = [](int k) { return fmt::format("{}, '{:x}'", k, std::hash<std::string>()(std::to_string(k))); };
    sql.Run(fmt::format("INSERT INTO {} VALUES {}", table, Values(rows, row)));
  }

  // For a daemon that was given --crash_at.
  static void AwaitCrash(Daemon& daemon) {
    ASSERT_TRUE(Eventually([&] { return !daemon.process().IsRunning(); }));
    EXPECT_EQ(daemon.process().Wait(), 128 + SIGKILL) << daemon.process().Output();
  }

  void AwaitAlive(size_t backends = kBackends) {
    ASSERT_TRUE(
        Eventually([&] { return sql.Run("SHOW BACKENDS WHERE Alive = 'true' AND ErrMsg = ''").size() == backends; }));
  }

  void Restart(Daemon& daemon, const std::vector<std::string>& flags = {}) {
    ASSERT_TRUE(daemon.Start(flags)) << daemon.process().Output();
    if (&daemon == &cluster.frontend()) sql = cluster.Connect();
    AwaitAlive();
  }

  void AwaitHealthy(const std::string& table) {
    const std::string show =
        fmt::format("SHOW TABLETS FROM {} WHERE State != 'NORMAL' OR Version != VisibleVersion", table);
    ASSERT_TRUE(Eventually([&] { return sql.Run(show).empty(); })) << sql.Text(show) << cluster.Logs();
  }

  // With each backend in turn as the only one, of a table that has three replicas.
  void ExpectOnEachReplica(const std::string& query, const Rows& expected) {
    for (size_t kept = 0; kept < kBackends; ++kept) {
      for (size_t i = 0; i < kBackends; ++i)
        i == kept ? static_cast<void>(cluster.backend(i).Start()) : cluster.backend(i).Kill();
      ASSERT_TRUE(cluster.frontend().Start());  // which learns at once who is alive
      sql = cluster.Connect();
      EXPECT_EQ(sql.Sorted(query), expected) << "on backend " << kept;
    }
  }

  size_t SegmentFiles() const {
    size_t files = 0;
    for (size_t i = 0; i < kBackends; ++i)
      files += std::distance(std::filesystem::directory_iterator(cluster.storage_dir(i) / "segments"), {});
    return files;
  }

  MiniCluster cluster;
  SqlClient sql = cluster.Connect();
};

}  // namespace trawl::test
