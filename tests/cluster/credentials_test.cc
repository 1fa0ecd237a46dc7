#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <algorithm>
#include <future>
#include <optional>

#include "core/base/secrets.h"
#include "tests/cluster/fixture.h"

namespace trawl::test {
namespace {

class Credentials : public ProxiedCluster {
 protected:
  // The refusal echoes the header, as some gateways do.
  void RequireHeader(const std::string& value) {
    proxy.SetHandler([value](ProxyRequest request) {
      const std::string& given = request.headers["authorization"];
      return given == value ? std::nullopt : MaybeReply({401, "not accepted: " + given});
    });
  }
};

TEST_F(Credentials, PasswordIsSentChangedAndNeverShown) {
  RequireHeader("Basic YW5uOnMzY3IzdDrDpQ==");
  CreateTable("numbers", ", 'user' = 'ann', 'password' = 's3cr3t:å'");
  EXPECT_EQ(sql.Text(kScan), kScanAnswer);
  std::string shown = sql.Text("SHOW CREATE TABLE t") + sql.Text(std::string("EXPLAIN ANALYZE ") + kScan);

  RequireHeader("Basic YW5uOm5ldw==");
  const std::string refusal = sql.ErrorOf(kScan);
  EXPECT_THAT(refusal, HasSubstr("HTTP 401"));
  shown += refusal + sql.Text("SHOW TABLE STATUS") + cluster.Logs();
  EXPECT_THAT(shown, Not(HasSubstr("s3cr3t")));
  EXPECT_THAT(shown, Not(HasSubstr("YW5uOnMzY3IzdDrDpQ")));

  sql.Run("ALTER TABLE t SET ('password' = 'new')");
  EXPECT_EQ(sql.Text(kScan), kScanAnswer);
}

TEST_F(Credentials, ProcessListHidesThem) {
  std::atomic<bool> may_answer = false;
  proxy.SetHandler([&](const ProxyRequest&) {
    Eventually([&] { return may_answer.load(); });
    return std::nullopt;
  });
  std::future<Rows> creating = std::async(std::launch::async, [&] {
    return cluster.Connect().Run(CreateTableSql("t", proxy.url(), "numbers", ", 'api_key' = 's3cr3t'"));
  });
  std::string listed;
  EXPECT_TRUE(
      Eventually([&] { return !(listed = sql.Text("SHOW FULL PROCESSLIST WHERE Info LIKE 'CREATE%'")).empty(); }));
  may_answer = true;
  creating.get();
  proxy.SetHandler(nullptr);
  EXPECT_THAT(listed, Not(HasSubstr("s3cr3t")));
}

TEST_F(Credentials, ApiKeyOfACatalog) {
  RequireHeader("ApiKey b25l");
  CreateCatalog(proxy.url(), ", 'api_key' = 'b25l'");
  RequireHeader("ApiKey dHdv");
  EXPECT_THAT(sql.ErrorOf("SELECT count(*) FROM c.default_db.evens"), HasSubstr("not accepted: ApiKey ***"));
  sql.Run("ALTER CATALOG c SET PROPERTIES ('api_key' = 'dHdv')");
  EXPECT_EQ(sql.Text("SELECT count(*) FROM c.default_db.evens"), "6000");
}

std::string Hex(std::string_view bytes) {
  return JoinWith(bytes, "", [](char byte) { return fmt::format("{:02x}", static_cast<uint8_t>(byte)); });
}

std::string Hmac(const std::string& key, std::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), reinterpret_cast<const uint8_t*>(text.data()),
       text.size(), reinterpret_cast<uint8_t*>(digest.data()), nullptr);
  return digest;
}

