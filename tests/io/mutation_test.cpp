// A quick, seeded run of the fuzzer's targets.
#include <hyperplane/core/random.hpp>

#include "fuzz/targets.hpp"
#include "support/files.hpp"

namespace mutation_test {

TEST_CASE("the readers accept or cleanly refuse their seeds and mutations of them") {
  hp::Random random(17);
  const std::string_view bytes = "\",;\t\r\n #:.-e019{[\\\xc3";
  const auto below = [&](std::size_t size) { return hp::detail::to_size(random.below(static_cast<hp::Index>(size))); };
  for (const std::string target : {"csv", "libsvm", "model", "npy"}) {
    int accepted = 0;
    for (const auto& seed : std::filesystem::directory_iterator(HYPERPLANE_SOURCE_DIR "/tests/fuzz/seeds/" + target)) {
      const std::string original = support::content_of(seed.path());
      for (int trial = 0; trial < 200; ++trial) {
        std::string input = original;
        for (int edit = 0; edit < trial % 4; ++edit) {
          input.replace(below(input.size()), below(3), below(3), bytes[below(bytes.size())]);
        }
        INFO(target, ": ", input);
        CHECK_NOTHROW(accepted += fuzz::run(target, input));
      }
    }
    CHECK(accepted >= 50);
  }
}

}  // namespace mutation_test
