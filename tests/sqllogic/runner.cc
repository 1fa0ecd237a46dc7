// Runs files of SQLite's sqllogictest corpus, plain or gzipped, as the engine `mysql` on three backends.
//
//   sqllogic_tests LEAST_PERCENT EVERY_NTH_QUERY FILE...

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/base/error.h"
#include "core/base/text.h"
#include "tests/support/mini_cluster.h"

namespace trawl::test {
namespace {

using Lines = std::vector<std::string_view>;

std::string Md5(const std::string& text) {
  std::array<unsigned char, 16> digest{};
  EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_md5(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

// `type` is I, R or T.
std::string Shown(std::string_view cell, char type) {
  std::string text(cell);
  if (cell == "NULL") return text;
  if (type == 'I') return std::to_string(std::strtoll(text.c_str(), nullptr, 10));
  if (type == 'R') return fmt::format("{:.3f}", std::strtod(text.c_str(), nullptr) + 0.0);
  return text.empty() ? "(empty)" : text;
}

// One value on each line, or else how many there are and their hash.
std::string AnswerOf(const Rows& rows, std::string_view types, std::string_view order, bool is_hashed) {
  std::vector<std::vector<std::string>> table;
  for (const std::string& row : rows) {
    std::vector<std::string>& cells = table.emplace_back();
    for (const std::string_view cell : Split(row, " | "))
      cells.push_back(Shown(cell, types[std::min(cells.size(), types.size() - 1)]));
  }
  if (order == "rowsort") std::ranges::sort(table);
  std::vector<std::string> values;
  for (const std::vector<std::string>& cells : table) values.insert(values.end(), cells.begin(), cells.end());
  if (order == "valuesort") std::ranges::sort(values);
  const std::string text = JoinWith(values, "", [](const std::string& value) { return value + "\n"; });
  return is_hashed ? fmt::format("{} values hashing to {}\n", values.size(), Md5(text)) : text;
}

class Runner {
 public:
  explicit Runner(int every_nth) : every_nth_(every_nth) {}

  void RunFile(const std::string& path) {
    for (const char* statement : {"DROP DATABASE test", "CREATE DATABASE test", "USE test"}) sql_.Run(statement);
    const TempDir dir;
    Process unpack({"gzip", "--decompress", "--stdout", "--force", path}, dir / "text");
    if (unpack.Wait() != 0) Fail(ErrorCode::kOther, "{}", unpack.Output());
    std::string text = unpack.Output();
    std::erase(text, '\r');
    for (const std::string_view record : Split(text, "\n\n")) {
      if (!RunRecord(Split(Trim(record), "\n"))) break;
    }
  }

  int records() const { return records_; }
  int passed() const { return passed_; }

 private:
  // Returns false at a `halt`.
  bool RunRecord(Lines lines) {
    std::erase_if(lines, [](std::string_view line) { return line.starts_with('#'); });
    for (; !lines.empty() && (lines[0].starts_with("skipif ") || lines[0].starts_with("onlyif "));
         lines.erase(lines.begin())) {
      if (lines[0].starts_with("skipif") == (Split(lines[0], " ")[1] == "mysql")) return true;
    }
    const Lines head = Split(lines.empty() ? "" : lines[0], " ");
    if (head[0] != "statement" && (head[0] != "query" || ++queries_ % every_nth_ != 0)) return head[0] != "halt";

    const auto divider = std::ranges::find(lines, "----");
    const std::string statement = JoinWith(std::span(lines.begin() + 1, divider), " ", std::identity());
    const std::string expected = JoinWith(std::span(divider == lines.end() ? divider : divider + 1, lines.end()), "",
                                          [](std::string_view line) { return std::string(line) + "\n"; });
    const Answer answer = sql_.Try(statement);
    const bool is_hashed = expected.find(" values hashing to ") != std::string::npos;
    const std::string got =
        head[0] == "query" ? AnswerOf(answer.rows, head[1], head.size() > 2 ? head[2] : "", is_hashed) : "";
    ++records_;
    if ((answer.error_code != 0) == (head[1] == "error") && got == expected) {
      ++passed_;
    } else {
      const auto line = [](const std::string& values) {
        return Abbreviate(JoinWith(Split(values, "\n"), " ", std::identity()), 100);
      };
      fmt::print("FAILED {}\n  expected {}\n  got      {}\n", statement, line(expected),
                 answer.error_code != 0 ? answer.error : line(got));
    }
    return true;
  }

  const int every_nth_;
  MiniCluster cluster_;
  SqlClient sql_ = cluster_.Connect();
  int queries_ = 0;
  int records_ = 0;
  int passed_ = 0;
};

}  // namespace
}  // namespace trawl::test

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() < 3) {
    fmt::print(stderr, "usage: sqllogic_tests LEAST_PERCENT EVERY_NTH_QUERY FILE...\n");
    return 2;
  }
  trawl::test::Runner runner(std::stoi(arguments[1]));
  for (const std::string& path : std::span(arguments).subspan(2)) runner.RunFile(path);
  const double percent = 100.0 * runner.passed() / runner.records();
  fmt::print("{} of {} records passed: {:.2f}%\n", runner.passed(), runner.records(), percent);
  return percent >= std::stod(arguments[0]) ? 0 : 1;
}
