#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace trawl {

enum class LogLevel : uint8_t { kInfo, kWarning };

// Until this is called, messages go to the console. They then go to `stem`.log, which is rotated at that size.
void LogToFiles(const std::string& stem, size_t file_bytes, bool has_slow_log);

// Into a file of its own, `stem`.slow.log, with nothing added.
void LogSlowQuery(std::string_view line);

void Log(LogLevel level, std::string_view message);

template <typename... Args>
void LogInfo(fmt::format_string<Args...> format, Args&&... arguments) {
  Log(LogLevel::kInfo, fmt::format(format, std::forward<Args>(arguments)...));
}

template <typename... Args>
void LogWarning(fmt::format_string<Args...> format, Args&&... arguments) {
  Log(LogLevel::kWarning, fmt::format(format, std::forward<Args>(arguments)...));
}

}  // namespace trawl
