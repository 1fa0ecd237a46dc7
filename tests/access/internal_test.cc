#include <gmock/gmock.h>

#include "be/olap/replica_client.h"
#include "core/base/text.h"
#include "core/rpc/exchange_client.h"
#include "tests/support/etcd_server.h"
#include "tests/support/mini_cluster.h"

namespace trawl::test {
namespace {

using testing::HasSubstr;

// What guards the traffic between daemons.
class Internal : public testing::Test {
 protected:
  Internal() {
    IssueCertificate(dir, "ca", "127.0.0.1");
    IssueCertificate(dir, "node", "127.0.0.1", "ca");
    WriteFile(dir / "token", "the token of this cluster\n");
    WriteFile(dir / "other", "the token of another cluster\n");
  }

  Flags Token(const std::string& file = "token") const { return {"--cluster_token_file", dir / file}; }
  Flags Tls(const std::string& name = "node") const {
    return {"--cluster_token_file", dir / "token",         "--tls_certificate_file", dir / name,
            "--tls_key_file",       dir / (name + ".key"), "--cluster_ca_file",      dir / "ca"};
  }

  static testing::AssertionResult IsRefused(MiniCluster& cluster, const std::string& reason) {
    std::string dead;
    SqlClient sql = cluster.Connect();
    return testing::AssertionResult(Eventually([&] {
             return (dead = sql.Text("SHOW BACKENDS WHERE Alive = 'false'")).find(reason) != std::string::npos;
           }))
           << dead;
  }

  const TempDir dir;
};

TEST_F(Internal, ADaemonListensElsewhereOnlyWithAToken) {
  MiniCluster cluster({"127.0.0.1"});
  WriteFile(dir / "short", "abc");
  WriteFile(dir / "utf16", std::string("\xFF\xFEt\0o\0", 6));
  for (Daemon* daemon : {&cluster.frontend(), &cluster.backend(0)}) {
    EXPECT_THAT(daemon->RefusalOf({"--bind_address", "0.0.0.0"}), HasSubstr("it needs a cluster_token_file"));
    EXPECT_THAT(daemon->RefusalOf(Token("short")), HasSubstr("at least 16 characters"));
    EXPECT_THAT(daemon->RefusalOf(Token("utf16")), HasSubstr("one line of UTF-8 text"));
    EXPECT_THAT(daemon->RefusalOf(Token("missing")), HasSubstr("check cluster_token_file"));
    EXPECT_THAT(daemon->RefusalOf({"--tls_certificate_file", dir / "node", "--tls_key_file", dir / "ca.key"}),
                HasSubstr("tls_key_file"));
  }
}

TEST_F(Internal, EveryPortChecksTheToken) {
  EtcdServer etcd;
  MiniCluster cluster({"127.0.0.1"}, Token(),
                      {"--cluster_token_file", dir / "token", "--etcd_endpoints", etcd.daemon().address().ToString()});
  const std::string backend = cluster.Connect().Text("SHOW BACKENDS");
  const Address data{"127.0.0.1", ParseInteger<int>(Split(backend, " | ")[4]).value()};
  const Security stranger = SecurityOptions{dir / "other"}.Open("127.0.0.1");

  be::ReplicaClient replicas(stranger);
  EXPECT_THAT(replicas.Stage(data, {"query", 1}).Take().failure.value().what(), HasSubstr("cluster token"));

  rpc::ExchangeClient exchange(stranger);
  const plan::Node node{.id = 1, .step = plan::Exchange()};
  plan::Assignment assignment;
  assignment.inputs.emplace_back().backend = data;
  assignment.inputs[0].exchange = node.id;
  const std::unique_ptr<Source> stream =
      exchange.Open(node, assignment, 0, std::make_shared<QueryState>("query", INT64_MAX));
  Batch batch;
  const auto fetch = [&] { Eventually([&] { return stream->Next(batch, [] {}) != Poll::kBlocked; }); };
  EXPECT_THAT(fetch, testing::ThrowsMessage<Error>(HasSubstr("cluster token")));

  cluster.AddFrontend(Token("other"));
  SqlClient follower = cluster.Connect(0, 1);
  EXPECT_THAT(follower.ErrorOf("CREATE DATABASE d"), HasSubstr("cluster token"));
  EXPECT_THAT(follower.Text("SHOW BACKENDS"), HasSubstr("cluster token"));

  WriteFile(dir / "saved", "\xEF\xBB\xBFthe token of this cluster\r\n");
  cluster.frontend(1).MustStart(Token("saved"));
  cluster.Connect(0, 1).Run("CREATE TABLE t AS SELECT 1 AS k");
}

TEST_F(Internal, AllOfItCanUseTls) {
  EtcdServer etcd({"--cert-file", dir / "node", "--key-file", dir / "node.key", "--client-cert-auth",
                   "--trusted-ca-file", dir / "ca"});
  Flags frontend = Tls();
  frontend.insert(frontend.end(), {"--etcd_endpoints", "https://" + etcd.daemon().address().ToString()});
  MiniCluster cluster({"127.0.0.1", "127.0.0.1"}, Tls(), frontend);
  cluster.AddFrontend();
  SqlClient follower = cluster.Connect(0, 1);
  follower.Run("CREATE TABLE t AS SELECT k FROM UNNEST(array_generate(1, 200000)) AS u(k)");
  follower.Run("SET join_distribution = 'shuffle'");
  EXPECT_EQ(follower.Text("SELECT count(*) FROM t a JOIN t b ON a.k = b.k + 1"), "199999");

  IssueCertificate(dir, "unsigned", "127.0.0.1");
  cluster.backend(0).MustStart(Tls("unsigned"));
  EXPECT_TRUE(IsRefused(cluster, "certificate verify failed"));
  IssueCertificate(dir, "misnamed", "127.0.0.9", "ca");
  cluster.backend(0).MustStart(Tls("misnamed"));
  EXPECT_TRUE(IsRefused(cluster, "cannot authorize peer"));
}

TEST_F(Internal, DataFoldersArePrivate) {
  using std::filesystem::perms;
  MiniCluster cluster({"127.0.0.1"});
  cluster.Connect().Run("CREATE TABLE t AS SELECT k FROM UNNEST(array_generate(1, 100000)) AS u(k)");
  for (const auto& [daemon, folder] :
       {std::pair(&cluster.frontend(), cluster.meta_dir()), std::pair(&cluster.backend(0), cluster.storage_dir(0))}) {
    daemon->Kill();
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
      EXPECT_EQ(entry.status().permissions() & ~perms::owner_all, perms::none) << entry;
    permissions(folder, perms::all);
    daemon->MustStart();
    EXPECT_EQ(status(folder).permissions(), perms::owner_all);
  }
}

}  // namespace

}  // namespace trawl::test
