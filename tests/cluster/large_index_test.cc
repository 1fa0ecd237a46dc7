// What shows only when a read takes many pages.

#include <mysql.h>

#include <algorithm>
#include <optional>

#include "tests/cluster/fixture.h"

namespace trawl::test {
namespace {

using LargeIndex = ProxiedCluster;

TEST_F(LargeIndex, CostChoosesThePath) {
  CreateTable();
  const auto profile = [&](const std::string& query) { return sql.Text("EXPLAIN ANALYZE " + query); };
  EXPECT_THAT(profile("SELECT n, parity FROM t"), HasSubstr("path=packed"));
  EXPECT_THAT(profile("SELECT n FROM t WHERE n < 10"), HasSubstr("path=docvalues"));
  EXPECT_THAT(profile("SELECT n, words FROM t"), HasSubstr("path=source"));
  EXPECT_THAT(profile("SELECT parity, count(*) FROM t GROUP BY 1"), HasSubstr("path=aggregate"));
  EXPECT_THAT(profile("SELECT n, count(*) FROM t GROUP BY 1"), HasSubstr("path=packed"));
}

TEST_F(LargeIndex, JoinWithManyKeysSendsTheirRange) {
  // Many segments, of which a sample that ends early reads only some.
  server.Create("spread", 1, R"({"n":{"type":"long"}})");
  for (int first = 1; first <= 440'000; first += 40'000)
    server.Load("spread", first, first + 39'999, [](int n) { return fmt::format(R"({{"n":{}}})", n); });
  CreateTable("spread");
  sql.Run("CREATE TABLE some_keys AS SELECT n AS id FROM t WHERE n BETWEEN 1001 AND 22000");
  const std::string query = "SELECT count(*), sum(n) FROM t JOIN some_keys ON n = id";
  EXPECT_THAT(sql.Text("EXPLAIN ANALYZE " + query), testing::AllOf(HasSubstr(R"({"range":{"n":{"gte":1001}}})"),
                                                                   HasSubstr(R"({"range":{"n":{"lte":22000}}})")));
  EXPECT_EQ(sql.Text(query), "21000 | 241510500");
}

TEST_F(LargeIndex, LookupThatMeetsManyDocumentsGivesWayToAScan) {
  server.Create("surging", 2, R"({"n":{"type":"long"}})");
  const auto document = [](int) { return R"({"n":1})"; };
  server.Load("surging", 1, 5, document);
  CreateTable("surging");
  const std::string query = "SELECT n FROM t WHERE n = 1";
  EXPECT_THAT(sql.Text("EXPLAIN ANALYZE " + query), HasSubstr("path=lookup x1 requests=1"));
  proxy.SetHandler([&](const ProxyRequest& request) {
    if (request.Has(R"("size":200)")) server.Load("surging", 6, 900, document);
    return std::nullopt;
  });
  EXPECT_EQ(sql.Run(query).size(), 900);
  proxy.SetHandler(nullptr);
}

TEST_F(LargeIndex, ForcedPathIsFollowedWhereItIsExact) {
  CreateTable();
  for (const std::string path : {"source", "docvalues", "packed"}) {
    sql.Run(fmt::format("SET es_read_path = '{}'", path));
    EXPECT_THAT(sql.Text("EXPLAIN ANALYZE SELECT parity, sum(n) FROM t WHERE n < 5 GROUP BY 1"),
                HasSubstr("path=" + path + " x"));
    EXPECT_THAT(sql.Text("EXPLAIN ANALYZE SELECT words FROM t WHERE n < 5"), HasSubstr("path=source x"));
  }
}

TEST_F(LargeIndex, ShufflesAndMergesManyRows) {
  CreateTable();
  Rows expected;
  for (int n = kDocuments; n > 0; --n) expected.push_back(fmt::format("number {} | 1", n));
  EXPECT_TRUE(sql.Run("SELECT words, count(*) FROM t GROUP BY words ORDER BY max(n) DESC") == expected);
  EXPECT_EQ(sql.Text("SELECT count(DISTINCT words), count(DISTINCT n DIV 2), count(DISTINCT parity) FROM t"),
            "12000 | 6001 | 2");
  sql.Run("SET query_mem_limit = 100000");
  EXPECT_THAT(sql.ErrorOf("SELECT words FROM t ORDER BY 1"), HasSubstr("query_mem_limit"));
}

TEST_F(LargeIndex, SummaryWithTooManyGroupsGivesWayToAScan) {
  server.Create("skewed", 1, R"({"k":{"type":"long"}})");
  server.Load("skewed", 1, 20'000, [](int n) { return fmt::format(R"({{"k":{}}})", n <= 6000 ? 0 : n); });
  CreateTable("skewed");
  const std::string query = "SELECT count(DISTINCT k), count(*) FROM t";
  EXPECT_EQ(sql.Text(query), "14001 | 20000");
  EXPECT_THAT(sql.Text("EXPLAIN ANALYZE " + query), AllOf(HasSubstr("READ_PATH: aggregate"), HasSubstr("path=packed")));
}

TEST_F(LargeIndex, PackedPageKeepsToItsBudget) {
  server.Create("bulky", 1, R"({"k":{"type":"keyword"},"n":{"type":"long"}})");
  server.Load("bulky", 1, 1500, [](int n) { return fmt::format(R"({{"k":"é😀{:x>8000}","n":{}}})", n, n); });
  CreateTable("bulky");
  std::atomic<size_t> largest = 0;
  proxy.SetHandler([&](const ProxyRequest& request) {
    ProxyReply reply = proxy.Forward(request);
    if (request.Has("scripted_metric")) largest = std::max(largest.load(), reply.body.size());
    return reply;
  });
  sql.Run("SET es_read_path = 'packed'");
  const std::string query = "SELECT count(DISTINCT k), sum(length(k)), sum(ends_with(k, concat('x', n))) FROM t";
  EXPECT_EQ(sql.Text(query), "1500 | 12009000 | 1500");
  EXPECT_THAT(sql.Text("EXPLAIN ANALYZE " + query), HasSubstr("path=packed"));
  EXPECT_TRUE(ContextsGetReleased());
  proxy.SetHandler(nullptr);
  EXPECT_GT(largest, 1'000'000);
  EXPECT_LT(largest, 4'500'000);
}

TEST_F(LargeIndex, OneShardIsReadInParallelRanges) {
  server.Create("single", 1, R"({"n":{"type":"long"},"words":{"type":"text"}})");
  const auto document = [](int n) { return fmt::format(R"({{"n":{},"words":"w"}})", n); };
  server.Load("single", 1, kDocuments, document);
  for (int round = 0; round < 5; ++round) server.Load("single", 100, 5000, document);  // leaves gaps in _seq_no
  CreateTable("single");
  const std::string query = "SELECT count(*), sum(n * length(words)) FROM t";
  sql.Run("SET enable_es_pushdown = false");
  EXPECT_EQ(sql.Text(query), kScanAnswer);
  EXPECT_THAT(sql.Text("EXPLAIN ANALYZE " + query), HasSubstr("path=source (ranges)"));
}

TEST_F(LargeIndex, FindsAnArrayBeyondTheSample) {
  server.Create("sparse", 1, R"({"v":{"type":"long"}})");
  server.Load("sparse", 1, 3000, [](int n) { return n == 2999 ? R"({"v":[1,2]})" : R"({"v":1})"; });
  CreateTable("sparse");
  EXPECT_THAT(sql.Text("DESCRIBE t"), HasSubstr("array<bigint>"));
}

TEST_F(LargeIndex, EachDocumentComesOnceWhileOthersRewriteThem) {
  server.Create("rewritten", 2, R"({"n":{"type":"long"},"k":{"type":"keyword","ignore_above":3}})");
  std::atomic<int> round = 0;
  // Documents move between those that doc values hold and those that only _source does.
  const auto document = [&](int n) {
    return fmt::format(R"({{"n":{},"k":"{}"}})", n, (n + round) % 2 == 0 ? "ab" : "abcde");
  };
  server.Load("rewritten", 1, kDocuments, document);
  CreateTable("rewritten");
  const std::jthread writer([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++round)
      server.Load("rewritten", round * 701 % 11'000 + 1, round * 701 % 11'000 + 500, document);
  });
  for (const std::string& mode : ReadModes()) {
    sql.Run(mode);
    EXPECT_EQ(sql.Text("SELECT count(left(k, 1)), sum(n) FROM t WHERE n % 1 = 0"), kScanAnswer) << mode;
  }
}

constexpr const char* kLimitedKeywords =
    R"({"n":{"type":"long"},"k":{"type":"keyword","ignore_above":3},"other":{"type":"keyword","ignore_above":3}})";
constexpr const char* kGroupByKeyword = "SELECT k, count(*) FROM t GROUP BY k";

std::string ShortKeywords(int n) { return fmt::format(R"({{"n":{},"k":"a","other":"b"}})", n); }
std::string CutArray(int n) { return fmt::format(R"({{"n":{},"k":["a","too long"]}})", n); }

TEST_F(LargeIndex, VettingKeepsToTheQuerysShareAndIsDoneOnce) {
  server.Create("vetted", 2, kLimitedKeywords);
  server.Load("vetted", 1, 80'000, ShortKeywords);
  CreateTable("vetted");
  std::atomic<size_t> hits = 0;
  proxy.SetHandler([&](const ProxyRequest& request) {
    ProxyReply reply = proxy.Forward(request);
    hits += Split(reply.body, R"("_source":)").size() - 1;
    return reply;
  });
  const std::string selective = "EXPLAIN ANALYZE SELECT k, count(*) FROM t WHERE n <= 10 GROUP BY k";
  EXPECT_THAT(sql.Text(selective), HasSubstr("path=source"));
  EXPECT_LT(hits, 30'000);
  EXPECT_EQ(sql.Text(kGroupByKeyword), "a | 80000");
  EXPECT_THAT(hits.exchange(0), testing::AllOf(testing::Ge(80'000), testing::Lt(90'000)));
  EXPECT_THAT(sql.Text(selective), HasSubstr("path=aggregate"));
  EXPECT_THAT(sql.Text("EXPLAIN ANALYZE SELECT other, count(*) FROM t GROUP BY 1"), HasSubstr("path=aggregate"));
  server.Load("vetted", 80'001, 80'050, ShortKeywords);
  EXPECT_EQ(sql.Text(kGroupByKeyword), "a | 80050");
  EXPECT_LT(hits, 100);
  proxy.SetHandler(nullptr);
}

TEST_F(LargeIndex, MappingThatNeverHadALimitNeedsNoVetting) {
  CreateTable();
  EXPECT_EQ(sql.Text("SELECT parity, count(*) FROM t WHERE parity = 'odd' GROUP BY 1"), "odd | 6000");
  EXPECT_THAT(RequestsWith("_seq_no"), testing::IsEmpty());
}

TEST_F(LargeIndex, DocumentsWrittenAfterTheVettingAreReadFromSource) {
  for (const std::string path : {"aggregate", "packed"}) {
    SCOPED_TRACE(path);
    server.Create("live", 1, kLimitedKeywords);
    server.Load("live", 1, 100, ShortKeywords);
    sql.Run("DROP TABLE IF EXISTS t");
    sql.Run(CreateTableSql("t (k STRING)", proxy.url(), "live"));
    sql.Run(fmt::format("SET es_read_path = '{}'", path == "packed" ? path : "auto"));
    const auto write_before_the_read = [&](int last, std::string (*document)(int)) {
      proxy.SetHandler([=, this](const ProxyRequest& request) {
        if (request.Has(R"("groups")") || request.Has("point_in_time?")) server.Load("live", 101, last, document);
        return std::nullopt;
      });
    };
    write_before_the_read(5000, ShortKeywords);
    EXPECT_THAT(sql.Text(std::string("EXPLAIN ANALYZE ") + kGroupByKeyword), HasSubstr("path=" + path));
    EXPECT_EQ(sql.Text(kGroupByKeyword), "a | 5000");
    write_before_the_read(101, CutArray);
    EXPECT_THAT(sql.ErrorOf(kGroupByKeyword), HasSubstr("several values in document '101'"));
    proxy.SetHandler(nullptr);
  }
}

TEST_F(LargeIndex, VettingSeesAWriteThatLaterOnesOvertook) {
  server.Create("overtaken", 1, kLimitedKeywords);
  server.Load("overtaken", 1, 100, [](int n) { return n == 90 ? CutArray(n) : ShortKeywords(n); });
  proxy.SetHandler(
      [&](const ProxyRequest& request) { return Restricted(request, R"({"bool":{"must_not":{"term":{"n":90}}}})"); });
  sql.Run(CreateTableSql("t (k STRING)", proxy.url(), "overtaken"));
  EXPECT_EQ(sql.Text(kGroupByKeyword), "a | 99");
  proxy.SetHandler(nullptr);
  EXPECT_THAT(sql.ErrorOf(kGroupByKeyword), HasSubstr("several values in document '90'"));

  server.Load("overtaken", 90, 90, ShortKeywords);
  sql.Run("ALTER TABLE t SET ('enable_keyword_vetting' = 'true')");
  EXPECT_THAT(sql.Text(std::string("EXPLAIN ANALYZE ") + kGroupByKeyword), HasSubstr("path=aggregate"));
}

TEST_F(LargeIndex, SlowClientHoldsTheScanBack) {
  CreateTable();
  sql.Run("SET es_read_path = 'source'");
  server.Call("PUT", "/numbers/_settings", R"({"max_result_window":20})");
  ASSERT_EQ(mysql_query(sql.handle(), "SELECT repeat(words, 2000) FROM t"), 0);  // 290 MB in 600 pages
  size_t pages = 0;
  Eventually([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    const size_t more = RequestsWith("scroll").size();
    pages += more;
    return more == 0;
  });
  EXPECT_LT(pages, 300);
  const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(mysql_use_result(sql.handle()),
                                                                        mysql_free_result);
  int rows = 0;
  while (mysql_fetch_row(result.get()) != nullptr) ++rows;
  EXPECT_EQ(rows, kDocuments);
  server.Call("PUT", "/numbers/_settings", R"({"max_result_window":null})");
}

}  // namespace
}  // namespace trawl::test
