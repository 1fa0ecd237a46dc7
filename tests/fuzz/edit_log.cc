// No mutation gets past a checksum, so the input is tried in each place that one guards: as an edit, as the bytes that
// follow a whole record, and as the file.

#include "fe/catalog/edits.h"
#include "fe/journal/record_file.h"
#include "tests/fuzz/target.h"

namespace trawl::test {

void Fuzz(std::string_view input) {
  constexpr std::string_view kMagic = "TRAWLLOG";
  if (stored::Edit edit; edit.ParseFromString(std::string(input))) {
    fe::Snapshot applied;
    fe::Apply(edit, applied);
    fe::Snapshot restored;
    fe::Apply(fe::ImageOf(applied), restored);
    Require(fe::ImageOf(restored).SerializeAsString() == fe::ImageOf(applied).SerializeAsString());
  }
  const std::string whole = fe::EncodeFileHeader(kMagic, 1) + fe::EncodeRecord(1, input);
  const std::string torn = whole + fe::EncodeRecord(2, input).substr(0, input.size());
  Require(fe::DecodeRecordFile(torn, kMagic, "").records == std::vector{input});
  const std::string file = (input.starts_with(kMagic) ? "" : whole) + std::string(input);
  Require(fe::DecodeRecordFile(file, kMagic, "").whole_bytes <= file.size());
}

}  // namespace trawl::test
