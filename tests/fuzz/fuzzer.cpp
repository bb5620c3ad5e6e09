// libFuzzer's entry point. The environment variable FUZZ_TARGET picks the reader.
#include <cstdlib>

#include "targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const std::string target = std::getenv("FUZZ_TARGET");
  fuzz::run(target, std::string(bytes, bytes + size));
  return 0;
}
