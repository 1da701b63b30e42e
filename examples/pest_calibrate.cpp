// Calibrates an existing PEST case, such as a MODFLOW 6 model, without changing its files.

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <iostream>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <artesian/artesian.hpp>
#include <artesian/io/pest_files.hpp>
#include <artesian/model/pest/case.hpp>

#include "common/results.hpp"
#include "common/table_flags.hpp"
#include "pest/budget.hpp"
#include "pest/geostatistics.hpp"
#include "pest/printing.hpp"

namespace art = artesian;

namespace {

using art::Index;
using example::CommandLine;
using Values = std::vector<double>;

// A single run may fail, so `run_once` gets this many points to try.
constexpr std::size_t max_candidate_count = 8;

int get_worker_count(const CommandLine& arguments) {
  return arguments.get_integer("--workers", arguments.thread_count(), 1, 4096);
}

art::PestCase read_case(const CommandLine& arguments) {
  art::PestControl control = art::read_pest_control(arguments.operand());
  if (const auto command = arguments.get_text("--command")) control.commands = {*command};
  if (arguments.has("--check")) {
    control.check();
    const art::PestFiles files{control};
    std::cout << "Name mismatches: " << files.mismatches().size() << '\n';
    for (const std::string& mismatch : files.mismatches()) std::cout << "  " << mismatch << '\n';
  }
  art::PestOptions options{.by_group = arguments.has("--by-group")};
  const auto read_table = [&](const std::string& file) {
    return art::read_table(file, example::parse_table_flags(arguments));
  };
  art::PestCase pest = example::translate_option_errors("--", [&] {
    if (const auto file = arguments.get_text("--basis"))
      options.basis = art::pest_basis(control, read_table(*file));
    if (const auto file = arguments.get_text("--coordinates"))
      options.coordinates = read_table(*file);
    if (const auto file = arguments.get_text("--variograms"))
      options.variograms = example::pest::read_variograms(read_table(*file));
    return art::PestCase{std::move(control), std::move(options)};
  });
  example::pest::print_case(std::cout, pest);
  return pest;
}

art::ProgramOptions make_program_options(const CommandLine& arguments) {
  art::ProgramOptions options;
  if (arguments.has("--time-limit"))
    options.time_limit = arguments.get_integer("--time-limit", 0, 1);
  // With CONTINUE, MODFLOW 6 exits with status 0 even after a convergence failure.
  const std::string failure_text =
      arguments.get_text("--fail-on").value_or("Simulation convergence failure");
  options.converged = [failure_text](const auto&, std::string_view log) {
    return failure_text.empty() || log.find(failure_text) == std::string_view::npos;
  };
  if (const auto output_directory = arguments.create_output_directory())
    options.logs = *output_directory / "failed_runs";
  return options;
}

art::SurrogateOptions make_surrogate_options(const CommandLine& arguments) {
  art::SurrogateOptions options;
  if (arguments.has("--in-flight"))
    options.in_flight = arguments.get_integer<Index>("--in-flight", 1, 1);
  if (arguments.has("--overdue")) options.overdue = arguments.get_integer("--overdue", 2, 2);
  options.check();
  return options;
}

struct Run {
  Values theta;
  Values outputs;
  art::Phi phi;
  double seconds;
};

// Runs the model at the first of the candidates at which it succeeds.
Run run_once(const art::PestCase& pest, const art::ProgramOptions& options,
             const std::vector<Values>& candidates) {
  auto model = pest.model(options).make();
  std::vector<double> simulated(pest.observations().names().size());
  std::string first_failure;
  for (const Values& theta : candidates) {
    try {
      const auto start = std::chrono::steady_clock::now();
      model(theta, simulated);
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      return {theta, simulated, pest.phi(simulated), time.count()};
    } catch (const art::Error&) {
      throw;
    } catch (const std::runtime_error& failure) {
      if (first_failure.empty()) first_failure = failure.what();
    }
  }
  throw std::runtime_error{"the model failed: " + first_failure};
}

void check_case(const art::PestCase& pest, const CommandLine& arguments) {
  const Index dimension = pest.parameters().dimension();
  // Invalid flags fail before the run, which can take minutes.
  const int worker_count = get_worker_count(arguments);
  example::pest::select_method(arguments, dimension);
  if (arguments.has("--runs")) example::pest::get_runs(arguments, dimension);
  const Run run = run_once(pest, make_program_options(arguments), {pest.initial()});
  example::pest::print_phi(std::cout, run.phi, "the initial values");
  example::pest::print_costs(std::cout, arguments, dimension, worker_count, run.seconds);
  std::cout << '\n';
  example::print_key("run_seconds", run.seconds);
  example::print_key("phi", run.phi.total);
}

// The initial values, and then a few draws from the prior.
std::vector<Values> make_initial_points(const art::PestCase& pest) {
  std::vector<Values> points{pest.initial()};
  for (art::Random random{1, "first run"}; points.size() < max_candidate_count;) {
    const art::Vector values = pest.parameters().values(pest.parameters().draw(random));
    points.emplace_back(values.begin(), values.end());
  }
  return points;
}

// The best-fitting draws, without their hyperparameters.
std::vector<Values> select_best_points(const art::Posterior& posterior, Index size) {
  std::map<double, Values, std::greater<>> ranked;
  for (const art::Draw& draw : posterior.draws_with_outputs()) {
    if (ranked.contains(draw.log_likelihood)) continue;
    const art::Vector values = posterior.parameters().values(draw.point);
    ranked.emplace(draw.log_likelihood, Values(values.data(), values.data() + size));
  }
  std::vector<Values> points;
  for (const auto& [log_likelihood, theta] : ranked) {
    if (points.size() < max_candidate_count) points.push_back(theta);
  }
  return points;
}

void write_pest_files(const art::PestCase& pest, const art::Posterior& posterior, const Run& best,
                      const std::filesystem::path& directory) {
  art::write_pest_ensembles(pest, posterior, directory / "parameters.csv",
                            directory / "observations.csv");
  art::write_pest_parameters(pest, best.theta, directory / "best.par");
  art::write_pest_residuals(pest, best.outputs, directory / "best.rei");
}

void calibrate(const art::PestCase& pest, const CommandLine& arguments) {
  // The flags are parsed before the first run, which can take minutes.
  const Index runs = example::pest::get_runs(arguments, pest.parameters().dimension());
  const int worker_count = get_worker_count(arguments);
  art::SurrogateOptions surrogate_options = make_surrogate_options(arguments);
  surrogate_options.runs = runs;
  art::LevelOptions level;
  if (arguments.has("--cost-ms")) level.cost = arguments.get_integer("--cost-ms", 1, 1) / 1000.0;
  art::ProgramOptions options = make_program_options(arguments);
  const Run first = run_once(pest, options, make_initial_points(pest));
  if (!arguments.has("--time-limit")) options.time_limit = std::max(10.0, 30 * first.seconds);

  // So that a case whose files have changed is not resumed.
  std::ostringstream version;
  const bool is_stochastic = arguments.has("--stochastic");
  if (!is_stochastic) version << "a case whose first run has phi " << first.phi.total;
  const std::set<Index> forecast_rows = example::pest::select_forecast_rows(pest);
  const example::StudyOptions study{version.str(), example::pest::collect_notes(pest),
                                    std::ranges::any_of(forecast_rows, [&](Index row) {
                                      return pest.observations().fitted(row);
                                    })};
  const example::pest::GpWhereLocated error_model{
      example::pest::split_names(arguments.get_text("--gp").value_or(""))};
  const auto run_with = [&](auto policy) {
    const art::GaussianLikelihood noise{arguments.has("--infer-noise") ? art::NoiseLevel::inferred
                                                                       : art::NoiseLevel::known};
    return example::calibrate_and_forecast(
        "pest",
        art::BayesianCalibrator{
            art::Levels{art::Level{art::Stochastic{pest.model(options), is_stochastic}, level}},
            error_model, noise, policy},
        pest.parameters(), pest.observations(),
        arguments.with_flag("--threads", std::to_string(worker_count)), study);
  };
  using example::pest::Method;
  const Method method = example::pest::select_method(arguments, pest.parameters().dimension());
  const example::Result result = [&] {
    if (method == Method::direct)
      return run_with(art::DreamZs{{.stop = {.max_evaluations = runs}}});
    if (method == Method::surrogate) return run_with(art::GpSurrogate{surrogate_options});
    return run_with(art::EnsembleSmoother{{.runs = runs - example::pest::reserved_run_count}});
  }();

  example::write_outputs(arguments, {result.deferred},
                         {.title = "PEST case " + arguments.operand()});
  example::pest::print_forecasts(std::cout, result.forecast, forecast_rows);
  const Run best =
      run_once(pest, options, select_best_points(result.posterior, pest.parameters().size()));
  example::pest::print_phi(std::cout, best.phi, "the best draw, from the model itself");
  if (const auto directory = arguments.create_output_directory())
    write_pest_files(pest, result.posterior, best, *directory);
  // The smoother has its own check of the fit.
  if (!arguments.has("--infer-noise") && !arguments.has("--gp") && method != Method::smoother)
    example::pest::print_misfit_warning(std::cout, pest, best.outputs);
  example::print_sampling_keys({&result.summary});
  example::print_key("failed_runs", result.posterior.model_runs().failures);
  example::print_key("phi", best.phi.total);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_program(
      {.program = "pest_calibrate",
       .purpose = "Calibrates a PEST case, and forecasts its observations of weight zero.\n"
                  "Table flags apply to the files of --basis, --coordinates and --variograms.",
       .operand = "CASE.pst",
       .flags = example::add_table_flags(
           {{"--check", "", "run the model once; report phi, names and the likely cost"},
            {"--by-group", "", "sample one multiplier for each parameter group"},
            {"--basis", "FILE", "sample the weights of the directions in this table"},
            {"--sampler", "NAME", "smoother (default above 200 parameters), surrogate or direct"},
            {"--coordinates", "FILE",
             "a table of parameters' and observations' x, y, time and so on"},
            {"--variograms", "FILE", "a table of group, model, length, anisotropy and bearing"},
            {"--gp", "COLUMNS", "infer structural error as a GP of these coordinates, such as x,y"},
            {"--workers", "N", "model runs at a time (default: as --threads)"},
            {"--direct", "", "sample the model itself, without a surrogate"},
            {"--cost-ms", "N", "for --direct: declare the milliseconds of a run, to save runs"},
            {"--runs", "N", "the maximum number of model runs"},
            {"--in-flight", "N", "plan the surrogate's runs so that this many workers stay busy"},
            {"--overdue", "N", "abandon a run that lasts N times the median"},
            {"--infer-noise", "", "add an inferred noise level to each group's weights"},
            {"--stochastic", "", "the model is random on purpose; do not test its repeatability"},
            {"--command", "TEXT", "run this instead of the case's command line"},
            {"--time-limit", "N", "seconds for a run (default: 30 first runs, at least 10)"},
            {"--fail-on", "TEXT", "a run that prints this has failed (default: MODFLOW's)"}})},
      argc, argv, [](const CommandLine& arguments) {
        const art::PestCase pest = read_case(arguments);
        arguments.has("--check") ? check_case(pest, arguments) : calibrate(pest, arguments);
      });
}
