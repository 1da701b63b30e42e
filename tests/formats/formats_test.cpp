// Files that earlier commits wrote must open in this one. With ARTESIAN_WRITE_FORMATS set to a
// directory, this commit writes its files there, to be kept when a format gets a new version.

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <artesian/checkpoint/state_file.hpp>
#include <artesian/io/saved_posterior.hpp>

#include "calibration/resumable.hpp"
#include "calibration/storm_series.hpp"
#include "sampler/ridges.hpp"

namespace formats_test {

namespace fs = std::filesystem;
using art::Index;

const fs::path fixtures = fs::path{ARTESIAN_TEST_DIR} / "formats";
const fs::path version_1 = fixtures / "version_1";

const art::Parameters parameters = make_iid_parameters(2, art::Normal{0, 1});
const art::Observations table{{.value = 0.4, .sd = 0.3}, {.value = 1.1, .sd = 0.3}};
const AnyModel model = [](Theta theta, std::span<double> outputs) {
  outputs[0] = theta[0] + 0.01 * theta[1] * theta[1];
  outputs[1] = theta[1];
};

using Run = std::function<art::Posterior(const art::RunOptions&)>;

template <class... Policies>
Run make_run(Policies... policies) {
  return [=](const art::RunOptions& options) {
    return art::BayesianCalibrator{policies...}.calibrate(parameters, table, options);
  };
}

/// Each with the number of rounds, beyond the warm start, after which it was stopped.
std::map<std::string, std::pair<Run, int>> checkpoints() {
  const art::Levels levels{model, model, model};
  const art::Stopping stop{.ess = 1000};
  const art::GlueOptions glue{.samples = 4000, .best_share = 0.5};
  return {{"dream_zs", {make_run(model, art::DreamZs{{.chains = 4, .stop = stop}}), 10}},
          {"mlda", {make_run(levels, art::Mlda{{.chains = 4, .stop = stop}}), 10}},
          {"glue", {make_run(model, art::Glue{glue}), 2}},
          {"ml_glue", {make_run(levels, art::MlGlue{glue}), 9}},
          {"surrogate",
           {make_run(model, art::GpSurrogate{{.runs = 48, .refinements = 0, .checks = 8}},
                     art::DreamZs{{.chains = 4, .stop = stop}}),
            2}}};
}

/// A user's importance sampler. Its fixture was written by `keep`, with the same fields unnamed.
struct PriorSampler {
  struct Run {
    art::Target target;
    art::Random random{1, "prior sampler"};
    std::vector<art::Draw> samples = {};

    static Index task_count() { return 1; }
    static void synchronize(const art::ExecutorRef& /*executor*/) {}
    bool finished() const { return samples.size() >= 6000; }
    static art::Status status() { return {}; }
    art::Draws draws() const {
      return {.chains = {samples}, .weighted = true, .ending = art::Ending::complete};
    }

    art::SamplerTask make_task(Index /*task_index*/) {
      for (int i = 0; i < 200; ++i) {
        art::Evaluation evaluation{target.prior.draw(random)};
        co_yield evaluation;
        samples.push_back(
            {evaluation.point, evaluation.log_likelihood, std::exp(evaluation.log_likelihood)});
      }
    }

    void serialize(art::StateArchive& archive) {
      archive.require_unchanged("dimension", target.prior.dimension());
      archive("random", random);
      archive("samples", samples);
    }
  };

