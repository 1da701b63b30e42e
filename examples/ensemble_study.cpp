// The study of Xu et al. (2017) on model runs that were made elsewhere: train a surrogate,
// calibrate classically and with a GP error model, and forecast the evaluation heads.

#include <algorithm>
#include <filesystem>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include <artesian/artesian.hpp>
#include <artesian/io/csv_writer.hpp>

#include "common/cpu_clock.hpp"
#include "common/results.hpp"
#include "common/table_flags.hpp"

namespace art = artesian;
using art::Index;

namespace {

struct Study {
  art::Parameters parameters;
  std::vector<double> truth;  ///< Empty unless parameters.csv has a column `truth`.
  art::Observations observations;
  art::Ensemble ensemble;
  double time_scale = 1;  ///< From the outputs that are trained to all calibration outputs.
};

std::filesystem::path find_array_file(const std::filesystem::path& directory,
                                      const std::string& stem) {
  const auto table = directory / (stem + ".csv");
  return std::filesystem::exists(table) ? table : directory / (stem + ".npy");
}

Study read_study(const std::filesystem::path& directory, const example::CommandLine& arguments) {
  const art::TableOptions options = example::parse_table_flags(arguments);
  const art::Table table = art::read_table(directory / "parameters.csv", options);
  const auto read_number = [&](Index row, const char* name) {
    const auto value = table.number(row, table.column(name));
    if (!value) table.throw_cell_error(row, table.column(name), "is empty, but must be a number");
    return *value;
  };
  art::Parameters parameters;
  std::vector<double> truth;
  for (Index row = 0; row < table.rows(); ++row) {
    const double lower = read_number(row, "lower");
    const double upper = read_number(row, "upper");
    parameters.add(std::string{table.text(row, table.column("name"))},
                   lower == upper ? art::Prior{art::Fixed{lower}}
                   : lower > 0    ? art::Prior{art::LogUniform{lower, upper}}
                                  : art::Prior{art::Uniform{lower, upper}});
    if (const auto column = table.find("truth"))
      truth.push_back(table.number(row, *column).value_or(art::not_a_number));
  }
  art::Observations observations = art::read_observations(directory / "observations.csv", options);
  art::Ensemble ensemble = art::read_ensemble(
      find_array_file(directory, "design"), find_array_file(directory, "outputs"), parameters,
      observations, {arguments.get_text("--id-column"), options, options});
  if (const art::RunStatistics& run_statistics = ensemble.run_statistics();
      run_statistics.failures > 0) {
    std::cerr << "Excluded " << run_statistics.failures << " failed runs; "
              << run_statistics.first_failure << '\n';
  }
  return {std::move(parameters), std::move(truth), std::move(observations), std::move(ensemble)};
}

std::vector<Index> select_every_nth_fitted_row(const art::Observations& observations, Index step) {
  return observations.rows([&, fitted_count = Index{0}](Index row) mutable {
    return observations.fitted(row) && fitted_count++ % step == 0;
  });
}

/// Keeps only the given outputs.
Study select_outputs(Study study, const std::vector<Index>& rows) {
  study.time_scale = static_cast<double>(study.observations.fitted_rows().size()) /
                     static_cast<double>(rows.size());
  study.ensemble = {study.ensemble.values(), study.ensemble.outputs()(Eigen::indexing::all, rows)};
  study.observations = study.observations.subset(rows);
  return study;
}

double measure_prediction_ms(const art::Emulator auto& emulator, const Study& study) {
  const Index count = std::min<Index>(study.ensemble.size(), 500);
  std::vector<art::Vector> points;
  for (Index run = 0; run < count; ++run) {
    const art::Vector values = study.ensemble.values().row(run);
    points.push_back(study.parameters.point({values.data(), values.data() + values.size()}));
  }
  std::vector<double> outputs(study.observations.names().size());
  const example::CpuClock clock;
  for (const art::Vector& point : points)
    emulator.predict({point.data(), point.data() + point.size()}, outputs);
  return 1000 * clock.seconds() / static_cast<double>(count);
}

/// The longer side of the area, which is the unit of both x and y, so that distances are isotropic.
double compute_extent(const art::Observations& observations) {
  double max_extent = 0;
  for (const char* axis : {"x", "y"}) {
    std::vector<double> coordinates;
    for (const Index row : observations.fitted_rows(observations.group("head"))) {
      coordinates.push_back(observations.covariate(axis)[static_cast<std::size_t>(row)]);
    }
    if (!coordinates.empty())
      max_extent =
          std::max(max_extent, std::ranges::max(coordinates) - std::ranges::min(coordinates));
  }
  return max_extent > 0 ? max_extent : 1;
}

void calibrate(const Study& study, const art::ReadySurrogate auto& surrogate,
               const example::CommandLine& arguments, const std::function<void()>& print_training,
               double train_seconds) {
  const double side = compute_extent(study.observations);
  const art::GaussianLikelihood noise{{"head", art::NoiseLevel::inferred}};
  const art::GpError structure{
      art::SquaredExponential{},
      {.group = "head", .inputs = {{"x", side}, {"y", side}, art::simulated}}};

  // Classical as in section 4.1 of the paper. A correlated surrogate error would absorb part of
  // the structural error, and so act as an error model.
  const auto classical = example::calibrate_and_forecast(
      "classical", art::BayesianCalibrator{study.ensemble, surrogate.diagonal(), noise},
      study.parameters, study.observations, arguments);
  const example::CpuClock clock;
  const auto corrected = example::calibrate_and_forecast(
      "error_explicit", art::BayesianCalibrator{study.ensemble, surrogate, noise, structure},
      study.parameters, study.observations, arguments);
  const double seconds = clock.seconds();

  example::write_outputs(arguments, {classical.deferred, corrected.deferred},
                         {.title = "Ensemble study of " + arguments.operand(),
                          .truth = example::map_by_name(study.parameters, study.truth)});
  if (!study.truth.empty()) example::print_against_truth(study.truth, {&classical, &corrected});
  example::print_variance_fractions(corrected.forecast);
  const art::Scores scores = corrected.forecast.scores({.group = "head"});
  print_training();
  example::print_sampling_keys({&classical.summary, &corrected.summary});
  example::print_key("rmse_classical", classical.forecast.scores({.group = "head"}).rmse);
  example::print_key("rmse", scores.rmse);
  example::print_key("coverage", scores.coverage);
  example::print_key("total_cpu_s", train_seconds + seconds);
}

void write_importances(const art::Matrix& importances, const Study& study,
                       const std::filesystem::path& path) {
  art::CsvWriter csv{path};
  csv.cells("output");
  for (Index axis = 0; axis < importances.cols(); ++axis) {
    csv.cells(
        study.parameters.names()[static_cast<std::size_t>(study.parameters.parameter_index(axis))]);
  }
  csv.end_row();
  for (Index row = 0; row < importances.rows(); ++row) {
    csv.cells(study.observations.name(row));
    for (const double fraction : importances.row(row)) csv.cells(fraction);
    csv.end_row();
  }
  csv.close();
}

template <class Trained>
void save_unless_different(const Trained& surrogate, const std::filesystem::path& path) {
  if (!exists(path)) return surrogate.save(path);
  const art::Vector saved_rmse = Trained::load(path).accuracy().rmse;
  const art::Vector& current_rmse = surrogate.accuracy().rmse;
  if (saved_rmse.size() == current_rmse.size() && saved_rmse.isApprox(current_rmse, 1e-4)) return;
  throw std::runtime_error{path.string() + " is from other runs or options; use another --out"};
}

/// `scored_rows` are the outputs whose error is reported.
void train_and_calibrate(const Study& study, const art::TrainableSurrogate auto& policy,
                         const std::vector<Index>& scored_rows, bool train_only,
                         const example::CommandLine& arguments) {
  const auto output_directory = arguments.create_output_directory();
  const art::Observations& table = study.observations;
  const Index head = table.group("head");
  std::cerr << "Training on " << study.ensemble.size() << " runs of " << table.size()
            << " outputs\n";
  const example::CpuClock clock;
  const auto surrogate = art::train(policy, study.parameters, study.ensemble,
                                    {.seed = arguments.seed(), .hold_out_last = true},
                                    art::Threads{arguments.thread_count()});
  const double train_seconds = clock.seconds() * study.time_scale;
  const double predict_ms = measure_prediction_ms(surrogate.emulator(), study) * study.time_scale;
  if (output_directory) save_unless_different(surrogate, *output_directory / "surrogate.bin");
  if constexpr (requires { surrogate.emulator().importance(); }) {
    if (output_directory)
      write_importances(surrogate.emulator().importance(), study,
                        *output_directory / "importances.csv");
  }

  const auto compute_accuracy = [&](Index group) {
    std::vector<Index> rows = scored_rows;
    std::erase_if(rows, [&](Index row) { return table.get_group_index(row) != group; });
    return surrogate.accuracy().pooled(rows);
  };
  for (Index group = 0; const std::string& name : table.groups()) {
    const auto [rmse, r_squared] = compute_accuracy(group++);
    std::cout << "Surrogate on held-out runs, group " << name << ": RMSE " << rmse << ", R² "
              << r_squared << '\n';
  }
  std::cout << '\n';
  const auto print_training = [&] {
    example::print_key("surrogate_head_rmse", compute_accuracy(head).rmse);
    example::print_key("train_cpu_s", train_seconds);
    example::print_key("predict_ms", predict_ms);
  };
  if (train_only) return print_training();
  calibrate(study, surrogate, arguments, print_training, train_seconds);
}

void run_study(const example::CommandLine& arguments) {
  const std::string kind = arguments.get_text("--surrogate").value_or("gp");
  if (kind != "gp" && kind != "svr")
    throw std::runtime_error{"--surrogate is '" + kind + "', but must be gp or svr"};
  const auto every = arguments.get_integer<Index>("--every", 1, 1, 1'000'000);
  const Study study = example::translate_option_errors(
      "--", [&] { return read_study(arguments.operand(), arguments); });
  const std::vector<Index> scored_rows = select_every_nth_fitted_row(study.observations, every);
  const bool train_only = arguments.has("--train-only");
  if (kind == "gp")
    return train_and_calibrate(study, art::GpSurrogate{}, scored_rows, train_only, arguments);
  if (every == 1)
    return train_and_calibrate(study, art::SvrSurrogate{}, scored_rows, train_only, arguments);
  if (!train_only)
    std::cerr << "With --every, the SVR covers too few outputs to calibrate; training only\n";
  const Study subset_study = select_outputs(study, scored_rows);
  train_and_calibrate(subset_study, art::SvrSurrogate{}, subset_study.observations.fitted_rows(),
                      true, arguments);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_program(
      {.program = "ensemble_study",
       .purpose =
           "Calibrates through a surrogate of finished runs. DIR holds parameters.csv (name, "
           "lower,\n"
           "upper), observations.csv (with a group 'head' and columns x and y), and design and "
           "outputs\n"
           "as .npy or .csv, a row for each run, in random order: the last fifth is held out.",
       .operand = "DIR",
       .flags = example::add_table_flags(
           {{"--surrogate", "gp|svr", "the emulator (default gp)"},
            {"--train-only", "", "stop after training"},
            {"--every", "N", "score every Nth calibration output; the SVR trains only those"},
            {"--id-column", "COL", "pairs the rows of design.csv and outputs.csv"}})},
      argc, argv, run_study);
}
