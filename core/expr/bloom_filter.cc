#include "core/expr/bloom_filter.h"

#include <cstring>
#include <vector>

#include "core/column/batch.h"
#include "core/column/hash.h"
#include "core/expr/build.h"
#include "core/expr/kernel.h"

namespace trawl {
namespace {

constexpr size_t kValuesPerWord = 4;

// A value's four bits are in one word, so that a test is one load.
uint64_t BitsOf(uint64_t hash) {
  uint64_t bits = 0;
  for (int i = 0; i < 4; ++i) bits |= uint64_t{1} << (hash >> (6 * i)) % 64;
  return bits;
}

Kernel TestKernel(Arguments arguments, Type type) {
  const std::string& bytes = arguments[1]->value.text();
  std::vector<uint64_t> words(bytes.size() / sizeof(uint64_t));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint64_t));
  return WithPhysical(arguments[0]->type, [&]<typename T> {
    return MakeKernel(type, [held = std::make_shared<const std::vector<uint64_t>>(std::move(words))](const T& value) {
      const uint64_t hash = HashValue(value);
      return (~(*held)[ShareOf(hash, held->size())] & BitsOf(hash)) == 0;
    });
  });
}

}  // namespace

ExprPtr MakeBloomTest(const ExprPtr& key, const Column& values) {
  std::vector<uint64_t> words(values.size() / kValuesPerWord + 1);
  for (const uint64_t hash : HashRows({{values}, values.size()}, 1)) words[ShareOf(hash, words.size())] |= BitsOf(hash);
  return MakeCall(kBloomTest,
                  {key, MakeString({reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint64_t)})});
}

Function BloomTestFunction() {
  return {std::string(kBloomTest), {2}, [](Arguments both) { return Signature{TypesOf(both), kBoolean}; }, TestKernel};
}

}  // namespace trawl
