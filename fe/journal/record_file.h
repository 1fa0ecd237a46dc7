#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace trawl::fe {

// The bytes of the edit log and of the image, which docs/metadata-format.md describes.

inline constexpr uint32_t kRecordFileVersion = 1;

// `magic` has 8 bytes. `first_sequence` is the number of the file's first record.
std::string EncodeFileHeader(std::string_view magic, uint64_t first_sequence);
std::string EncodeRecord(uint64_t sequence, std::string_view payload);

uint64_t Checksum(std::string_view bytes, uint64_t seed);

struct RecordFile {
  uint64_t first_sequence = 0;
  std::vector<std::string_view> records;
  size_t whole_bytes = 0;  // any past these are a torn last record
};

// Fails on any damage but a torn last record. `path` is for the message.
RecordFile DecodeRecordFile(std::string_view bytes, std::string_view magic, const std::string& path);

[[noreturn]] void FailDamaged(const std::string& path, std::string_view problem);

}  // namespace trawl::fe
