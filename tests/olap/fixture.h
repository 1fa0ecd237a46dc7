#pragma once

#include <gmock/gmock.h>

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
