#include <string>
#include <utility>
#include <vector>

#include <artesian/model/pest/instructions.hpp>

#include "test_support.hpp"

namespace pest_fixed_columns_test {

using Values = std::vector<double>;

Values read_line(const std::string& instructions, std::string_view output) {
  return art::PestInstructions{"pif ~\n" + instructions, "a.ins"}.read(output, "a.out");
}

TEST_CASE("fixed columns that cut any part of a number fail the run") {
  for (const std::string number : {"-12.50E+03", "+1234", "-.125", "1.5d-3", "0.1000-119", "12."}) {
    for (const std::string prefix : {"", "  ", "x=", "7,"}) {
      const std::size_t begin = prefix.size() + 1;
      const std::size_t end = prefix.size() + number.size();
      for (std::size_t first = begin; first <= end; ++first) {
        for (std::size_t last = first; last <= end; ++last) {
          const std::string instruction = art::detail::concat("l1 [a]", first, ':', last);
          CAPTURE(prefix + number);
          CAPTURE(instruction);
          if (first == begin && last == end) {
            CHECK(read_line(instruction, prefix + number) == read_line("l1 !a!", number));
          } else {
            CHECK_THROWS_AS(read_line(instruction, prefix + number), art::Error);
          }
        }
      }
    }
  }
  for (const auto& sample : {std::pair{"[a]1:3 [b]5:7", "1.5-2.5"},
                             {"[dum]1:2 [a]3:5", " -1.5"},
                             {"[dum]1:6 [a]7:10", "1.5  123.5"},
                             {"t2 [a]3:6", " 123.5"},
                             {"[a]1:2 [b]3:5", "12.75"},
                             {"[a]1:4 [b]5:9", "1.25E+003"},
                             {"[a]1:7", "1234.5671234.567"},
                             {"[a]10:16", "1234.5671234.567"}}) {
    check_error([&] { read_line(std::string{"l1 "} + sample.first, sample.second); },
                "a.out, line 1", "the columns cut", "a.ins, line 2");
  }
}

TEST_CASE("fixed columns separate numbers that touch") {
  CHECK(read_line("l1 [a]1:8", "1234.5672345.678") == Values{1234.567});
  CHECK(read_line("l1 [a]9:16", "1234.5672345.6783456.789") == Values{2345.678});
  CHECK(read_line("l1 [a]1:7", "1.5E+032.5E+03") == Values{1500});
  CHECK(read_line("l1 [a]8:14", "1.5E+032.5E+03") == Values{2500});
  CHECK(read_line("l1 [a]1:3", "1.5-200.5") == Values{1.5});
  CHECK(read_line("l1 [a]4:9", "1.5-200.5") == Values{-200.5});
  CHECK(read_line("l1 [a]1:3 [b]4:7", "1.52.25") == Values{1.5, 2.25});
  CHECK(read_line("l1 [dum]1:4 [a]5:6 [b]7:10", "20201231.5") == Values{12, 31.5});
  CHECK(read_line("~well1~ [a]6:9", "well112.5days") == Values{12.5});
  CHECK(read_line("l1 [a]8:9", "head...12") == Values{12});
  CHECK(read_line("l1 [a]5:8", "head12.5") == Values{12.5});
}

}  // namespace pest_fixed_columns_test
