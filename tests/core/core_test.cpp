#include <hyperplane/core/detail/parallel.hpp>
#include <hyperplane/core/random.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

#include "support/checks.hpp"

namespace core_test {

TEST_CASE("the generator is SplitMix64, and carries on from its state") {
  hp::Random random(0);
  CHECK(random.next() == 0xe220a8397b1dcdaf);
  CHECK(hp::Random(random.state()).next() == 0x6e789e6aa1b965f4);
}

TEST_CASE("a shuffle reaches every place about equally often") {
  hp::Random random(1);
  std::vector<int> landings(4);
  for (int trial = 0; trial < 4000; ++trial) {
    std::vector items{1, 0, 0, 0};
    random.shuffle(items);
    std::transform(items.begin(), items.end(), landings.begin(), landings.begin(), std::plus());
  }
  for (const int count : landings) CHECK(count == support::near(1000, 0.1));
}

TEST_CASE("parallel ranges cover every index once") {
  for (const hp::Index count : {0, 1, 63, 1000}) {
    std::vector<int> visits(static_cast<std::size_t>(count));
    hp::detail::parallel_ranges(count, 1e9, 3, [&](hp::detail::Range range) {
      std::for_each(visits.begin() + range.begin, visits.begin() + range.end, [](int& seen) { ++seen; });
    });
    CHECK(std::count(visits.begin(), visits.end(), 1) == count);
  }
}

TEST_CASE("rows views a buffer in place") {
  const std::vector<float> buffer{1, 2, 3, 4, 5, 6};
  CHECK(hp::rows(buffer, 3)(1, 0) == 4);
  CHECK(hp::rows(std::span(buffer), 2).data() == buffer.data());
  CHECK_ERROR("6 values", hp::rows(buffer, 4));
}

}  // namespace core_test
