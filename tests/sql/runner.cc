// Runs each tests/sql/*.test against a real cluster and a real OpenSearch. docs/contributing.md describes the files.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include "core/base/text.h"
#include "tests/support/mini_cluster.h"
#include "tests/support/search_server.h"

namespace trawl::test {
namespace {

using testing::HasSubstr;

// A line that begins at the margin, and the indented ones under it.
struct Step {
  int line;
  std::string head;
  std::vector<std::string> body;
};

std::string Expand(std::string text, const std::string& prefix, const SearchServer& server) {
  text = JoinWith(Split(text, "$ES"), server.url(), std::identity());
  text = JoinWith(Split(text, "$-"), prefix, std::identity());
  // REPEAT{x,3} is xxx, and RANGE{1,3} is 1,2,3.
  static const std::regex kMacro(R"((REPEAT|RANGE)\{([^{}]+),(\d+)\})");
  std::string expanded;
  for (std::smatch match; std::regex_search(text, match, kMacro); text = match.suffix()) {
    expanded += match.prefix();
    const int first = match[1] == "RANGE" ? std::stoi(match[2]) : 1;
    for (int i = first; i <= std::stoi(match[3]); ++i) {
      expanded += match[1] == "REPEAT" ? match[2].str() : fmt::format("{}{}", i > first ? "," : "", i);
    }
  }
  return expanded + text;
}

class SqlFile : public testing::Test {
 public:
  SqlFile(std::filesystem::path path, MiniCluster& cluster)
      : path_(std::move(path)), prefix_(fmt::format("sql-{}-", path_.stem().string())), sql_(cluster.Connect()) {}

  void TestBody() override {
    server_.DropAll(prefix_);
    for (const char* statement : {"DROP DATABASE test", "CREATE DATABASE test", "USE test"}) sql_.Run(statement);
    for (const Step& step : ReadSteps()) {
      const testing::ScopedTrace trace(path_.c_str(), step.line, Abbreviate(step.head, 200));
      Run(step);
    }
    server_.DropAll(prefix_);
  }

 private:
  std::vector<Step> ReadSteps() const {
    std::vector<Step> steps;
    int number = 0;
    const std::string text = ReadFile(path_);
    for (const std::string_view line : Split(text, "\n")) {
      ++number;
      if (line.starts_with("  ")) {
        steps.back().body.push_back(Expand(std::string(line.substr(2)), prefix_, server_));
      } else if (!line.empty() && line[0] != '#') {
        steps.push_back({number, Expand(std::string(line), prefix_, server_)});
      }
    }
    return steps;
  }

  void Run(const Step& step) {
    const std::vector<std::string_view> words = Split(step.head, " ");
    if (words.size() > 1 && words[1].starts_with('/')) {
      server_.Call(std::string(words[0]), std::string(words[1]), JoinWith(step.body, "", std::identity()));
    } else if (words[0] == "DOCUMENTS") {
      Load(std::string(words[1]), step.body);
    } else if (words[0] == "TABLE") {
      const std::string index(words[1]);
      sql_.Run("DROP TABLE IF EXISTS t");
      sql_.Run(CreateTableSql("t" + step.head.substr(words[0].size() + 1 + index.size()), server_.url(), index,
                              JoinWith(step.body, "", [](const std::string& property) { return ", " + property; })));
    } else if (words[0] == "SELECT" && step.head.find(" FROM ") != std::string::npos) {
      for (const std::string& mode : ReadModes()) {
        SCOPED_TRACE(mode);
        sql_.Run(mode);
        if (!Check(step, &mode == ReadModes().data())) break;
      }
      sql_.Run(ReadModes()[0]);
    } else {
      Check(step, true);
    }
  }

  // Documents are numbered from 1 in each index, in the field `id` and in _id. Indices named x-1 and x-2 count on.
  void Load(const std::string& index, const std::vector<std::string>& documents) {
    int& count = loaded_[std::regex_replace(index, std::regex("-[0-9]+$"), "")];
    const int first = count + 1;
    server_.Load(index, first, count += static_cast<int>(documents.size()), [&](int number) {
      const std::string& document = documents[number - first];
      return fmt::format(R"({{"id":{}{}{})", number, document == "{}" ? "" : ",", document.substr(1));
    });
  }

  // Returns whether it passed.
  bool Check(const Step& step, bool is_first_mode) {
    const int failures = Failures();
    Answer answer = sql_.Try(step.head);
    const std::string text = answer.error + JoinWith(answer.rows, "\n", std::identity());
    Rows expected;
    int error_code = 0;
    bool lists_rows = true;
    for (const std::string& line : step.body) {
      const std::string directive = line.substr(0, line.find(' '));
      const std::string argument = line.substr(std::min(directive.size() + 1, line.size()));
      lists_rows &= directive != "!error" && directive != "!has" && directive != "!lacks";
      if (directive == "!error") {
        error_code = std::stoi(argument);
        EXPECT_THAT(answer.error, HasSubstr(std::string(Trim(argument.substr(4)))));
      } else if (directive == "!has") {
        EXPECT_THAT(text, HasSubstr(argument));
      } else if (directive == "!lacks") {
        EXPECT_THAT(text, Not(HasSubstr(argument)));
      } else if (directive == "!path") {
        if (is_first_mode) CheckPaths(step.head, argument);
      } else {
        expected.push_back(JoinWith(Split(line, "(empty)"), "", std::identity()));
      }
    }
    EXPECT_EQ(answer.error_code, error_code) << answer.error;
    if (step.head.find("ORDER BY") == std::string::npos) {
      std::ranges::sort(expected);
      std::ranges::sort(answer.rows);
    }
    if (lists_rows) {
      EXPECT_EQ(answer.rows, expected);
    }
    return Failures() == failures;
  }

  void CheckPaths(const std::string& query, const std::string& expected) {
    const std::string profile = sql_.Text("EXPLAIN ANALYZE " + query);
    static const std::regex kPath("path=([^=]+) x[0-9]+");
    std::set<std::string> paths;
    for (std::sregex_iterator match(profile.begin(), profile.end(), kPath), end; match != end; ++match)
      paths.insert((*match)[1]);
    EXPECT_EQ(JoinWith(paths, ", ", std::identity()), expected) << profile;
  }

  static int Failures() { return testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count(); }

  const std::filesystem::path path_;
  const std::string prefix_;
  const SearchServer server_;
  SqlClient sql_;
  std::map<std::string, int> loaded_;
};

int RunAll() {
  MiniCluster cluster;
  const std::filesystem::directory_iterator folder("tests/sql");
  for (const std::filesystem::path& path : std::set<std::filesystem::path>(begin(folder), end(folder))) {
    if (path.extension() != ".test") continue;
    testing::RegisterTest("Sql", path.stem().c_str(), nullptr, nullptr, path.c_str(), 1,
                          [&cluster, path] { return new SqlFile(path, cluster); });
  }
  return RUN_ALL_TESTS();
}

}  // namespace
}  // namespace trawl::test

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  return trawl::test::RunAll();
}
