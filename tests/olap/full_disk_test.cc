// Each daemon here has a small file system of its own, in a mount namespace.

#include <csignal>

#include "tests/olap/fixture.h"

namespace trawl::test {
namespace {

namespace fs = std::filesystem;

class FullDisk : public OlapCluster {
 protected:
  // Starts the daemon again on a copy of its folder.
  void MoveToSmallDisk(Daemon& daemon, const fs::path& folder) {
    daemon.Kill();
    const char* script =
        R"(mount -t tmpfs -o size=8m small "$0" && cp -r "$1/." "$0" && mount --bind "$0" "$1" && shift && exec "$@")";
    fs::create_directory(dir_ / "disk");
    ASSERT_TRUE(daemon.Start({}, {"unshare", "--map-root-user", "--mount", "sh", "-c", script, dir_ / "disk", folder}))
        << daemon.process().Output();
    inside_ = fmt::format("/proc/{}/root{}", daemon.process().id(), folder.string());
    folder_ = folder;
    sql = cluster.Connect();
    AwaitAlive();
  }

  // To the last page, though files that end within a page can still grow a little.
  void Fill() { WriteFile(inside_ / "filler", std::string(8 << 20, 'x')); }
  void Free() { fs::remove(inside_ / "filler"); }

  // What a crash would leave.
  void RestartOnCopy(Daemon& daemon) {
    daemon.process().Signal(SIGSTOP);
    fs::copy(inside_, dir_ / "copy", fs::copy_options::recursive);
    daemon.Kill();
    fs::remove_all(folder_);
    fs::rename(dir_ / "copy", folder_);
    Restart(daemon);
  }

  // Until one fails. Returns its error.
  std::string InsertWhileThereIsRoom(int rows) {
    for (int tries = 0; tries < 1000; ++tries) {
      std::string error =
          sql.ErrorOf("INSERT INTO t VALUES " + Values(rows, [](int k) { return fmt::format("{}, md5({})", k, k); }));
      if (error != "no error") return error;
      acknowledged += rows;
    }
    return "no error";
  }

  void ExpectWritesToFailAndThenGoOn(Daemon& daemon, const std::vector<int>& sizes) {
    const auto count = [&] { return std::stoi(sql.Text("SELECT count(s) FROM t")); };
    Fill();
    for (const int rows : sizes) {
      EXPECT_THAT(InsertWhileThereIsRoom(rows), HasSubstr("No space left on device")) << cluster.Logs();
      EXPECT_EQ(count(), acknowledged);
    }
    Free();
    sql.Run("INSERT INTO t VALUES (1, 'after')");
    EXPECT_EQ(count(), ++acknowledged);
    RestartOnCopy(daemon);
    EXPECT_EQ(count(), acknowledged);
  }

  int acknowledged = 0;

 private:
  TempDir dir_;
  fs::path folder_;
  fs::path inside_;
};

TEST_F(FullDisk, OfABackendFailsTheWriteAndHarmsNothing) {
  sql.Run("CREATE TABLE t (k INT, s STRING) DISTRIBUTED BY RANDOM BUCKETS 1 PROPERTIES ('replication_num' = '1')");
  const size_t holder = HolderOf("t", 0);
  MoveToSmallDisk(cluster.backend(holder), cluster.storage_dir(holder));
  ExpectWritesToFailAndThenGoOn(cluster.backend(holder), {5000, 1, 1});  // a file, and then the database
}

TEST_F(FullDisk, OfTheFrontendLikewise) {
  sql.Run("CREATE TABLE t (k INT, s STRING)");
  MoveToSmallDisk(cluster.frontend(), cluster.meta_dir());
  Fill();
  EXPECT_THAT(sql.ErrorOf("ALTER SYSTEM CREATE IMAGE"), HasSubstr("No space left on device"));
  ExpectWritesToFailAndThenGoOn(cluster.frontend(), {1, 1});
}

}  // namespace
}  // namespace trawl::test
