#include "core/base/log.h"

#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/spdlog.h>

namespace trawl {

void LogToFile(const std::string& path) {
  constexpr size_t kFileBytes = size_t{64} << 20;
  constexpr size_t kFilesKept = 4;
  spdlog::set_default_logger(spdlog::rotating_logger_mt("trawl", path, kFileBytes, kFilesKept));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %l %v");
  spdlog::flush_on(spdlog::level::info);
}

void Log(LogLevel level, std::string_view message) {
  spdlog::log(level == LogLevel::kInfo ? spdlog::level::info : spdlog::level::warn, message);
}

}  // namespace trawl
