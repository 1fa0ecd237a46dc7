#include "fe/journal/record_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/base/bytes.h"

namespace trawl::fe {
namespace {

constexpr size_t kFileHeaderBytes = 24;
constexpr size_t kRecordHeaderBytes = 8;
constexpr size_t kRecordTrailerBytes = 8;

uint32_t ShortChecksum(std::string_view bytes, uint64_t seed) { return static_cast<uint32_t>(Checksum(bytes, seed)); }

bool IsZeros(std::string_view bytes) { return bytes.find_first_not_of('\0') == std::string_view::npos; }

}  // namespace

uint64_t Checksum(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

void FailDamaged(const std::string& path, std::string_view problem) {
  Fail(ErrorCode::kOther, "{} is damaged: {}. Nothing was changed; restore it from a backup", path, problem);
}

std::string EncodeFileHeader(std::string_view magic, uint64_t first_sequence) {
  std::string header(magic);
  AppendBytesOf(kRecordFileVersion, header);
  AppendBytesOf(first_sequence, header);
  AppendBytesOf(ShortChecksum(header, 0), header);
  return header;
}

std::string EncodeRecord(uint64_t sequence, std::string_view payload) {
  std::string record;
  AppendBytesOf(static_cast<uint32_t>(payload.size()), record);
  AppendBytesOf(ShortChecksum(record, sequence), record);
  record += payload;
  AppendBytesOf(Checksum(payload, sequence), record);
  return record;
}

RecordFile DecodeRecordFile(std::string_view bytes, std::string_view magic, const std::string& path) {
  if (bytes.size() < kFileHeaderBytes || !bytes.starts_with(magic))
    FailDamaged(path, "it does not begin with its header");
  ByteReader reader(bytes.substr(magic.size()), "metadata file");
  if (const auto version = reader.Read<uint32_t>(); version != kRecordFileVersion) {
    Fail(ErrorCode::kOther,
         "{} has format version {}, but this release reads version {}: it is from a later release, or damaged", path,
         version, kRecordFileVersion);
  }
  RecordFile file{reader.Read<uint64_t>()};
  if (reader.Read<uint32_t>() != ShortChecksum(bytes.substr(0, kFileHeaderBytes - sizeof(uint32_t)), 0)) {
    FailDamaged(path, "its header does not match its checksum");
  }
  // A crash leaves the start of a record, and then nothing or zeros. The length has a checksum of its own, so that
  // damage to it cannot pass for that.
  while (true) {
    const std::string_view rest = reader.rest();
    const uint64_t sequence = file.first_sequence + file.records.size();
    file.whole_bytes = bytes.size() - rest.size();
    if (rest.size() < kRecordHeaderBytes || IsZeros(rest.substr(kRecordHeaderBytes))) return file;
    const size_t size = reader.Read<uint32_t>();
    const bool has_true_size = reader.Read<uint32_t>() == ShortChecksum(rest.substr(0, sizeof(uint32_t)), sequence);
    if (has_true_size && reader.rest().size() < size + kRecordTrailerBytes) return file;
    const std::string_view payload = reader.Take(has_true_size ? size : 0);
    if (has_true_size && reader.Read<uint64_t>() == Checksum(payload, sequence)) {
      file.records.push_back(payload);
    } else if (has_true_size && IsZeros(rest.substr(kRecordHeaderBytes + size + kRecordTrailerBytes / 2))) {
      return file;
    } else {
      FailDamaged(path, fmt::format("record {}, at byte {}, does not match its checksum", sequence, file.whole_bytes));
    }
  }
}

}  // namespace trawl::fe
