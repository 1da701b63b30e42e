#include <cmath>
#include <string>
#include <vector>

#include <artesian/core/observations.hpp>

#include "test_support.hpp"

namespace observations_test {

using art::Index;

TEST_CASE("observations store groups, covariates and missing values, and reject invalid rows") {
  art::Observations table{{.value = 1, .group = "head"},
                          {.name = "b", .group = "Head", .covariates = {{"x", 5}}},
                          {.value = 3, .group = "gain", .held_out = true}};
  CHECK(table.groups() == std::vector<std::string>{"head", "gain"});
  CHECK(table.fitted_rows() == std::vector<Index>{0});
  CHECK(table.covariate("X")[1] == 5);
  CHECK(std::isnan(table.covariate("x")[0] + table.covariate("x")[2]));
  check_error([&] { table.add({.name = "b"}); }, "two observations", "'b'");
  check_error([&] { table.add({.name = "c", .value = art::not_a_number}); }, "'c'", "value nan");
  check_error([&] { table.add({.name = "c", .sd = -1}); }, "'c'", "negative sd");
  check_error(
      [&] {
        table.add({.name = "c", .covariates = {{"y", art::infinity}}});
      },
      "'c'", "y inf");
  check_error([&] { table.group("flow"); }, "'flow'", "'head', 'gain'");
  check_error([&] { table.covariate("y"); }, "'y'", "'x'");
  CHECK(table.size() == 3);
}

TEST_CASE("a copy of a table is independent, and a given name may not repeat a row's number") {
  art::Observations table{{.value = 1}, {.name = "3", .value = 2}};
  art::Observations copy = table;
  copy.hold_out(0);
  copy.add({.name = "2", .covariates = {{"x", 1}}});
  CHECK(table.size() == 2);
  CHECK(table.fitted(0));
  CHECK(table.covariate_names().empty());
  check_error([&] { table.add({}); }, "two observations are named '3'");
  check_error([&] { table.add({.name = "1"}); }, "two observations are named '1'");
  table.add({.name = "01"});
  for (int i = 0; i < 1000; ++i) table.add({.name = "well_" + std::to_string(i)});
  for (int i = 0; i < 1000; ++i)
    check_error([&] { table.add({.name = "well_" + std::to_string(i)}); }, "two observations");
}

TEST_CASE("a column is set as a whole, and a copy of the table keeps its own") {
  art::Observations table{{.value = 1, .covariates = {{"x", 5}}}, {.value = 2}};
  const art::Observations copy = table;
  table.set_covariate("X", {art::not_a_number, 7});
  table.set_label("site", {"a", "b"});
  table.reserve(100);
  table.add({.name = "c", .covariates = {{"x", 8}}});
  CHECK(table.covariate_names() == std::vector<std::string>{"x"});
  CHECK((table.covariate("x")[1] == 7 && table.covariate("x")[2] == 8));
  CHECK((table.label("site")[1] == "b" && table.label("site")[2].empty()));
  CHECK((copy.covariate("x")[0] == 5 && copy.label_names().empty()));
  check_error([&] { table.set_label("site", {"a"}); }, "'site' has 1 entries", "3 rows");
  check_error([&] { table.set_covariate("y", {1, 2, art::infinity}); }, "'c' has y inf");
  check_error([&] { table.add({.covariates = {{"t", 1}, {"T", 2}}}); }, "'T' and 't'");
}

}  // namespace observations_test
