// Compiled for the plain architecture and run before other initializers, so that an older processor gets a
// message where it would get an illegal instruction.

#include <cstdio>
#include <cstdlib>

#ifdef TRAWL_NEEDS_X86_64_V3
[[gnu::constructor(101)]] static void RefuseOlderProcessor() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("pclmul")) {
    return;
  }
  std::fputs("This build needs an x86-64-v3 (AVX2) processor. Build and run with TRAWL_PRESET=portable.\n", stderr);
  std::_Exit(1);
}
#endif
