#include "core/base/log.h"

#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/spdlog.h>

namespace trawl {

void LogToFiles(const std::string& stem, size_t file_bytes, bool has_slow_log) {
  constexpr size_t kFilesKept = 4;
  spdlog::set_default_logger(spdlog::rotating_logger_mt("trawl", stem + ".log", file_bytes, kFilesKept));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %l %v");
  if (has_slow_log) spdlog::rotating_logger_mt("slow", stem + ".slow.log", file_bytes, kFilesKept)->set_pattern("%v");
  spdlog::flush_on(spdlog::level::info);
}

void LogSlowQuery(std::string_view line) {
  const std::shared_ptr<spdlog::logger> own = spdlog::get("slow");
  own ? own->info(line) : spdlog::info("Slow query: {}", line);
}

void Log(LogLevel level, std::string_view message) {
  spdlog::log(level == LogLevel::kInfo ? spdlog::level::info : spdlog::level::warn, message);
}

}  // namespace trawl
