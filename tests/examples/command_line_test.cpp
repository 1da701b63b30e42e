#include <array>
#include <sstream>
#include <string>

#include "common/command_line.hpp"
#include "test_support.hpp"

namespace command_line_test {

example::CommandLine parse_argument(std::string word) {
  std::array words{word.data()};
  return {{.program = "test",
           .purpose = "",
           .flags = {{"--check", "", "run once"}, {"--recharge-pattern", "PERCENT", "amplitude"}}},
          words};
}

TEST_CASE("a switch takes no value") {
  CHECK(parse_argument("--check").has("--check"));
  CHECK(parse_argument("--recharge-pattern=80").get_text("--recharge-pattern") == "80");
  CHECK_THROWS_WITH(parse_argument("--check=false"), doctest::Contains("--check takes no value"));
}

TEST_CASE("the help separates a long flag from its description") {
  std::ostringstream help;
  parse_argument("--help").print_help(help);
  CHECK(help.str().find("\n  --check               run once\n") != std::string::npos);
  CHECK(help.str().find("\n  --recharge-pattern PERCENT amplitude\n") != std::string::npos);
}

}  // namespace command_line_test
