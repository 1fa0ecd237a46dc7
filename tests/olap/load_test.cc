// LOAD DATA, and Stream Load through curl.

#include <netinet/in.h>
#include <nlohmann/json.hpp>

#include "core/base/file_descriptor.h"
#include "tests/olap/fixture.h"

namespace trawl::test {
namespace {

using Headers = std::vector<std::string>;

const Rows kClean = {"1 | Ann, \"the first\" | 2024-03-01", "2 | é😀 | NULL"};
const Headers kCommas = {"column_separator: ,"};
const Headers kJson = {"format: json"};

class Load : public OlapCluster {
 protected:
  void SetUp() override { sql.Run("CREATE TABLE t (id INT, name VARCHAR(20) DEFAULT 'none', day DATE)"); }

  // Both of these give the error, or "OK".
  std::string LoadData(const std::string& file, const std::string& clauses, const std::string& table = "t") {
    WriteFile(dir_ / "file", file);
    const Answer answer =
        sql.Try(fmt::format("LOAD DATA LOCAL INFILE '{}' INTO TABLE {} {}", (dir_ / "file").string(), table, clauses));
    return answer.error_code == 0 ? "OK" : answer.error;
  }

  std::string Stream(const std::string& file, const Headers& headers, const std::string& table = "t") {
    WriteFile(dir_ / "file", file);
    reply = nlohmann::json::parse(cluster.StreamLoad(dir_ / "file", table, headers));
    EXPECT_EQ(reply["Status"] == "Success", reply["Message"] == "OK");
    return reply["Message"];
  }

