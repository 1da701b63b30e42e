#include <string>

#include <artesian/support/os/parse_double.hpp>

#include "test_support.hpp"

namespace parse_double_test {

using art::detail::parse_double;

TEST_CASE("overflow gives an infinity of the same sign, and underflow zero") {
  const std::string zeros(400, '0');
  CHECK(parse_double("1e+999") == art::infinity);
  CHECK(parse_double("-1e999") == -art::infinity);
  CHECK(parse_double("1" + zeros + "e-5") == art::infinity);
  CHECK(parse_double("-1e-999") == 0);
  CHECK(parse_double("0." + zeros + "1") == 0);
  CHECK(parse_double("0." + zeros + "1e5") == 0);
}

}  // namespace parse_double_test
