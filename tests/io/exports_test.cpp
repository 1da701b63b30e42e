#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include <artesian/analysis/leave_one_out.hpp>
#include <artesian/io/npy.hpp>
#include <artesian/io/table.hpp>
#include <artesian/io/write_csv.hpp>
#include <artesian/io/write_npy.hpp>

#ifdef ARTESIAN_HAVE_NETCDF
#include <artesian/io/netcdf.hpp>
#endif

#include "test_results.hpp"

namespace exports_test {

using art::Index;
using art::detail::at;
using doctest::Approx;

#ifdef ARTESIAN_ARVIZ_PYTHON
const std::string python = ARTESIAN_ARVIZ_PYTHON;
#else
const std::string python;
#endif
#ifdef ARTESIAN_POSTERIOR_RSCRIPT
const std::string rscript = ARTESIAN_POSTERIOR_RSCRIPT;
#else
const std::string rscript;
#endif

/// Runs another tool's script, and compares the summary that it writes with Artesian's.
art::Table check_external_summary(const std::string& program, const std::string& script,
                                  const TemporaryDirectory& directory, double rhat_tolerance) {
  const std::string command =
      "'" + program + "' '" ARTESIAN_TEST_DIR "/io/" + script + "' " + (directory / "").string();
  REQUIRE(std::system(command.c_str()) == 0);  // NOLINT(concurrency-mt-unsafe)
  art::Table external = art::read_table(directory / "summary.csv");
  for (Index row = 0; const art::Estimate& estimate :
                      test_results::get_special_name_results().posterior.summary().estimates) {
    const auto get_statistic = [&](const char* name) {
      return external.number(row, external.column(name)).value_or(art::not_a_number);
    };
    CHECK(get_statistic("mean") == Approx(estimate.mean).epsilon(1e-10));
    CHECK(get_statistic("sd") ==
          Approx(estimate.sd).epsilon(1e-3));  // ArviZ divides by n, not n - 1.
    CHECK(get_statistic("rhat") == Approx(estimate.rhat).epsilon(rhat_tolerance));
    CHECK(get_statistic("ess_bulk") == Approx(estimate.ess_bulk).epsilon(0.01));
    CHECK(get_statistic("ess_tail") == Approx(estimate.ess_tail).epsilon(0.01));
    ++row;
  }
  return external;
}

TEST_CASE("R's posterior package sees every chain" * doctest::skip(rscript.empty())) {
  const TemporaryDirectory directory{"r"};
  art::write_csv(test_results::get_special_name_results().posterior, directory / "draws.csv");
  // For R-hat, R folds around a median that includes the middle draw of a chain of odd length.
  const art::Table external =
      check_external_summary(rscript, "read_with_posterior.R", directory, 1e-3);
  CHECK(external.number(0, external.column("chains")) == 8);
}

TEST_CASE("weighted draws are resampled, and names that R reserves are rejected") {
  const TemporaryDirectory directory{"weighted_csv"};
  art::write_csv(test_results::make_weighted_posterior(), directory / "draws.csv");
  CHECK(art::detail::read_bytes(directory / "draws.csv") ==
        ".chain,.iteration,x0,log_likelihood__\n"
        "1,1,0.25,-0.25\n1,2,0.25,-0.25\n1,3,0.25,-0.25\n1,4,0.75,-0.75\n");
  const art::Posterior reserved_name{{{".chain", art::Normal{}}}, {}, {}};
  check_error([&] { art::write_csv(reserved_name, directory / "draws.csv"); }, "'.chain'");
}

TEST_CASE("arrays go to .npy with every digit") {
  const TemporaryDirectory directory{"write_npy"};
  const art::Matrix matrix{{0.1, 1e-310, 3}, {-0.0, 1.0 / 3, 1e300}};
  art::write_npy(matrix, directory / "matrix.npy");
  CHECK(art::read_npy(directory / "matrix.npy") == matrix);
  art::write_npy(art::Tensor<2>{{0.1, 1e-310, 3}, {-0.0, 1.0 / 3, 1e300}},
                 directory / "tensor.npy");
  CHECK(art::read_npy(directory / "tensor.npy") == matrix);
  CHECK(std::filesystem::file_size(directory / "tensor.npy") % 64 == 48);
}

#ifdef ARTESIAN_HAVE_NETCDF

TEST_CASE("ArviZ gives the same summary and leave-one-out" * doctest::skip(python.empty())) {
  const TemporaryDirectory directory{"arviz"};
  const art::Results& results = test_results::get_special_name_results();
  art::write_netcdf(results, directory / "posterior.nc");
  art::write_npy(results.posterior, directory / "draws.npy");
  const art::Table external = check_external_summary(python, "read_with_arviz.py", directory, 1e-6);
  for (Index p = 0; const std::string& name : results.posterior.names())
    CHECK(external.text(p++, 1) == name);
  CHECK(external.text(3, 0) == "Brévenne");

  if (!results.pointwise || !results.forecast)
    throw std::logic_error{"the results are not complete"};
  const std::vector<double>& means = results.forecast->mean();
  const art::LeaveOneOut loo = art::leave_one_out(*results.pointwise);
  const art::Table rows = art::read_table(directory / "rows.csv");
  const art::Observations& table = results.posterior.calibration_data().observations;
  REQUIRE(rows.rows() == LinearProblem::fitted);
  for (Index row = 0; row < rows.rows(); ++row) {
    CHECK(rows.text(row, 0) == table.name(row));
    CHECK(rows.number(row, 1) == table.value(row));
    CHECK(rows.number(row, 2).value_or(art::infinity) == Approx(at(loo.by_row, row)).epsilon(1e-3));
    CHECK(std::abs(rows.number(row, 3).value_or(art::infinity) - at(means, row)) < 0.06);
  }
}

TEST_CASE("any name becomes a distinct netCDF variable") {
  const std::vector<std::string> names{"a/b",
                                       "a_b",
                                       "chain",
                                       "=1+1",
                                       "end ",
                                       "Br\xE9venne",
                                       "tab\t",
                                       std::string(300, 'n'),
                                       std::string(301, 'n')};
  CHECK(art::detail::make_variable_names(names) ==
        std::vector<std::string>{"a_b_2", "a_b", "chain_2", "_=1+1", "end_", "Br\\xE9venne", "tab_",
                                 std::string(230, 'n'), std::string(230, 'n') + "_2"});
  art::Parameters parameters;
  for (const std::string& name : names) parameters.add(name, art::Normal{});
  const art::Posterior posterior{parameters, {.chains = {{{art::Vector::LinSpaced(9, 1, 9)}}}}, {}};

  const TemporaryDirectory directory{"netcdf"};
  art::write_netcdf({posterior}, directory / "posterior.nc");
  int file = 0;
  int id = 0;
  int variable = 0;
  double value = 0;
  REQUIRE(nc_open((directory / "posterior.nc").c_str(), NC_NOWRITE, &file) == NC_NOERR);
  CHECK((nc_inq_format(file, &id) == NC_NOERR && id == NC_FORMAT_NETCDF4));
  REQUIRE(nc_inq_grp_ncid(file, "posterior", &id) == NC_NOERR);
  REQUIRE(nc_inq_varid(id, "chain_2", &variable) == NC_NOERR);
  CHECK((nc_get_var_double(id, variable, &value) == NC_NOERR && value == 3));
  nc_close(file);

  check_error([&] { art::write_netcdf({posterior}, directory / "absent" / "a.nc"); }, "absent/a.nc",
              "No such file");
  check_error([&] { art::write_netcdf({{parameters, {}, {}}}, directory / "a.nc"); }, "no draws");
}

#else

TEST_CASE("netCDF files, which need netCDF-C" * doctest::skip()) {}

#endif

}  // namespace exports_test
