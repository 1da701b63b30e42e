#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/analysis/posterior.hpp>
#include <artesian/io/saved_inputs.hpp>
#include <artesian/support/serialization/binary.hpp>

namespace artesian::detail {

/// The stored layout of a posterior. Each `write_` has its `read_` below it.
struct SavedPosterior {
  static constexpr BinaryFormat format{.name = "posterior", .version = 6, .oldest_version = 1};

  static void write(BinaryWriter& out, const Posterior& posterior) {
    const Summary& summary = posterior.summary_;
    write_parameters(out, posterior.parameters());
    write_all(out, summary.weighted, static_cast<std::uint8_t>(summary.ending),
              posterior.acceptance(), summary.notes);
    write_runs(out, summary.runs);
    write_all(out, std::int64_t{summary.chains}, std::int64_t{summary.draws});
    write_array(out, posterior.draws_);
    write_array(out, posterior.log_likelihood_);
    write_array(out, posterior.weights_);
    out.write(posterior.has_calibration_data());
    if (posterior.has_calibration_data()) write_calibration_data(out, posterior.calibration_data());
    write_draws(out, posterior.draws_with_outputs());
    write_draws(out, posterior.forecast_draws());
  }

  static Posterior read(BinaryReader& in) {
    Parameters parameters = read_parameters(in);
    Draws draws;
    std::uint8_t ending = 0;
    read_all(in, draws.weighted, ending, draws.acceptance, draws.notes);
    draws.ending = static_cast<Ending>(ending);
    in.require(draws.ending <= Ending::stopped, "its ending is unknown");
    Posterior posterior{std::move(parameters), std::move(draws), read_runs(in)};

    const std::size_t chain_count = to_size(posterior.summary_.chains = in.read<std::int64_t>());
    const std::size_t length = to_size(posterior.summary_.draws = in.read<std::int64_t>());
    read_array(in, posterior.draws_, {chain_count, length, posterior.names().size()});
    read_array(in, posterior.log_likelihood_, {chain_count, length});
    read_array(in, posterior.weights_, {chain_count, length});
    const auto& values = posterior.draws_.storage();
    in.require(std::ranges::none_of(values, [](double x) { return std::isnan(x); }),
               "a draw is not a number");
    in.require(posterior.weights_.size() == 0 || are_valid_weights(posterior.weights_.storage()),
               "the weights are not valid");

    std::optional<Index> output_count;
    Index forecast_row_count = 0;
    if (in.read<bool>()) {
      posterior.calibration_data_ =
          std::make_shared<CalibrationData>(read_calibration_data(in, posterior.parameters()));
      const Observations& table = posterior.calibration_data().observations;
      output_count = table.size();
      forecast_row_count = table.size() - std::ssize(table.fitted_rows());
    }
    const Index dimension = posterior.parameters().dimension();
    *posterior.draws_with_outputs_ = read_draws(in, dimension, output_count);
    if (in.version() >= 6)
      *posterior.forecast_draws_ = read_draws(in, dimension, forecast_row_count);
    return posterior;
  }

 private:
  static void write_draws(BinaryWriter& out, const std::vector<Draw>& draws) {
    out.write(std::int64_t{std::ssize(draws)});
    for (const Draw& draw : draws)
      write_all(out, draw.point, draw.log_likelihood, draw.weight, draw.outputs);
  }

  static std::vector<Draw> read_draws(BinaryReader& in, Index dimension,
                                      std::optional<Index> output_count) {
    std::vector<Draw> draws;
    for (auto remaining = in.read<std::int64_t>(); remaining > 0; --remaining) {
      Draw& draw = draws.emplace_back();
      read_all(in, draw.point, draw.log_likelihood, draw.weight, draw.outputs);
      in.require(
          draw.point.size() == dimension && (!output_count || draw.outputs.size() == *output_count),
          "a simulation has the wrong size");
    }
    in.require(draws.empty() || are_valid_weights(get_weights(draws)), "the weights are not valid");
    return draws;
  }

  static bool are_valid_weights(std::span<const double> weights) {
    double total = 0;
    for (const double weight : weights) total += weight >= 0 ? weight : not_a_number;
    return std::isnormal(total);
  }

  template <class Array>
  static void write_array(BinaryWriter& out, const Array& array) {
    out.write(std::vector<double>(array.data(), array.data() + array.size()));
  }

  template <class Array>
  static void read_array(BinaryReader& in, Array& array, const typename Array::shape_type& shape) {
    const auto values = in.read<std::vector<double>>();
    double size = 1;  // A product of sizes that cannot overflow.
    for (const std::size_t extent : shape)
      size *= extent < (1U << 31U) ? static_cast<double>(extent) : not_a_number;
    in.require(size == static_cast<double>(values.size()), "the draws have the wrong shape");
    array.resize(shape);
    std::ranges::copy(values, array.data());
  }

