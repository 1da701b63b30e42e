#include <array>
#include <atomic>
#include <vector>

#include <artesian/execution/threads.hpp>

#include "test_support.hpp"

namespace threads_test {

using art::Index;

TEST_CASE("threads run each item once, one at a time on a worker, and rethrow the lowest error") {
  const art::Threads threads{4};
  std::vector<int> run_counts(1000);
  std::array<std::atomic<int>, 4> active_counts{};
  std::atomic<int> overlap_count = 0;
  for (int round = 0; round < 20; ++round) {
    threads.for_each(1000, [&](Index item, Index worker) {
      overlap_count += art::detail::at(active_counts, worker)++;
      ++art::detail::at(run_counts, item);
      --art::detail::at(active_counts, worker);
    });
    check_error(
        [&] {
          threads.for_each(100, [](Index item, Index) {
            if (item >= 17) art::detail::fail("item ", item, ".");
          });
        },
        "item 17.");
  }
  CHECK(overlap_count == 0);
  CHECK(run_counts == std::vector<int>(1000, 20));
  check_error([] { art::Threads{0}; }, "threads is 0");
}

}  // namespace threads_test
