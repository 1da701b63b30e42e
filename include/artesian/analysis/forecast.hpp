#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/analysis/scores.hpp>
#include <artesian/analysis/tensor.hpp>
#include <artesian/analysis/variance.hpp>
#include <artesian/core/observations.hpp>
#include <artesian/core/run_statistics.hpp>

namespace artesian {

/// Selects the rows and the interval for `Forecast::scores` and `Forecast::pit`.
struct ScoreOptions {
  std::optional<std::string> group = {};  ///< By default all; give one if their units differ.
  double level = 0.95;                    ///< Of the interval whose coverage is scored.
  bool fitted = false;                    ///< Scores the fitted rows instead of the held-out ones.
};

namespace detail {
class ForecastMixture;
}  // namespace detail

/// The posterior predictive distribution of some rows of a table. Every list has one entry for each
/// of `rows()`.
class Forecast {
 public:
  /// The contents of a forecast. Public only so that the library can construct one.
  struct Data {
    std::shared_ptr<const Observations> table;  ///< The table that `rows` refers to.
    std::vector<Index> rows = {};               ///< Row indices into `table`.
    std::vector<bool> fitted = {};  ///< Whether the calibration fitted the entry's observation.
    std::vector<double> mean = {};  ///< With the structural error corrected.
    std::vector<double> model_mean = {};         ///< Of the model's outputs, uncorrected.
    std::vector<VarianceShares> variances = {};  ///< Not yet divided by their sum.
    Matrix samples = {};                         ///< A sorted column for each row.
    Matrix noise_free = {};                      ///< One value for each draw and row.
    Matrix replicates = {};                      ///< The same values, with noise.
    Matrix points = {};  ///< Of the model's parameters, a column for each draw.
    std::optional<Tensor<2>> realisations = {};  ///< Joint draws, if they were requested.
    RunStatistics model = {};                    ///< The model runs of this forecast.
  };

  /// For the library; users get a forecast from `BayesianCalibrator::predict`.
  explicit Forecast(Data data) : data_{std::move(data)} {}

  /// The table whose rows are forecast.
  const Observations& table() const { return *data_.table; }

  /// Row indices into `table()`.
  const std::vector<Index>& rows() const { return data_.rows; }

  /// The number of entries.
  Index size() const { return std::ssize(data_.rows); }

  /// The predictive means, with the structural error corrected.
  const std::vector<double>& mean() const { return data_.mean; }

  /// The posterior means of the model's outputs, uncorrected.
  const std::vector<double>& model_mean() const { return data_.model_mean; }

  /// Whether entry `i` is of a row that the calibration fitted.
  bool fitted(Index i) const { return detail::at(data_.fitted, i); }

  /// A new observation for each draw (a row) and entry (a column). Entries are drawn independently;
  /// see `realisations` for joint draws.
  const Matrix& replicates() const { return data_.replicates; }

  /// The quantiles of a new observation; or of the quantity itself, in a forecast made with
  /// `.noise = false`.
  ARTESIAN_DECL std::vector<double> quantile(double probability) const;

  /// The central prediction interval of a new observation, with probability `level`.
  ARTESIAN_DECL std::vector<Interval> interval(double level = 0.95) const;

  /// The probability that each entry exceeds `threshold`.
  ARTESIAN_DECL std::vector<double> exceedance(double threshold) const;
  /// The probability that each entry exceeds the corresponding element of `thresholds`.
  ARTESIAN_DECL std::vector<double> exceedance(std::span<const double> thresholds) const;

  /// The sources of each entry's variance, in closed form from each draw's GP mean and variance.
  ARTESIAN_DECL std::vector<VarianceShares> variance_decomposition() const;

  /// The variance decomposition by Algorithm A1 of Xu et al. (2017), which clusters the draws into
  /// bins of similar parameters. The variance within bins counts as structural. By default there
  /// are √draws bins.
  ARTESIAN_DECL std::vector<VarianceShares> binned_variance_decomposition(
      std::optional<Index> bins = {}) const;

  /// Joint draws of all the rows, noise included, indexed by draw and row. Use them for sums,
  /// extremes and other functions of several rows. Throws unless `ForecastOptions::joint` was set.
  ARTESIAN_DECL const Tensor<2>& realisations() const;

  /// Metrics of the forecast against the held-out values.
  ARTESIAN_DECL Scores scores(const ScoreOptions& options = {}) const;

  /// The probability integral transform: for each held-out value, the probability of a lower one.
  /// Ties, as at zero flow, are broken at random.
  ARTESIAN_DECL std::vector<double> pit(const ScoreOptions& options = {}) const;

  /// The model runs of this forecast. Draws whose run failed are excluded from it.
  const RunStatistics& model_runs() const { return data_.model; }

 private:
  friend detail::ForecastMixture;

  ARTESIAN_DECL std::vector<detail::ScoredRow> select_scored_rows(
      const ScoreOptions& options) const;

  std::span<const double> get_sorted_samples(Index i) const {
    return detail::as_span(data_.samples.col(i));
  }

  Data data_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/analysis/forecast.ipp>
#endif
