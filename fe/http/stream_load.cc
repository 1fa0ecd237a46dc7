#include "fe/http/stream_load.h"

#include <nlohmann/json.hpp>

#include <utility>

#include "core/base/text.h"
#include "core/expr/build.h"
#include "fe/http/http_login.h"
#include "fe/session/session.h"

namespace trawl::fe {
namespace {

class Upload final : public ResultWriter {
 public:
  explicit Upload(const HttpRequest& request) : request_(request) {}

  const olap::WriteReport& report() const { return report_; }
  size_t bytes() const { return bytes_; }

  bool Retract() override { return !is_read_; }
  void Wrote(const olap::WriteReport& report) override { report_ = report; }

  // The body is read to its end even if the load fails, or the client might never see the answer.
  void ReadFile(const std::string&, const FileConsumer& take) override {
    if (std::exchange(is_read_, true)) return;
    DeferredFailure failure;
    const bool is_whole = request_.read_body([&](std::string_view bytes) {
      bytes_ += bytes.size();
      failure.Try([&] { take(bytes); });
    });
    failure.Rethrow();
    if (!is_whole)
      Fail(ErrorCode::kCancelled, "The upload did not arrive whole; send the file itself, as curl -T does");
  }

 private:
  const HttpRequest& request_;
  olap::WriteReport report_;
  size_t bytes_ = 0;
  bool is_read_ = false;
};

}  // namespace

void ServeStreamLoad(HttpLoad load, const HttpRequest& request, HttpReply& response, const Services& services) {
  load.headers.erase("authorization");  // the load may be forwarded
  const auto start = std::chrono::steady_clock::now();
  Upload upload(request);
  nlohmann::ordered_json reply = {{"Label", request.Header("label")}, {"Status", "Success"}, {"Message", "OK"}};
  int status = 200;
  try {
    Session(services, PeerOf(request.socket, request.client), LogIn(request, services)).ExecuteLoad(load, upload);
    if (upload.report().bad_rows > 0) reply["FirstErrorMsg"] = upload.report().first_problem;
  } catch (const std::exception& exception) {
    const Error error = Error::From(exception);
    const bool has_label = error.code() == ErrorCode::kLabelFinished || error.code() == ErrorCode::kLabelRunning;
    reply["Status"] = has_label ? "Label Already Exists" : "Fail";
    reply["Message"] = error.what();
    if (has_label) reply["ExistingJobStatus"] = error.code() == ErrorCode::kLabelFinished ? "FINISHED" : "RUNNING";
    if (error.code() == ErrorCode::kAccessDenied) status = 401;
    IgnoringFailure([&] { upload.ReadFile("", [](std::string_view) {}); });
  }
  const olap::WriteReport& report = upload.report();
  reply["NumberTotalRows"] = report.rows + report.bad_rows + report.unselected_rows;
  reply["NumberLoadedRows"] = reply["Status"] == "Success" ? report.rows : 0;
  reply["NumberFilteredRows"] = report.bad_rows;
  reply["NumberUnselectedRows"] = report.unselected_rows;
  reply["LoadBytes"] = upload.bytes();
  reply["LoadTimeMs"] = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1);
  response.Send(status, kJsonType, reply.dump(4, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

}  // namespace trawl::fe
