#include <cstdint>
#include <set>

#include <artesian/support/random.hpp>

#include "test_support.hpp"

namespace random_test {

using art::Index;

TEST_CASE("random streams depend on their whole key and on nothing else") {
  std::set<std::uint64_t> first_outputs;
  for (const std::uint64_t seed : {0U, 1U, 2U}) {
    for (const char* purpose : {"", "a", "b", "ab", "ba"}) {
      for (const Index index : {0, 1, 2}) first_outputs.insert(art::Random{seed, purpose, index}());
    }
  }
  CHECK(first_outputs.size() == 45);
  CHECK(art::Random{7, "chain", 3}() == art::Random{7, "chain", 3}());
}

}  // namespace random_test
