#include <cstddef>
#include <string>
#include <vector>

#include <artesian/io/saved_posterior.hpp>
#include <artesian/io/saved_posterior_format.hpp>

#include "test_results.hpp"

namespace saved_posterior_test {

using art::Index;
using art::detail::concat;
using art::detail::SavedPosterior;
using doctest::Approx;

art::Posterior save_and_load(const art::Posterior& posterior) {
  const TemporaryDirectory directory{"saved_posterior"};
  art::save_posterior(posterior, directory / "posterior.bin");
  return art::load_posterior(directory / "posterior.bin");
}

art::Posterior make_small_posterior() {
  return test_results::make_posterior(test_results::make_well_observations(2, 2), 1, 2,
                                      {1, "small"});
}

TEST_CASE("a loaded posterior forecasts a new scenario bit-identically") {
  const art::Posterior& original = test_results::get_special_name_results().posterior;
  const art::Posterior loaded = save_and_load(original);
  CHECK(loaded.draws().storage() == original.draws().storage());
  CHECK(loaded.log_likelihood().storage() == original.log_likelihood().storage());
  CHECK(concat(loaded.summary()) == concat(original.summary()));

  const auto calibrator = test_results::make_calibrator();
  CHECK(calibrator.predict(loaded, {.draws = 50}).replicates() ==
        calibrator.predict(original, {.draws = 50}).replicates());
  const art::Observations later{{.sd = 0.2, .group = "<u>flow", .covariates = {{"t", 1.7}}}};
  const test_results::Model scenario = [](Theta theta, std::span<double> out) {
    out[0] = theta[0] + 2 * theta[1];
  };
  CHECK(calibrator.predict(loaded, scenario, later, {.draws = 50}).quantile(0.9) ==
        calibrator.predict(original, scenario, later, {.draws = 50}).quantile(0.9));
}

TEST_CASE("loaded priors have their quantiles, and start no calibration") {
  const art::Posterior& original = test_results::get_special_name_results().posterior;
  const art::Posterior loaded = save_and_load(original);
  for (Index p = 0; p < original.parameters().size(); ++p) {
    for (const double probability : {0.001, 0.2, 0.5, 0.97}) {
      const double x = original.parameters().prior(p).quantile(probability);
      CHECK(loaded.parameters().prior(p).cdf(x) == Approx(probability).epsilon(1e-3).scale(0.1));
      CHECK(loaded.parameters().prior(p).quantile(probability) == Approx(x).epsilon(1e-3));
    }
  }
  const art::CalibrationData& calibration_data = loaded.calibration_data();
  check_error(
      [&] {
        test_results::make_calibrator().calibrate(calibration_data.model_parameters,
                                                  calibration_data.observations);
      },
      "only the quantiles");
}

TEST_CASE("weights, surrogates, fixed values and the order of groups round-trip") {
  CHECK(save_and_load(test_results::make_weighted_posterior()).weights().storage() ==
        test_results::make_weighted_posterior().weights().storage());
  CHECK(!save_and_load(test_results::make_weighted_posterior()).has_calibration_data());

  const art::Posterior loaded = save_and_load(make_small_posterior());
  CHECK(concat(loaded.summary()) == concat(make_small_posterior().summary()));
  CHECK(loaded.calibration_data().error.variance ==
        make_small_posterior().calibration_data().error.variance);
  CHECK(loaded.surrogate().by_model == make_small_posterior().surrogate().by_model);
  CHECK(loaded.surrogate().model_outputs == make_small_posterior().surrogate().model_outputs);
  CHECK(loaded.surrogate().next_points.rows() == 3);
  CHECK(loaded.surrogate().mean_error_bound == 0.2);
  CHECK(loaded.surrogate().overdue_count == 2);
  CHECK(loaded.calibration_data().observations.label("site")[3] == "well 2");

  const art::Observations both{{.value = 1, .group = "a"},
                               {.group = "b", .covariates = {{"t", 2}}}};
  const art::Parameters parameters{{"fixed", art::Fixed{0.1}}, {"vague", art::Exponential{1e-300}}};
  const auto calibration_data = std::make_shared<art::CalibrationData>(
      art::CalibrationData{parameters, both.subset(std::vector<Index>{1, 0})});
  const art::Posterior empty = save_and_load({parameters, {}, {}, calibration_data});
  CHECK(empty.parameters().prior(0).quantile(0.5) == 0.1);
  CHECK(empty.calibration_data().observations.groups() == both.groups());
  CHECK(empty.calibration_data().observations.fitted_rows() == std::vector<Index>{1});
}

TEST_CASE("a file of version 1 loads") {
  const art::Posterior loaded = art::load_posterior(ARTESIAN_TEST_DIR "/io/posterior_v1.bin");
  CHECK(loaded.names() == make_small_posterior().names());
  CHECK(loaded.model_runs().first_failure == "dry cells");
  CHECK(loaded.calibration_data().observations.covariate("date")[1] == 16'030.4);
  CHECK(loaded.surrogate().by_model == make_small_posterior().surrogate().by_model);
  CHECK(loaded.draws_with_outputs().size() == 8);
}

TEST_CASE("a file of version 2 loads with the limits of its inequality observations") {
  const art::Posterior loaded = art::load_posterior(ARTESIAN_TEST_DIR "/io/posterior_v2.bin");
  CHECK(loaded.names() == std::vector<std::string>{"k"});
  CHECK(loaded.draws()(0, 1, 0) == 0.75);
  const art::Observations& table = loaded.calibration_data().observations;
  REQUIRE(table.names() == std::vector<std::string>{"head", "artesian_well", "dry_well"});
  CHECK((table.is_measurement(0) && table.value(0) == 10.5));
  CHECK((!table.is_measurement(1) && table.at_least(1) == 12 && table.at_most(1) == art::infinity));
  CHECK((!table.is_measurement(2) && table.at_least(2) == -art::infinity && table.at_most(2) == 8));
}

TEST_CASE("corrupt contents give an error or a usable posterior, even past the checksum") {
  art::BinaryWriter writer;
  SavedPosterior::write(writer, make_small_posterior());
  const auto is_rejected = [](const std::string& bytes) {
    try {
      art::BinaryReader reader{bytes};
      SavedPosterior::read(reader).summary();
      return false;
    } catch (const art::Error&) {
      return true;
    }
  };
  std::size_t rejected_truncation_count = 0;
  std::size_t rejected_change_count = 0;
  for (std::size_t i = 0; i < writer.bytes().size(); ++i) {
    std::string changed = writer.bytes();
    changed[i] = static_cast<char>(~changed[i]);
    rejected_change_count += is_rejected(changed) ? 1U : 0U;
    rejected_truncation_count += is_rejected(writer.bytes().substr(0, i)) ? 1U : 0U;
  }
  CHECK(rejected_truncation_count == writer.bytes().size());
  CHECK(rejected_change_count > 500);
}

TEST_CASE("more failures than runs are rejected") {
  const art::Posterior impossible{
      make_small_posterior().parameters(), {}, {.levels = {{0, 1, "dry"}}}};
  check_error([&] { save_and_load(impossible); }, "counts of runs");
}

}  // namespace saved_posterior_test
