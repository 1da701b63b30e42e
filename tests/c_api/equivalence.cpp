// The C interface against the calibrator that it wraps.

#include <cfenv>
#include <cmath>
#include <fstream>
#include <string>
#include <vector>

#include <artesian/artesian.hpp>

#include "line_study.hpp"

namespace c_interface_test {

template <class Calibrator>
art::Posterior check_same_draws(const Study& study, const Calibrator& calibrator,
                                void* level_count = nullptr) {
  art::Posterior expected = calibrator.calibrate(study.parameters, study.table, {.seed = 7});
  CHECK(expected.draws().size() > 0);
  CHECK(std::ranges::equal(get_draws(study.calibrate(level_count).get()),
                           expected.draws().storage()));
  return expected;
}

TEST_CASE("each sampler and surrogate gives the draws of C++") {
  const Study study;
  const auto check = [&](const char* text, const auto& sampler) {
    CAPTURE(std::string{text});
    require_ok(artesian_set_sampler(study.handle, text));
    check_same_draws(study, art::BayesianCalibrator{Line{}, sampler});
  };
  check(" dreamzs ( chains = 4, stop.ess=2.0D+02, jumps.bounds=fold )",
        art::DreamZs{{.chains = 4, .stop = {.ess = 200}, .jumps = {.bounds = art::Bounds::fold}}});
  check("Smc(particles=40, evidence=false)", art::Smc{{.particles = 40, .evidence = std::nullopt}});
  check("EnsembleSmoother(runs=60, method=es_mda)",
        art::EnsembleSmoother{{.runs = 60, .method = art::SmootherMethod::es_mda}});
  check("Linearised(draws=50)", art::Linearised{{.draws = 50}});
  check("Glue(samples=2000, design=random)",
        art::Glue{{.samples = 2000, .design = art::GlueDesign::random}});
  check("", art::DreamZs{});

  require_ok(artesian_set_surrogate(study.handle, "GpSurrogate(runs=100)"));
  check_same_draws(study, art::BayesianCalibrator{Line{}, art::GpSurrogate{{.runs = 100}}});
  require_ok(artesian_set_surrogate(study.handle, "NoSurrogate"));

  int level_count = 2;
  const art::Levels levels{art::Level{Line{true}, {.cost = 1e-5}},
                           art::Level{Line{}, {.cost = 1e-4}}};
  require_ok(artesian_set_model_options(study.handle, "costs=[1e-5, 1e-4]"));
  require_ok(artesian_set_sampler(study.handle, "Mlda(subchains=3)"));
  check_same_draws(study, art::BayesianCalibrator{levels, art::Mlda{{.subchains = {3}}}},
                   &level_count);
  require_ok(artesian_set_sampler(study.handle, "MlGlue(samples=2000)"));
  check_same_draws(study, art::BayesianCalibrator{levels, art::MlGlue{{.samples = 2000}}},
                   &level_count);
}

TEST_CASE("likelihoods and GP errors give the draws of C++") {
  const Study study;
  const art::DreamZs brief{{.stop = {.max_evaluations = 2000}}};
  require_ok(artesian_set_sampler(study.handle, "DreamZs(stop.max_evaluations=2000)"));
  require_ok(artesian_set_likelihood(
      study.handle,
      "GroupLikelihoods(head=GaussianLikelihood(nugget=Exponential(1)), "
      "flow=BoxCox(StudentT(degrees=4, memory=Memory(time=day)), power=0))"));
  require_ok(artesian_add_gp_error(study.handle, "Matern32 + Periodic(period=7) * Linear",
                                   "group=head, inputs=day(10)"));
  const art::GroupLikelihoods noise{
      {"head", art::GaussianLikelihood{art::Prior{art::Exponential{1}}}},
      {"flow", art::BoxCox{art::StudentT{{.memory = art::Memory{.time = "day"}},
                                         {.degrees = art::Fixed{4}}},
                           {.power = art::Fixed{0}}}}};
  const art::GpError error{
      art::Matern32{} + art::Periodic{{.period = art::Fixed{7}}} * art::Linear{},
      {.group = "head", .inputs = {{"day", 10}}}};
  check_same_draws(study, art::BayesianCalibrator{Line{}, noise, error, brief});

  const Study informal;
  require_ok(artesian_set_sampler(informal.handle, "Glue(samples=2000)"));
  require_ok(artesian_set_likelihood(informal.handle, "NashSutcliffe(shape=3)"));
  check_same_draws(informal, art::BayesianCalibrator{Line{}, art::NashSutcliffe{{.shape = 3}},
                                                     art::Glue{{.samples = 2000}}});
}

TEST_CASE("executors and ask and tell give the same draws") {
  const Study study;
  const std::vector<double> expected = get_draws(study.calibrate().get());
  for (const char* executor : {"Threads(3)", "Processes(2, time_limit=60)"}) {
    require_ok(artesian_set_executor(study.handle, executor));
    CHECK((get_draws(study.calibrate().get()) == expected));
  }

  ArtesianCalibration* calibration = nullptr;
  require_ok(artesian_start(study.handle, &calibration));
  const Owner<ArtesianCalibration> owner{calibration, artesian_destroy_calibration};
  std::vector<double> theta(2);
  std::vector<std::pair<std::int64_t, std::vector<double>>> pending;
  std::int64_t id = 0;
  int level = 0;
  std::int64_t waiting_count = 0;
  for (int status = 0; status != ARTESIAN_FINISHED;) {
    status = artesian_ask(calibration, &id, &level, theta.data(), 2);
    REQUIRE(status >= 0);
    if (status == ARTESIAN_OK) Line{}(theta, pending.emplace_back(id, row_count).second);
    if (status != ARTESIAN_WAITING) continue;
    if (waiting_count++ == 0) {
      const double* outputs = pending.back().second.data();
      check_status(artesian_tell(calibration, id, outputs, 3), ARTESIAN_INVALID_ARGUMENT,
                   "must have 24");
      check_status(artesian_tell(calibration, 999, outputs, row_count), ARTESIAN_ERROR, "run 999");
      check_status(artesian_ask(calibration, &id, &level, theta.data(), 1),
                   ARTESIAN_INVALID_ARGUMENT, "theta");
    }
    for (; !pending.empty(); pending.pop_back())  // In reverse order.
      require_ok(artesian_tell(calibration, pending.back().first, pending.back().second.data(),
                               row_count));
  }
  ArtesianProgress progress{};
  require_ok(artesian_get_progress(calibration, &progress));
  CHECK(progress.fraction_done == 1);
  ArtesianPosterior* posterior = nullptr;
  require_ok(artesian_get_posterior(calibration, &posterior));
  CHECK((get_draws(Owner<ArtesianPosterior>{posterior, artesian_destroy_posterior}.get()) ==
         expected));
}

TEST_CASE("summaries, forecasts and saved posteriors are those of C++") {
  const TemporaryDirectory directory{"c_results"};
  const Study study;
  const art::BayesianCalibrator calibrator{Line{}};
  const art::Posterior expected = check_same_draws(study, calibrator);
  const std::string path = (directory / "posterior.bin").string();
  require_ok(artesian_save_posterior(study.calibrate().get(), path.c_str()));
  ArtesianPosterior* posterior = nullptr;
  require_ok(artesian_load_posterior(study.handle, path.c_str(), &posterior));
  const Owner<ArtesianPosterior> owner{posterior, artesian_destroy_posterior};

  const char* name = nullptr;
  ArtesianEstimate estimate{};
  require_ok(artesian_get_parameter_name(posterior, 1, &name));
  require_ok(artesian_get_estimate(posterior, 1, &estimate));
  CHECK(std::string{name} == "slope");
  CHECK(estimate.upper == doctest::Approx(expected.summary()["slope"].upper));
  check_status(artesian_get_estimate(posterior, 2, &estimate), ARTESIAN_INVALID_ARGUMENT,
               "index is 2");

  ArtesianForecast* forecast = nullptr;
  require_ok(artesian_predict(posterior, "seed=3, noise=false", &forecast));
  Owner<ArtesianForecast> forecast_owner{forecast, artesian_destroy_forecast};
  const art::Forecast expected_forecast = calibrator.predict(expected, {.seed = 3, .noise = false});
  std::vector<std::int64_t> rows(4);
  std::vector<double> values(4);
  require_ok(artesian_get_forecast_rows(forecast, rows.data(), 4));
  CHECK(rows.front() == 20);
  require_ok(artesian_get_forecast_quantile(forecast, 0.9, values.data(), 4));
  CHECK(values[3] == doctest::Approx(expected_forecast.quantile(0.9)[3]));
  check_status(artesian_get_forecast_mean(forecast, values.data(), 3), ARTESIAN_INVALID_ARGUMENT,
               "must have 4");

  require_ok(artesian_predict_scenario(posterior, study.handle, run_line, nullptr, "", &forecast));
  forecast_owner.reset(forecast);
  values.resize(row_count);
  require_ok(artesian_get_forecast_mean(forecast, values.data(), row_count));
  CHECK(values.back() == doctest::Approx(expected_forecast.mean().back()));
}

TEST_CASE("a field has the values of C++, reduced or not") {
  const Study study;
  const art::Matrix points{{0, 0}, {1, 0}, {0, 2}};
  const std::vector<double> coordinates{0, 0, 1, 0, 0, 2};
  const char* kernel = "Matern12(sd=1.2, length=3)";
  require_ok(artesian_add_field(
      study.handle, "k", kernel,
      "mean=2, logarithmic=true, truncate=2, conditions=[[point=[5, 5], value=9]]",
      coordinates.data(), 3, 2));
  require_ok(
      artesian_add_field(study.handle, "s", kernel, "bounds=[-1, inf]", coordinates.data(), 3, 2));
  const art::GaussianField field{art::Matern12{{.sd = art::Fixed{1.2}, .length = art::Fixed{3}}},
                                 {.points = points,
                                  .mean = 2,
                                  .logarithmic = true,
                                  .conditions = {{.point = {5, 5}, .value = 9}}}};
  const std::vector<double> theta{0, 0, 0.5, -1, 7, 8, 9};
  std::vector<double> values(3);
  require_ok(artesian_get_field_values(study.handle, "k", theta.data(), 7, values.data(), 3));
  CHECK(art::detail::as_vector(values).isApprox(field.truncate(2).values(std::vector{0.5, -1.})));
  require_ok(artesian_get_field_values(study.handle, "s", theta.data(), 7, values.data(), 3));
  CHECK(values == std::vector{7., 8., 9.});
  check_status(artesian_get_field_values(study.handle, "t", theta.data(), 7, values.data(), 3),
               ARTESIAN_ERROR, "no field 't'");
}

TEST_CASE("observations are read from a file with table options") {
  const TemporaryDirectory directory{"c_table"};
  const std::string path = (directory / "heads.csv").string();
  std::ofstream{path} << "date;value\n03/01/1970;1,5\n04/01/1970;-9999\n";
  const Study study;
  require_ok(artesian_read_observations(study.handle, path.c_str(),
                                        "date_order=dmy, separator=';', missing_codes=[-9999]"));
  std::vector<double> column(2);
  require_ok(artesian_get_column(study.handle, "date", column.data(), 2));
  CHECK(column == std::vector{2., 3.});
  require_ok(artesian_get_column(study.handle, "value", column.data(), 2));
  CHECK(column[0] == 1.5);
  CHECK(std::isnan(column[1]));
}

TEST_CASE("a row stays held out if it gets its value after its flag") {
  const Study study;
  const std::vector<double> expected = get_draws(study.calibrate().get());
  std::vector<double> values(row_count);
  require_ok(artesian_get_column(study.handle, "value", values.data(), row_count));
  require_ok(artesian_set_column(study.handle, "value",
                                 std::vector(row_count, art::not_a_number).data(), row_count));
  require_ok(artesian_set_column(study.handle, "value", values.data(), row_count));
  CHECK((get_draws(study.calibrate().get()) == expected));
}

TEST_CASE("a model runs in the host's floating-point environment, and an observer can stop it") {
  const Study study;
  const auto model = [](const double* theta, std::int64_t parameter_count, double* outputs,
                        std::int64_t output_count, int level, int worker, void* /*user_data*/) {
    if (std::fegetround() != FE_UPWARD) return 1;
    return run_line(theta, parameter_count, outputs, output_count, level, worker, nullptr);
  };
  const auto observer = [](const ArtesianProgress* progress, void*) {
    return std::string{progress->phase} == "sampling" ? 1 : 0;
  };
  require_ok(artesian_set_observer(study.handle, observer, nullptr));
  require_ok(artesian_set_executor(study.handle, "Threads(2)"));
  ArtesianPosterior* posterior = nullptr;
  std::fesetround(FE_UPWARD);
  const int status = artesian_calibrate(study.handle, model, nullptr, &posterior);
  CHECK(std::fegetround() == FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  require_ok(status);
  ArtesianSummary summary{};
  require_ok(artesian_get_summary(
      Owner<ArtesianPosterior>{posterior, artesian_destroy_posterior}.get(), &summary));
  CHECK(summary.failure_count == 0);
  CHECK(summary.ending == ARTESIAN_STOPPED);
  CHECK(summary.is_trustworthy == 0);
}

}  // namespace c_interface_test
