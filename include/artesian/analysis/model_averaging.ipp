#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <string>
#include <utility>

#include <artesian/analysis/model_averaging.hpp>
#include <artesian/numerics/linalg/vectors.hpp>
#include <artesian/numerics/statistics/quantiles.hpp>
#include <artesian/numerics/statistics/resampling.hpp>
#include <artesian/support/checks.hpp>

namespace artesian {
namespace detail {

class ForecastMixture {
 public:
  ForecastMixture(const std::vector<std::reference_wrapper<const Forecast>>& forecasts,
                  std::vector<double> weights)
      : weights_{std::move(weights)} {
    check_option(weights_.size() == forecasts.size(), "the number of weights", weights_.size(),
                 concat("that of the forecasts, ", forecasts.size()));
    double total = 0;
    for (std::size_t k = 0; k < forecasts.size(); ++k) {
      check_option(weights_[k] >= 0, concat("weight ", k + 1), weights_[k], "at least 0");
      total += weights_[k];
      parts_.push_back(&forecasts[k].get().data_);
      check_rows(k);
    }
    check_positive("the sum of the weights", total);
    for (double& weight : weights_) weight /= total;
  }

  Forecast mix() const {
    const Forecast::Data& first = *parts_.front();
    Forecast::Data data{first.table, first.rows, first.fitted};
    for (std::size_t i = 0; i < data.rows.size(); ++i) add_moments(i, data);
    data.samples =
        select_rows([](const Forecast::Data& part) -> const Matrix& { return part.samples; });
    for (Index i = 0; i < data.samples.cols(); ++i) sort_values(as_span(data.samples.col(i)));
    data.replicates =
        select_rows([](const Forecast::Data& part) -> const Matrix& { return part.replicates; });
    for (const Forecast::Data* part : parts_) data.model += part->model;
    if (std::ranges::all_of(
            parts_, [](const Forecast::Data* part) { return part->realisations.has_value(); })) {
      const Matrix mixed = select_rows([](const Forecast::Data& part) {
        const Tensor<2>& draws = part.realisations.value();
        return transposed(Eigen::Map<const Matrix>(draws.data(), std::ssize(part.rows),
                                                   static_cast<Index>(draws.shape()[0])));
      });
      data.realisations.emplace(Tensor<2>::shape_type{to_size(mixed.rows()), data.rows.size()});
      std::ranges::copy(as_span(transposed(mixed)), data.realisations->data());
    }
    return Forecast{std::move(data)};
  }

 private:
  void check_rows(std::size_t index) const {
    const Forecast::Data& first = *parts_.front();
    const Forecast::Data& part = *parts_[index];
    if (part.rows.size() != first.rows.size())
      fail("forecast ", index + 1, " has ", part.rows.size(), " rows, but the first has ",
           first.rows.size());
    for (std::size_t i = 0; i < part.rows.size(); ++i) {
      const std::string& name = part.table->name(part.rows[i]);
      const std::string& expected = first.table->name(first.rows[i]);
      if (name != expected)
        fail("forecast ", index + 1, " has the row '", name, "' where the first has '", expected,
             "'");
    }
  }

  // By the law of total variance.
  void add_moments(std::size_t i, Forecast::Data& data) const {
    double& mean = data.mean.emplace_back();
    double& model_mean = data.model_mean.emplace_back();
    VarianceShares& variances = data.variances.emplace_back();
    for (std::size_t k = 0; k < parts_.size(); ++k) {
      mean += weights_[k] * parts_[k]->mean[i];
      model_mean += weights_[k] * parts_[k]->model_mean[i];
    }
    for (std::size_t k = 0; k < parts_.size(); ++k) {
      using Shares = VarianceShares;
      for (const auto source : {&Shares::parameters, &Shares::structure, &Shares::surrogate,
                                &Shares::unresolvable, &Shares::measurement, &Shares::models})
        variances.*source += weights_[k] * parts_[k]->variances[i].*source;
      variances.models += weights_[k] * std::pow(parts_[k]->mean[i] - mean, 2);
    }
  }

  // Evenly spaced rows of each part's matrix, in proportion to its weight.
  template <std::invocable<const Forecast::Data&> GetMatrix>
  Matrix select_rows(const GetMatrix& get_matrix) const {
    Index total_count = 0;
    for (const Forecast::Data* part : parts_)
      total_count = std::max(total_count, get_matrix(*part).rows());
    const std::vector<std::size_t> sources = resample_indices(weights_, total_count);
    Matrix selected(total_count, std::ssize(parts_.front()->rows));
    for (std::size_t k = 0; k < parts_.size(); ++k) {
      const auto range = std::ranges::equal_range(sources, k);
      const Index first = range.begin() - sources.begin();
      const Index count = std::ssize(range);
      const Matrix& matrix = get_matrix(*parts_[k]);
      for (Index j = 0; j < selected.cols(); ++j) {
        for (Index i = 0; i < count; ++i)
          selected(first + i, j) = matrix((2 * i + 1) * matrix.rows() / (2 * count), j);
      }
    }
    return selected;
  }

  std::vector<double> weights_;
  std::vector<const Forecast::Data*> parts_;
};

}  // namespace detail

Forecast average_forecasts(const std::vector<std::reference_wrapper<const Forecast>>& forecasts,
                           const std::vector<double>& weights) {
  const detail::FloatingPointGuard guard;
  return detail::ForecastMixture{forecasts, weights}.mix();
}

}  // namespace artesian