  FileDescriptor ConnectOverHttp() {
    FileDescriptor client(socket(AF_INET, SOCK_STREAM, 0));
    const sockaddr_in address{AF_INET, htons(cluster.http_port()), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
    return client;
  }

  Rows TakeRows() {
    Rows rows = sql.Sorted("SELECT * FROM t");
    sql.Run("TRUNCATE t");
    return rows;
  }

  nlohmann::json reply;

 private:
  TempDir dir_;
};

TEST_F(Load, FilesAsPeopleSaveThemLoadLikeCleanOnes) {
  const std::string first = R"(1,"Ann, ""the first""",2024-03-01)";
  for (const std::string& file : {
           first + "\n2,é😀,\\N\n",
           first + "\r\n2,é😀,\r\n",
           first + "\n2,é😀,NULL",
           "\xEF\xBB\xBF" + first + "\n2,é😀,\n",
           "\xEF\xBB\xBF\"ID\",\"Name\",\"day\"\r\n" + first + "\r\n\"2\",\"é😀\",\"\"\r\n",
           "\n\nid,name,day\n\n" + first + "\n \n2,é😀,\n\n\r\n",
           first + ",\n 2 ,é😀,,\n",
       }) {
    EXPECT_EQ(LoadData(file, "FIELDS TERMINATED BY ','"), "OK");
    EXPECT_EQ(TakeRows(), kClean) << file;
    EXPECT_EQ(Stream(file, kCommas), "OK");
    EXPECT_EQ(TakeRows(), kClean) << file;
  }
  EXPECT_EQ(
      LoadData("Title\nnumber;who\n" +
                   JoinWith(Split("1;'Ann, \"the first\"';2024-03-01|2;é😀;\\N|", "|"), "\n", std::identity()),
               "FIELDS TERMINATED BY ';' OPTIONALLY ENCLOSED BY '\\'' LINES TERMINATED BY '\\r\\n' IGNORE 2 LINES"),
      "OK");
  EXPECT_EQ(TakeRows(), kClean);
  EXPECT_EQ(Stream("1\x01\x02"
                   "Ann, \"the first\"\x01\x02"
                   "2024-03-01##2\x01\x02é😀\x01\x02##",
                   {R"(column_separator: \x0102)", "row_delimiter: ##"}),
            "OK");
  EXPECT_EQ(TakeRows(), kClean);
  EXPECT_EQ(LoadData("1\ta\\tb\\\nc\\\\N\t\\N\n", ""), "OK");
  EXPECT_THAT(TakeRows(), ElementsAre("1 | a\tb\nc\\N | NULL"));
}

TEST_F(Load, WhatCouldBeMisreadIsRefusedWithTheCause) {
  const std::vector<std::pair<std::string, std::string>> files = {
      {"1,a,2024-03-01\n\"2\",\"b\nc\",\n3,d,01/02/2024\n",
       "Line 4: the value '01/02/2024' of column 'day' is not a valid date"},
      {"1,a,\n2,caf\xE9,\n", "Line 2: the value 'caf?' of column 'name' is not UTF-8 text"},
      {"1,123456789012345678901,\n", "Line 1: the value '123456789012345678901' of column 'name' is too long"},
      {"1,a,\n\"1,234\",b,\n", "Line 2: the value '1,234' of column 'id'"},
      {"1;a;2024-03-01\n", "Line 1: it has 1 field between the separators ','"},
      {"1,a,,x\n", "Line 1: it has 4 fields"},
      {"1,a,\n,,\n", "Line 2: it has no values"},
      {"id,name,day\r1,a,\r", "carriage return"},
      {"1, a, 2024-03-01\n", "Line 1: a space follows each separator"},
      {"1,a,\nid,name,day\n", "Line 2: it is a header"},
      {std::string("1,a\0,\n", 6), "Line 1: it has a zero byte"},
      {"1,a,\n2,\"b,\n3,c,\n", "Line 2: a quote is never closed"},
      {"1,\"a\"b,\n", "Line 1: text follows a closing quote"},
      {"name,id,day\n", "Line 1 is a header whose order is not id, name, day"},
      {"id,name,born\n1,a,\n", "Line 1 looks like a header"},
      {std::string("\xFF\xFE"
                   "1\0,\0",
                   6),
       "UTF-16"},
      {"\x1F\x8B...", "compressed"},
  };
  for (const auto& [file, cause] : files) {
    EXPECT_THAT(LoadData(file, "FIELDS TERMINATED BY ','"), HasSubstr(cause));
    EXPECT_THAT(Stream(file, kCommas), HasSubstr(cause));
  }
  EXPECT_THAT(LoadData("1\t\"a\"\t\\N\n", ""), HasSubstr("a field is in quotes"));
  EXPECT_THAT(LoadData("1,C:\\new,\n", "FIELDS TERMINATED BY ','"), HasSubstr("it has a backslash"));
  EXPECT_THAT(LoadData("name,id,day\n1,2,\n", "FIELDS TERMINATED BY ',' IGNORE 1 LINES"),
              HasSubstr("a header whose order"));
  EXPECT_THAT(Stream("1,a,\n" + std::string(40 << 20, 'x'), kCommas), HasSubstr("Line 2 is longer than 32 MiB"));
  EXPECT_THAT(Stream("", {"jsonpaths: []"}), HasSubstr("does not support the header jsonpaths"));
  EXPECT_THAT(Stream("", {"Authorization: Basic eDp5"}), HasSubstr("Access denied"));
  EXPECT_THAT(Stream(std::string(3 << 20, '\n'), {}, "missing"), HasSubstr("doesn't exist"));
  EXPECT_THAT(TakeRows(), ElementsAre());

  EXPECT_EQ(LoadData("1\t\"C:\\new\"\t\\N\n", "FIELDS ENCLOSED BY '' ESCAPED BY ''"), "OK");
  EXPECT_THAT(TakeRows(), ElementsAre("1 | \"C:\\new\" | NULL"));
}

TEST_F(Load, Json) {
  const std::string first = R"({"day": "2024-03-01", "ID": 1, "name": "Ann, \"the first\"", "other": [{}]})";
  const std::string second = R"({"id": "2", "name": "\u00e9\ud83d\ude00", "day": null})";
  EXPECT_EQ(Stream("\xEF\xBB\xBF" + first + "\r\n\r\n" + second, kJson), "OK");
  EXPECT_EQ(TakeRows(), kClean);
  EXPECT_EQ(Stream("[\n" + first + ",\n" + second + "\n]\n", {"format: json", "strip_outer_array: true"}), "OK");
  EXPECT_EQ(TakeRows(), kClean);
  for (const auto& [line, cause] :
       std::vector<std::pair<std::string, std::string>>{{R"({"id": 1.5})", "the value '1.5' of column 'id'"},
                                                        {R"({"id": 1)", "is not one JSON object"},
                                                        {R"({"name": tru})", "is not one JSON object"},
                                                        {R"({"id": 1} {"id": 2})", "something follows the object"},
                                                        {R"([{"id": 1}])", "set strip_outer_array"},
                                                        {R"({"number": 1})", "none of the object's keys"}}) {
    EXPECT_THAT(Stream(fmt::format("{}\n\n{}\n", first, line), kJson),
                testing::AllOf(HasSubstr("Line 3: "), HasSubstr(cause)));
  }
  sql.Run("ALTER TABLE t ADD COLUMN (tags ARRAY<STRING>, j JSON, big LARGEINT)");
  EXPECT_EQ(Stream(R"({"tags": ["a", 1], "j": {"a": "b"}, "big": 100000000000000000000000})"
                   "\n"
                   R"({"j": "text"})",
                   kJson),
            "OK");
  EXPECT_THAT(TakeRows(), ElementsAre("NULL | none | NULL | NULL | \"text\" | NULL",
                                      R"(NULL | none | NULL | ["a","1"] | {"a":"b"} | 100000000000000000000000)"));
}

TEST_F(Load, FieldsMayBeSkippedComputedAndFiltered) {
  EXPECT_EQ(
      LoadData("x,01/03/2024,7\n", "FIELDS TERMINATED BY ',' (@skip, @d, id) SET day = str_to_date(@d, '%d/%m/%Y')"),
      "OK");
  EXPECT_EQ(Stream("1,41,x\n2,A,y\n",
                   {"column_separator: ,", "columns: n, name, rest, id = n * 10", "where: name LIKE '%41%'"}),
            "OK");
  EXPECT_EQ(reply["NumberUnselectedRows"], 1);
  EXPECT_THAT(TakeRows(), ElementsAre("10 | 41 | NULL", "7 | none | 2024-03-01"));
}

TEST_F(Load, ALargeFileKeepsItsOrderAndItsLineNumbers) {
  constexpr int kLines = 200'000;
  sql.Run("CREATE TABLE latest (k INT, line INT, s STRING) UNIQUE KEY (k)");
  std::string file;
  for (int i = 0; i < kLines; ++i) file += fmt::format("{},{},\"two\nlines\"\n", i % 100, i);
  const std::string bad = file + "1,x,y\n" + file;
  EXPECT_THAT(LoadData(bad, "FIELDS TERMINATED BY ','", "latest"),
              HasSubstr("Line 400001: the value 'x' of column 'line'"));
  EXPECT_THAT(Stream(bad, {"column_separator: ,", "max_filter_ratio: 0.000001"}, "latest"),
              HasSubstr("1 of 400001 rows are bad"));
  EXPECT_THAT(sql.Run("SELECT count(*) FROM latest"), ElementsAre("0"));
  EXPECT_EQ(Stream(bad, {"column_separator: ,", "max_filter_ratio: 0.01", "Transfer-Encoding: chunked"}, "latest"),
            "OK");
  EXPECT_EQ(reply["NumberLoadedRows"], 2 * kLines);
  EXPECT_EQ(reply["NumberFilteredRows"], 1);
  EXPECT_THAT(sql.Run("SELECT count(*), min(line) FROM latest"), ElementsAre("100 | 199900"));
}

TEST_F(Load, ALabelMakesARetrySafe) {
  const Headers labelled = {"label: monday"};
  EXPECT_THAT(Stream("x\ta\t\n", labelled), HasSubstr("Line 1"));
  {
    // An upload that is under way, and is then cut off.
    const FileDescriptor client = ConnectOverHttp();
    const std::string start =
        "PUT /api/test/t/_stream_load HTTP/1.1\r\nHost: localhost\r\nAuthorization: Basic cm9vdDo=\r\nlabel: "
        "monday\r\nContent-Length: 99\r\n\r\n9\tcut\t\n";
    ASSERT_EQ(write(client.get(), start.data(), start.size()), start.size());
    ASSERT_TRUE(Eventually([&] { return sql.SeesBusyBackend(); }));
    Stream("1\ta\t\n", labelled);
    EXPECT_EQ(reply["ExistingJobStatus"], "RUNNING");
  }
  EXPECT_TRUE(Eventually([&] { return Stream("1\ta\t\n", labelled) == "OK"; }));
  sql.Run("ALTER SYSTEM CREATE IMAGE");
  Restart(cluster.frontend());
  Stream("1\ta\t\n", labelled);
  EXPECT_EQ(reply["Status"], "Label Already Exists");
  EXPECT_EQ(reply["ExistingJobStatus"], "FINISHED");
  EXPECT_THAT(TakeRows(), ElementsAre("1 | a | NULL"));
}

TEST_F(Load, PastTheLimitOfConnectionsIsRefusedAtOnce) {
  std::vector<FileDescriptor> silent(256);
  for (FileDescriptor& client : silent) client = ConnectOverHttp();
  std::string refusal(200, ' ');
  ASSERT_GT(read(ConnectOverHttp().get(), refusal.data(), refusal.size()), 0);
  EXPECT_THAT(refusal, HasSubstr("Too many connections"));
}

}  // namespace
}  // namespace trawl::test