  static Run start(const art::Target& target, std::uint64_t /*seed*/) { return {target}; }
};

art::Posterior run_ridges(const fs::path& directory, const art::Observer& observer = {}) {
  return Ridges{3}.calibrate(art::DreamZs{{.chains = 4}}, {1, observer, {directory}});
}

const Run sequential_design =
    make_run(model, art::GpSurrogate{{.in_flight = 4}}, art::DreamZs{{.chains = 4}});

art::Posterior run_smoother(const art::RunOptions& options) {
  art::Parameters field;
  field.add(art::GaussianField{art::Matern12{{.sd = art::Fixed{1}, .length = art::Fixed{0.01}}},
                               {.name = "k", .points = art::Matrix{{0, 0}, {1, 2}}}});
  return art::BayesianCalibrator{model, art::EnsembleSmoother{{.runs = 240, .members = 80}}}
      .calibrate(field, table, options);
}

art::Posterior run_storms(const art::RunOptions& options) {
  StormSeries storms{300, true, 0.9, 1};
  storms.response.push_back(0);
  storms.table.add({.value = 1,
                    .held_out = true,
                    .covariates = {{"time", 1000}},
                    .censoring = art::Censoring::below});
  const art::GpError error{art::Matern12{{.inputs = {"time"}}}, {.always_limit_nugget = true}};
  const art::DreamZs sampler{{.chains = 4, .stop = {.rhat = 1.1, .ess = 50}}};
  return art::BayesianCalibrator{AnyModel{storms}, error, sampler}.calibrate(storms.parameters,
                                                                             storms.table, options);
}

const Run smc = make_run(model, art::Smc{{.particles = 40, .stop = {.rhat = 1.05, .ess = 400}}});

art::SobolIndices run_sobol(const art::RunOptions& options) {
  return art::compute_sobol_indices(model, parameters, table, {}, options);
}

/// Just long enough that its chains keep `forecast_draws`.
art::Posterior run_long_table(const art::RunOptions& options) {
  art::Observations rows;
  while (rows.size() < 2100) rows.add({.value = 1, .sd = 30});
  rows.add({});
  const AnyModel constant = [](Theta theta, std::span<double> outputs) {
    std::ranges::fill(outputs, theta[1]);
  };
  return art::BayesianCalibrator{constant, art::DreamZs{{.chains = 4, .warm_start = false}}}
      .calibrate(parameters, rows, options);
}

void write_all(const fs::path& directory) {
  run_long_table({1, [](const art::Progress&) { return false; }, {directory / "long_table"}});
  const art::Draw draw{art::Vector{{0.5, 1}}, -1, 1, art::Vector{{0.5, 1, 7}}};
  art::Observations with_forecast_row = table;
  with_forecast_row.add({});
  art::save_posterior(
      {parameters,
       {.chains = {{draw}},
        .draws_with_outputs = {draw},
        .forecast_draws = {{draw.point, -1, 1, art::Vector{{7.0}}}}},
       {},
       std::make_shared<art::CalibrationData>(art::CalibrationData{parameters, with_forecast_row})},
      directory / "long_table_posterior");
  for (const auto& [name, phase] :
       {std::pair{"smc", "sampling"}, {"smc_bridge", "bridge sampling"}}) {
    smc({1,
         [last = std::string_view{phase}](const art::Progress& progress) {
           return progress.phase != last;
         },
         {directory / name}});
  }
  run_sobol({1, [](const art::Progress&) { return false; }, {directory / "sensitivity"}});
  run_storms({1, [](const art::Progress&) { return false; }, {directory / "serial_limits"}});
  const art::Observations censored{{.value = 0.4, .sd = 0.3, .censoring = art::Censoring::below},
                                   {.value = 1.1, .sd = 0.3}};
  art::Posterior recalibrated =
      art::BayesianCalibrator{model, art::Linearised{{.draws = 20}}}.calibrate(parameters,
                                                                               censored);
  recalibrated.recalibrate({{.coverage = 0.8, .width_factor = 1.5}});
  art::save_posterior(recalibrated, directory / "recalibrated_posterior");
  run_smoother({1,
                [count = 0](const art::Progress&) mutable { return ++count < 3; },
                {directory / "smoother"}});
  art::save_posterior(run_smoother({}), directory / "field_posterior");
  sequential_design(
      {1, [](const art::Progress&) { return false; }, {directory / "sequential_design"}});
  art::save_posterior(make_run(model, art::GpSurrogate{}, art::Linearised{{.draws = 20}})({}),
                      directory / "posterior");
  for (const auto& [name, entry] : checkpoints()) {
    const art::Observer observer = [remaining =
                                        entry.second](const art::Progress& progress) mutable {
      return progress.phase == "warm start" || --remaining > 0;
    };
    entry.first(
        {1, observer, {.folder = directory / name, .slow_run = name == "glue" ? 0.0 : 1.0}});
  }
  const art::Ensemble ensemble = art::run_design(model, parameters, table, 40);
  const auto gp = art::train(art::GpSurrogate{}, parameters, ensemble);
  const auto svr = art::train(art::SvrSurrogate{}, parameters, ensemble);
  gp.save(directory / "gp.surrogate");
  svr.save(directory / "svr.surrogate");
  gp.emulator().save(directory / "gp.emulator");
  svr.emulator().save(directory / "svr.emulator");
}

/// Resumes a copy of `fixture`, which must spare `min_spared_count` runs and end at the posterior.
void check_resume(const fs::path& fixture, const Run& run, double expected_mean = 1.1 / 1.09,
                  Index min_spared_count = 100) {
  CAPTURE(fixture.string());
  const TemporaryDirectory directory{"resumed_fixture"};
  fs::copy(fixture, directory / "run");
  Index new_run_count = 0;
  const auto posterior =
      run({1,
           [&](const art::Progress& progress) { new_run_count = progress.evaluations; },
           {directory / "run"}});
  Index run_count = posterior.runs().surrogate.runs;
  for (const art::RunStatistics& level : posterior.runs().levels) run_count += level.runs;
  CHECK(new_run_count + min_spared_count < run_count);
  check_mean(
      posterior, [](Theta x) { return x[1]; }, expected_mean, 0.02);
}

TEST_CASE("checkpoints of every version resume, and end at the posterior") {
  const char* output = std::getenv("ARTESIAN_WRITE_FORMATS");  // NOLINT(concurrency-mt-unsafe)
  if (output != nullptr) write_all(output);
  for (const auto& [name, entry] : checkpoints()) {
    check_resume(version_1 / name, entry.first);
    check_resume(fixtures / "version_3" / name, entry.first);
  }
}

TEST_CASE("version 2 checkpoints resume from a screen, a mode search and a user's unnamed fields") {
  const art::GpError error{
      art::SquaredExponential{{.sd = art::Fixed{0.1}, .length = art::Fixed{0.01}}},
      {.inputs = {{"x", 1}}}};
  const art::BayesianCalibrator screened{
      model, error, art::GaussianLikelihood{art::NoiseLevel::known},
      art::DreamZs{{.chains = 4, .stop = {.ess = 1000}, .screening = art::Screening::always}}};
  const art::Observations sites{{.value = 0.4, .sd = 0.3, .covariates = {{"x", 0}}},
                                {.value = 1.1, .sd = 0.3, .covariates = {{"x", 1}}}};
  check_resume(
      fixtures / "version_2/screened",
      [&](const art::RunOptions& options) {
        return screened.calibrate(parameters, sites, options);
      },
      1);
  // It holds one round of 16 optimizers, which make at least 3 runs each.
  check_resume(fixtures / "version_2/linearised",
               make_run(model, art::Linearised{{.starts = 16, .draws = 400}}), 1.1 / 1.09, 48);
  check_resume(fixtures / "version_2/custom", make_run(model, PriorSampler{}));
}

TEST_CASE("a checkpoint of fixed surrogate stages keeps its runs, and its draws if it has them") {
  // The fixtures omit the states of the pilots, which are not read.
  const TemporaryDirectory directory{"fixed_stages"};
  Index run_count = 0;
  const AnyModel counted = [&](Theta theta, std::span<double> outputs) {
    ++run_count;
    model(theta, outputs);
  };
  const auto resume = [&](const char* name) {
    if (!exists(directory / name)) fs::copy(fixtures / "version_2" / name, directory / name);
    run_count = 0;
    art::Posterior posterior = make_run(
        counted, art::GpSurrogate{{.runs = 112}},
        art::DreamZs{{.chains = 4, .stop = {.ess = 200}}})({.checkpoint = {directory / name}});
    run_count -= posterior.runs().checks;
    CHECK(posterior.surrogate().passed);
    return posterior;
  };
  const art::Posterior finished = resume("surrogate_finished");
  CHECK(run_count == 0);
  CHECK(finished.model_runs().runs == 112);
  CHECK(finished.summary().trustworthy());
  CHECK(finished.summary()["x1"].mean == doctest::Approx(0.9985).epsilon(1e-4));

  // It holds a design of 32 runs, and 6 of the 16 in the first refinement.
  const art::Posterior continued = resume("surrogate_refining");
  CHECK(run_count <= continued.model_runs().runs - 38);
  check_mean(
      continued, [](Theta x) { return x[1]; }, 1.1 / 1.09, 0.02);
  CHECK((resume("surrogate_refining").draws() == continued.draws()));
  CHECK(run_count == 0);
}

TEST_CASE("a sequential design of version 1 resumes, and a posterior of version 3 loads") {
  check_resume(fixtures / "version_3/sequential_design", sequential_design, 1.1 / 1.09, 15);
  const art::SurrogateReport report =
      art::load_posterior(fixtures / "version_3/posterior").surrogate();
  CHECK(report.mean_error_bound < 0.01);
  CHECK(report.model_outputs.isApprox(report.surrogate_outputs, 1e-3));
  CHECK(report.model_outputs.cols() == 2);
}

TEST_CASE("a smoother of version 1 resumes, and a posterior of version 4 keeps its field") {
  const TemporaryDirectory directory{"smoother_fixture"};
  fs::copy(fixtures / "version_4/smoother", directory / "run");
  Index new_run_count = 0;
  const art::Posterior resumed =
      run_smoother({1,
                    [&](const art::Progress& progress) { new_run_count = progress.evaluations; },
                    {directory / "run"}});
  CHECK(new_run_count == 80);
  for (const art::Posterior& posterior :
       {resumed, art::load_posterior(fixtures / "version_4/field_posterior")}) {
    CHECK(std::abs(posterior.summary()["k_2"].mean - 1.1 / 1.09) < 0.1);
    CHECK(posterior.parameters().groups().at(0).points(1, 1) == 2);
  }
}

TEST_CASE(
    "serial limits of version 1 resume, and a posterior of version 5 keeps its censoring and "
    "recalibration") {
  const TemporaryDirectory directory{"serial_limits_fixture"};
  fs::copy(fixtures / "version_5/serial_limits", directory / "run");
  CHECK(has_note(run_storms({.checkpoint = {directory / "run"}}), "'nugget' to at least"));
  const art::Posterior loaded = art::load_posterior(fixtures / "version_5/recalibrated_posterior");
  CHECK(loaded.calibration_data().observations.censoring(0) == art::Censoring::below);
  CHECK(has_note(loaded, "recalibrated to 1.50 times"));
}

TEST_CASE("SMC, bridge sampling and a sensitivity analysis of version 1 resume") {
  for (const char* name : {"smc", "smc_bridge"}) check_resume(fixtures / "version_5" / name, smc);
  const TemporaryDirectory directory{"sensitivity_fixture"};
  fs::copy(fixtures / "version_5/sensitivity", directory / "run");
  Index new_run_count = 0;
  const auto indices =
      run_sobol({1,
                 [&](const art::Progress& progress) { new_run_count = progress.evaluations; },
                 {directory / "run"}});
  CHECK(new_run_count == 3 * 1024);
  CHECK(indices.total.by_output.isApprox(run_sobol({}).total.by_output));
}

TEST_CASE("forecast draws of version 1 resume, and a posterior of version 6 keeps them") {
  const TemporaryDirectory directory{"long_table_fixture"};
  fs::copy(fixtures / "version_6/long_table", directory / "run");
  const art::Posterior resumed = run_long_table({.checkpoint = {directory / "run"}});
  check_moments(resumed, 1, 0.7, std::sqrt(0.3));
  CHECK(resumed.forecast_draws().size() > 100);
  const art::Posterior loaded = art::load_posterior(fixtures / "version_6/long_table_posterior");
  CHECK(loaded.forecast_draws().at(0).outputs == art::Vector{{7.0}});
}

TEST_CASE("a version 2 checkpoint resumes with its network") {
  const TemporaryDirectory directory{"version_2"};
  fs::copy(fixtures / "version_2/network", directory / "run");
  const auto first = run_ridges(directory / "run", [](const art::Progress&) { return false; });
  CHECK(first.details<art::ChainReport>().learnt);
  Ridges{3}.check(run_ridges(directory / "run"));
}

TEST_CASE("with an adaptation of unknown version, the chains keep their draws and adapt anew") {
  for (const char* name : {"dream_zs", "mlda"}) {
    const TemporaryDirectory directory{"unknown_adaptation"};
    fs::copy(fixtures / "version_3" / name, directory / "run");
    const fs::path path = directory / "run/stage-1";
    std::string contents{art::BinaryReader::load(path, art::detail::state_format).peek()};
    const std::size_t offset = contents.find(std::string{"\0adaptation\1", 12});
    REQUIRE(offset != std::string::npos);
    contents[offset + 11] = 99;
    art::BinaryWriter writer;
    writer.write_bytes(contents);
    writer.save(path, art::detail::state_format);
    check_resume(directory / "run", checkpoints().at(name).first);
  }
}

TEST_CASE("version 1 surrogates and emulators predict as the model does") {
  const auto check = [](const auto& emulator, double tolerance) {
    std::vector<double> outputs(2);
    emulator.predict(std::vector{0.5, -0.5}, outputs);
    CHECK(std::abs(outputs[0] - 0.5025) < tolerance);
    CHECK(std::abs(outputs[1] + 0.5) < tolerance);
  };
  check(art::GpSurrogate::Trained::load(version_1 / "gp.surrogate").emulator(), 1e-3);
  check(art::SvrSurrogate::Trained::load(version_1 / "svr.surrogate").emulator(), 0.05);
  check(art::GpEmulator::load(version_1 / "gp.emulator"), 1e-3);
  check(art::SvrEmulator::load(version_1 / "svr.emulator"), 0.05);
}

TEST_CASE("every truncation of each format is rejected, and so is a sample of changed bytes") {
  const TemporaryDirectory directory{"changed"};
  for (const char* name : {"glue", "dream_zs"}) fs::copy(version_1 / name, directory / name);
  for (const char* name : {"gp.surrogate", "svr.surrogate", "gp.emulator", "svr.emulator"})
    fs::copy(version_1 / name, directory / name);
  fs::copy(version_1 / "../../io/posterior_v1.bin", directory / "posterior");
  const auto resume = [&](const char* name) {
    return [run = checkpoints().at(name).first, path = directory / name](const fs::path&) {
      run({.checkpoint = {path}});
    };
  };
  const std::map<std::string, std::function<void(const fs::path&)>> readers{
      {"gp.surrogate", art::GpSurrogate::Trained::load},
      {"svr.surrogate", art::SvrSurrogate::Trained::load},
      {"gp.emulator", art::GpEmulator::load},
      {"svr.emulator", art::SvrEmulator::load},
      {"posterior", art::load_posterior},
      {"glue/manifest", resume("glue")},
      {"glue/stage-1", resume("glue")},
      {"dream_zs/level-0", resume("dream_zs")}};
  for (const auto& reader : readers) {
    const fs::path path = directory / reader.first;
    const std::string bytes = art::detail::read_bytes(path);
    const auto check_rejected = [&] { check_error([&] { reader.second(path); }, reader.first); };
    for (std::size_t offset = 0; offset < bytes.size(); offset += 1 + bytes.size() / 100) {
      std::string changed = bytes;
      changed[offset] = static_cast<char>(changed[offset] ^ (1 << (offset % 8)));
      std::ofstream{path, std::ios::binary} << changed;
      check_rejected();
    }
    std::ofstream{path, std::ios::binary} << bytes;
    for (std::size_t size = bytes.size(); size-- > 0;) {
      fs::resize_file(path, size);
      check_rejected();
    }
    std::ofstream{path, std::ios::binary} << bytes;
  }
}

}  // namespace formats_test