  static void write_runs(BinaryWriter& out, const RunCounts& runs) {
    std::vector<RunStatistics> levels = runs.levels;
    levels.push_back(runs.surrogate);
    out.write(std::int64_t{std::ssize(levels)});
    for (const RunStatistics& statistics : levels)
      write_all(out, std::int64_t{statistics.runs}, std::int64_t{statistics.failures},
                statistics.first_failure);
  }

  static RunCounts read_runs(BinaryReader& in) {
    std::vector<RunStatistics> levels;
    for (auto remaining = in.read<std::int64_t>(); remaining > 0; --remaining)
      levels.push_back({in.read<std::int64_t>(), in.read<std::int64_t>(), in.read<std::string>()});
    in.require(levels.size() >= 2, "it counts no model runs");
    for (const RunStatistics& statistics : levels)
      in.require(statistics.failures >= 0 && statistics.failures <= statistics.runs &&
                     statistics.runs < Index{1} << 50,
                 "its counts of runs are impossible");
    return {{levels.begin(), levels.end() - 1}, levels.back()};
  }

  static void write_calibration_data(BinaryWriter& out, const CalibrationData& calibration_data) {
    out.write(std::int64_t{calibration_data.model_parameters.size()});
    write_observations(out, calibration_data.observations);
    write_all(out, calibration_data.error.factor, calibration_data.error.variance,
              calibration_data.surrogate.has_value());
    if (calibration_data.surrogate) write_surrogate(out, *calibration_data.surrogate);
    out.write(std::int64_t{std::ssize(calibration_data.recalibrations)});
    for (const auto& [group, coverage, factor] : calibration_data.recalibrations)
      write_all(out, group, coverage, factor);
  }

  static CalibrationData read_calibration_data(BinaryReader& in, const Parameters& parameters) {
    CalibrationData calibration_data;
    const auto count = in.read<std::int64_t>();
    in.require(count >= 0 && count <= parameters.size(), "the model has too many parameters");
    for (Index p = 0; p < count; ++p)
      calibration_data.model_parameters.add(at(parameters.names(), p), parameters.prior(p));
    calibration_data.observations = read_stored_observations(in);
    const Index row_count = calibration_data.observations.size();
    const Matrix& factor = calibration_data.error.factor = in.read<Matrix>();
    const Vector& variance = calibration_data.error.variance = in.read<Vector>();
    in.require(factor.cols() == 0 ? variance.size() == 0 || variance.size() == row_count
                                  : factor.rows() == row_count && variance.size() == row_count,
               "the surrogate's error has the wrong size");
    if (in.read<bool>()) calibration_data.surrogate = read_surrogate(in, row_count);
    for (auto remaining = in.version() >= 5 ? in.read<std::int64_t>() : 0; remaining > 0;
         --remaining) {
      auto& [group, coverage, width_factor] = calibration_data.recalibrations.emplace_back();
      read_all(in, group, coverage, width_factor);
      in.require(find_name(calibration_data.observations.groups(), group) && coverage >= 0 &&
                     coverage <= 1 && width_factor > 0 && width_factor < infinity,
                 "a recalibration is not valid");
    }
    return calibration_data;
  }

  static void write_surrogate(BinaryWriter& out, const SurrogateReport& report) {
    const auto& [rmse, r_squared, sd] = report.accuracy;
    write_all(out, rmse, r_squared, sd, report.boundary_fraction, report.check_sd, report.passed,
              report.by_surrogate, report.by_model, report.mean_error_bound, report.sd_error_bound,
              std::int64_t{report.overdue_count}, report.next_points, report.model_outputs,
              report.surrogate_outputs);
  }

  static SurrogateReport read_surrogate(BinaryReader& in, Index row_count) {
    SurrogateReport report;
    auto& [rmse, r_squared, sd] = report.accuracy;
    read_all(in, rmse, r_squared, sd, report.boundary_fraction, report.check_sd, report.passed,
             report.by_surrogate, report.by_model);
    if (in.version() >= 3) {
      read_all(in, report.mean_error_bound, report.sd_error_bound);
      report.overdue_count = in.read<std::int64_t>();
      read_all(in, report.next_points, report.model_outputs, report.surrogate_outputs);
    }
    const Index run_count = report.model_outputs.rows();
    for (const Matrix* outputs : {&report.model_outputs, &report.surrogate_outputs}) {
      in.require(outputs->rows() == run_count && (run_count == 0 || outputs->cols() == row_count),
                 "the surrogate's compared outputs have the wrong size");
    }
    in.require(rmse.size() == row_count && r_squared.size() == row_count &&
                   sd.size() == row_count && report.by_surrogate.size() == report.by_model.size(),
               "the surrogate's report has the wrong size");
    return report;
  }
};

}  // namespace artesian::detail
