// Stands in for libFuzzer in other builds: it runs the target on each file of a folder.

#include <filesystem>
#include <fstream>
#include <string>

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size);

int main(int argc, char** argv) {
  if (argc != 2 || std::filesystem::is_empty(argv[1])) return 1;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(argv[1])) {
    std::puts(path.c_str());
    std::ifstream file(path, std::ios::binary);
    const std::string input(std::istreambuf_iterator<char>(file), {});
    LLVMFuzzerTestOneInput(input.data(), input.size());
  }
}
