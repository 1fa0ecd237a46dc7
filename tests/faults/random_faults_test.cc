// Kills, pauses and restarts the nodes of a whole cluster, up to two at a time, under a workload.

#include <nlohmann/json.hpp>

#include <csignal>

#include "tests/faults/fixture.h"
#include "tests/faults/workload.h"
#include "tests/support/search_pair.h"

namespace trawl::test {
namespace {

using Clock = std::chrono::steady_clock;

class RandomFaults : public ThreeFrontends {
 protected:
  // Unless it is already out of order.
  bool Break(const std::string& name, const std::function<void()>& harm, std::function<void()> heal) {
    if (std::ranges::count(broken_, name, &Broken::name) > 0) return false;
    harm();
    broken_.push_back({name, std::move(heal)});
    return true;
  }

  bool Break(const std::string& name, Daemon& daemon, int signal) {
    const auto heal = [&daemon, signal] {
      if (signal == SIGSTOP) return daemon.process().Signal(SIGCONT);
      if (signal == SIGTERM) {
        ASSERT_TRUE(Eventually([&] { return !daemon.process().IsRunning(); })) << daemon.process().Output();
        EXPECT_EQ(daemon.process().Wait(), 0) << daemon.process().Output();
      }
      ASSERT_TRUE(Eventually([&] { return daemon.Start(); })) << daemon.process().Output();
    };
    EXPECT_TRUE(daemon.process().IsRunning() || std::ranges::count(broken_, name, &Broken::name) > 0)
        << daemon.process().Output();
    return Break(
        name, [&] { daemon.process().Signal(signal); }, heal);
  }

  // etcd comes first, as no frontend starts without it.
  void HealAllBut(size_t count) {
    std::stable_partition(broken_.begin(), broken_.end(), [](const Broken& one) { return one.name == "etcd"; });
    for (; broken_.size() > count; broken_.erase(broken_.begin())) broken_.front().heal();
  }

  void KillLeader(const Workload& workload) {
    HealAllBut(0);
    ASSERT_TRUE(TurnsGreen());
    const size_t leader = Leader(0);
    Break(fmt::format("frontend {}", leader), cluster.frontend(leader), SIGKILL);
    const Clock::time_point death = Clock::now();
    EXPECT_TRUE(Eventually([&] { return workload.HasWrittenSince(death); }, std::chrono::seconds(10)));
    longest_without_writes = std::max(longest_without_writes, Clock::now() - death);
  }

  // Returns what it did; nothing if it chose a node that is already out of order.
  std::string BreakOne(const Workload& workload, bool kills_leader) {
    const uint64_t kind = kills_leader ? 0 : random() % 20;
    const size_t node = random() % kNodes;
    const int signal = std::array{SIGKILL, SIGKILL, SIGSTOP, SIGSTOP, SIGTERM}[random() % 5];
    if (kind < 2) return KillLeader(workload), "the leader: Killed";
    const std::string name = kind < 8    ? fmt::format("frontend {}", node)
                             : kind < 17 ? fmt::format("backend {}", node)
                             : kind < 19 ? "search"
                                         : "etcd";
    const int used = kind >= 17 && signal == SIGTERM ? SIGSTOP : signal;
    const auto heal_search = [=] {
      used == SIGSTOP ? SearchPair::Signal(node % 2, SIGCONT) : SearchPair::Start(node % 2);
      SearchPair::AwaitGreen();
    };
    const bool is_new = name == "search" ? Break(
                                               name, [=] { SearchPair::Signal(node % 2, used); }, heal_search)
                                         : Break(name,
                                                 kind < 8    ? cluster.frontend(node)
                                                 : kind < 17 ? cluster.backend(node)
                                                             : etcd.daemon(),
                                                 used);
    return is_new ? fmt::format("{}: {}", name, strsignal(used)) : "";
  }

  const int seed = NumberFromEnvironment("TRAWL_TEST_SEED", 1);
  std::mt19937_64 random{static_cast<uint64_t>(seed)};
  Clock::duration longest_without_writes{};

 private:
  struct Broken {
    std::string name;
    std::function<void()> heal;
  };

  std::vector<Broken> broken_;
};

TEST_F(RandomFaults, LoseNoWriteAndGiveNoWrongRow) {
  const SearchPair pair;
  const SearchServer server(SearchPair::Url(0));
  server.Create("documents", 2, R"({"n":{"type":"long"}})");
  server.Call("PUT", "/documents/_settings", R"({"number_of_replicas":1,"max_result_window":1000})");
  server.Load("documents", 1, Workload::kDocuments, [](int n) { return fmt::format(R"({{"n":{}}})", n); });
  SearchPair::AwaitGreen();
  On(0).Run(CreateTableSql("documents", SearchPair::Url(0) + "," + SearchPair::Url(1), "documents",
                           ", 'keep_alive_seconds' = '6', 'http_timeout_ms' = '5000'"));
  Workload workload(
      {cluster.frontend(0).address().port, cluster.frontend(1).address().port, cluster.frontend(2).address().port},
      seed);

  const int faults = NumberFromEnvironment("TRAWL_TEST_FAULTS", 10);
  for (int done = 0; done < faults && !HasFailure();) {
    const std::string fault = BreakOne(workload, done == 0);
    if (fault.empty()) continue;
    fmt::print("{}. {}\n", ++done, fault);
    std::fflush(stdout);
    // Some outlast a lease, or three heartbeats.
    std::this_thread::sleep_for(std::chrono::milliseconds(random() % 4 == 0 ? 5500 : random() % 1200));
    HealAllBut(random() % 3 / 2);
    std::this_thread::sleep_for(std::chrono::milliseconds(random() % 1000));
  }
  HealAllBut(0);
  EXPECT_TRUE(TurnsGreen());
  workload.Stop();
  fmt::print("{}Writes resumed within {} ms of a leader's death\n", workload.Summary(),
             longest_without_writes / std::chrono::milliseconds(1));

  for (size_t i = 0; i < kNodes; ++i) EXPECT_TRUE(TurnsGreen(i));
  EXPECT_TRUE(Eventually([&] { return server.OpenContexts() == 0; }));
  EXPECT_TRUE(Eventually([&] { return !On(0).SeesBusyBackend(); }));
  // Each backend is left out in turn, so that other replicas are read.
  for (size_t i = 0; i < kNodes && !HasFailure(); ++i) {
    cluster.backend(i).Kill();
    SqlClient client = On(i);
    workload.ExpectAllWrites(client);
    cluster.backend(i).MustStart();
    EXPECT_TRUE(TurnsGreen((i + 1) % kNodes));
  }
  if (HasFailure()) fmt::print("{}", cluster.Logs());
}

}  // namespace
}  // namespace trawl::test
