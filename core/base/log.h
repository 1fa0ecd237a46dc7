#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace trawl {

enum class LogLevel { kInfo, kWarning };

// Until this is called, messages go to the console. Files are rotated by size.
void LogToFile(const std::string& path);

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
