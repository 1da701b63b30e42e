#include <fstream>
#include <string>

#include <artesian/io/read_ensemble.hpp>

#include "test_support.hpp"

namespace read_ensemble_test {

using art::Matrix;

art::Ensemble read_texts(const std::string& values, const std::string& outputs,
                         const art::EnsembleOptions& options = {}) {
  const TemporaryDirectory directory{"read_ensemble"};
  std::ofstream{directory / "par.csv"} << values;
  std::ofstream{directory / "obs.csv"} << outputs;
  return art::read_ensemble(directory / "par.csv", directory / "obs.csv",
                            {{"k", art::Uniform{0, 10}}}, {{.name = "h", .value = 1}}, options);
}

TEST_CASE("runs are paired by their identifiers") {
  for (const std::string id : {"real_name", "Realization", "run_id", "simulation", ""}) {
    CAPTURE(id);
    const auto ensemble =
        read_texts(id + ",k\n0,1\n1,2\nbase,3\n", id + ",h\nBASE,30\n0,10\n1,20\n");
    CHECK(ensemble.values() == Matrix{{1}, {2}, {3}});
    CHECK(ensemble.outputs() == Matrix{{10}, {20}, {30}});
  }
  CHECK(
      read_texts("k,real_name\n1,a\n2,b\n", "run_id,input_run_id,h\n0,b,20\n1,a,10\n").outputs() ==
      Matrix{{10}, {20}});
  CHECK(read_texts("k,key\n1,01\n2,02\n", "h;key\n20,000;2\n10;1\n",
                   {.id_column = "key", .outputs = {.decimal_mark = ','}})
            .outputs() == Matrix{{10}, {20}});
}

TEST_CASE("a run that one file lacks is left out") {
  const auto ensemble =
      read_texts("real_name,k\n0,1\n1,2\n2,3\n", "real_name,h\n2,30\n7,70\n0,10\n");
  CHECK(ensemble.values() == Matrix{{1}, {3}});
  CHECK(ensemble.outputs() == Matrix{{10}, {30}});
  CHECK(ensemble.run_statistics().runs == 3);
  CHECK(ensemble.run_statistics().failures == 1);
  CHECK(ensemble.run_statistics().first_failure.starts_with("run '1' has no row in"));
}

TEST_CASE("runs without identifiers are paired by position") {
  CHECK(read_texts("k\n2\n1\n", "h\n1\n2\n").outputs() == Matrix{{1}, {2}});
  CHECK(read_texts("run,k\n1,1\n2,2\n", ",h\n0,10\n1,20\n").outputs() == Matrix{{10}, {20}});
  CHECK(read_texts("id,k\na,1\nb,2\n", "id,h\nb,10\na,20\n", {.id_column = ""}).outputs() ==
        Matrix{{10}, {20}});
  check_error([] { read_texts("k\n1\n2\n", "h\n10\n"); }, "2 runs", "outputs for 1", "real_name");
  check_error([] { read_texts(",k\n0,1\n1,2\n", ",h\n0,20\n"); }, "2 runs", "id_column");
}

TEST_CASE("duplicate, missing and disjoint run identifiers are errors") {
  const std::string values = "real_name,k\na,1\nb,2\n";
  check_error([&] { read_texts(values, "real_name,h\na,1\nA,2\n"); }, "obs.csv, line 3",
              "duplicates", "line 2");
  check_error([&] { read_texts(values + "b,3\n", "real_name,h\na,1\n"); }, "par.csv, line 4",
              "duplicates");
  check_error([&] { read_texts(values, "real_name,h\na,1\n,2\n"); }, "line 3", "does not identify");
  check_error([&] { read_texts(values, "real_name,h\nc,1\nd,2\n"); },
              "no run identifier in common");
}

}  // namespace read_ensemble_test