// Signature Version 4, as a service other than S3 checks it.
bool IsSignedWith(ProxyRequest request, const std::string& prefix, const std::string& secret) {
  const std::string authorization = request.headers["authorization"];
  const auto part = [&](const std::string& name) {
    const size_t begin = std::min(authorization.find(name + "="), authorization.size()) + name.size() + 1;
    return authorization.substr(begin, authorization.find(',', begin) - begin);
  };
  const std::string scope = request.headers["x-amz-date"].substr(0, 8) + "/eu-north-1/es/aws4_request";
  const std::string signed_headers = part("SignedHeaders");
  const std::vector<std::string_view> target = Split(request.target, "?");
  std::vector<std::string_view> query = Split(target.size() > 1 ? target[1] : "", "&");
  std::ranges::sort(query);
  const std::string headers = JoinWith(Split(signed_headers, ";"), "", [&](std::string_view name) {
    return fmt::format("{}:{}\n", name, request.headers[std::string(name)]);
  });
  const std::string canonical =
      fmt::format("{}\n{}{}\n{}\n{}\n{}\n{}", request.method, prefix, fmt::join(Split(target[0], "%"), "%25"),
                  fmt::join(query, "&"), headers, signed_headers, Hex(Sha256(request.body)));
  std::string key = "AWS4" + secret;
  for (const std::string_view step : Split(scope, "/")) key = Hmac(key, step);
  const std::string to_sign =
      fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", request.headers["x-amz-date"], scope, Hex(Sha256(canonical)));
  return part("Credential") == "AKID/" + scope && part("Signature") == Hex(Hmac(key, to_sign)) &&
         request.headers["x-amz-security-token"] == "t0ken";
}

TEST_F(Credentials, AwsSignsEveryRequest) {
  proxy.SetHandler([](const ProxyRequest& request) {
    EXPECT_TRUE(IsSignedWith(request, "/gateway/es", "s3cr3t")) << request.method << " " << request.target;
    return std::nullopt;
  });
  CreateTable("numb*",
              ", 'aws.region' = 'eu-north-1', 'aws.access_key' = 'AKID', 'aws.secret_key' = 's3cr3t', "
              "'aws.session_token' = 't0ken'");
  for (const std::string& mode : ReadModes()) {
    sql.Run(mode);
    EXPECT_EQ(sql.Text(kScan), kScanAnswer);
  }
  EXPECT_TRUE(ContextsGetReleased());
}

TEST_F(Credentials, CertificatesAreChecked) {
  const TempDir dir;
  IssueCertificate(dir, "ca", "127.0.0.9");
  IssueCertificate(dir, "server", "127.0.0.1", "ca");
  IssueCertificate(dir, "client", "127.0.0.9", "ca");
  const Proxy secured(server.url(), {"", dir / "server", dir / "server.key"});
  const Proxy misnamed(server.url(), {"", dir / "client", dir / "client.key"});
  const Proxy mutual(server.url(), {"", dir / "server", dir / "server.key", dir / "ca"});
  const auto outcome = [&](const Proxy& through, const std::string& more) {
    sql.Run("DROP TABLE IF EXISTS t");
    const Answer created = sql.Try(
        CreateTableSql("t", through.url().substr(std::strlen("https://")), "numbers", ", 'ssl' = 'true'" + more));
    return created.error_code != 0 ? created.error : sql.Text(kScan);
  };
  const std::string trusting = fmt::format(", 'ssl.ca' = '{}'", (dir / "ca").string());
  EXPECT_THAT(outcome(secured, ""), HasSubstr("certificate"));
  EXPECT_EQ(outcome(secured, trusting), kScanAnswer);
  EXPECT_EQ(outcome(secured, ", 'ssl.verify' = 'false'"), kScanAnswer);
  EXPECT_THAT(outcome(misnamed, trusting), HasSubstr("subject name"));
  EXPECT_THAT(outcome(mutual, trusting), HasSubstr("No answer"));
  EXPECT_EQ(outcome(mutual, fmt::format(", 'ssl.ca' = '{}', 'ssl.certificate' = '{}', 'ssl.key' = '{}'",
                                        ReadFile(dir / "ca"), (dir / "client").string(), ReadFile(dir / "client.key"))),
            kScanAnswer);
  EXPECT_THAT(sql.Text("SHOW CREATE TABLE t"), Not(HasSubstr("PRIVATE KEY")));
  EXPECT_TRUE(ContextsGetReleased());
}

}  // namespace
}  // namespace trawl::test
