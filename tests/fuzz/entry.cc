#include "core/base/error.h"
#include "core/base/memory.h"
#include "tests/fuzz/target.h"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  constexpr int64_t kMemoryLimit = 256 << 20;
  const trawl::MemoryScope scope(std::make_shared<trawl::MemoryAccount>(kMemoryLimit));
  try {
    trawl::test::Fuzz({bytes, size});
  } catch (const trawl::Error&) {
  }
  return 0;
}
