#include <cmath>
#include <numbers>
#include <stdexcept>

#include <artesian/artesian.hpp>

#include "posterior_checks.hpp"

namespace sensitivity_test {

using art::Index;
using doctest::Approx;

const art::Parameters angles =
    make_iid_parameters(3, art::Uniform{-std::numbers::pi, std::numbers::pi});
const art::Observations one_row{{.name = "y"}};
const AnyModel ishigami = [](Theta x, std::span<double> y) {
  y[0] = std::sin(x[0]) * (1 + 0.1 * std::pow(x[2], 4)) + 7 * std::pow(std::sin(x[1]), 2);
};

// The partial variances of Ishigami's function.
const double first_variance = std::pow(1 + 0.02 * std::pow(std::numbers::pi, 4), 2) / 2;
const double second_variance = 49.0 / 8;
const double joint_variance = 0.08 * std::pow(std::numbers::pi, 8) / 225;
const double variance = first_variance + second_variance + joint_variance;
const art::Vector first_order = art::Vector{{first_variance, second_variance, 0}} / variance;
const art::Vector total =
    art::Vector{{first_variance + joint_variance, second_variance, joint_variance}} / variance;

TEST_CASE("Sobol indices match Ishigami's within their errors, and those errors are not too wide") {
  constexpr int seed_count = 40;
  int covered_count = 0;
  int control_count = 0;
  for (std::uint64_t seed = 1; seed <= seed_count; ++seed) {
    const auto indices = art::compute_sobol_indices(ishigami, angles, one_row, {}, {.seed = seed});
    CHECK(indices.runs.runs == 5120);
    for (const auto& [measure, truth] :
         {std::pair{indices.first_order, first_order}, {indices.total, total}}) {
      const art::Vector ratios =
          (measure.by_output - truth).cwiseQuotient(measure.by_output_error).cwiseAbs();
      covered_count += static_cast<int>((ratios.array() < 2).count());
      control_count += static_cast<int>((ratios.array() < 0.5).count());
    }
  }
  MESSAGE(covered_count, " of ", 6 * seed_count, " within two errors");
  CHECK(covered_count > 0.88 * 6 * seed_count);
  CHECK(control_count < 0.5 * 6 * seed_count);
}

TEST_CASE("they are the same on a surrogate, on threads and after a resume") {
  const auto trained =
      art::train(art::GpSurrogate{}, angles, art::run_design(ishigami, angles, one_row, 400));
  const auto emulated = art::compute_sobol_indices(
      art::make_surrogate_model(trained, angles, one_row), angles, one_row, {.runs = 40'000});
  CHECK((emulated.total.by_output - total).cwiseAbs().maxCoeff() < 0.03);

  const TemporaryDirectory directory{"sensitivity"};
  const auto stopped = art::compute_sobol_indices(
      ishigami, angles, one_row, {},
      {1, [](const art::Progress&) { return false; }, {directory / "run"}});
  CHECK(stopped.runs.runs < 5120);
  const auto resumed = art::compute_sobol_indices(
      ishigami, angles, one_row, {}, {.checkpoint = {directory / "run"}}, art::Threads{2});
  CHECK(resumed.total.by_output ==
        art::compute_sobol_indices(ishigami, angles, one_row).total.by_output);
}

TEST_CASE("a resume rejects another grouping into the same number of factors") {
  const TemporaryDirectory directory{"grouping"};
  const auto compute_indices = [&](const std::vector<Index>& group) {
    art::Parameters grouped = angles;
    grouped.add_group({"pair", group});
    return art::compute_sobol_indices(ishigami, grouped, one_row, {},
                                      {.checkpoint = {directory / "run"}})
        .total.by_output;
  };
  const art::Matrix expected = compute_indices({0, 1});
  check_error([&] { compute_indices({0, 2}); }, "the parameters' grouping");
  CHECK(compute_indices({1, 0}) == expected);
}

TEST_CASE("a group weights its outputs by variance, and correlated parameters are one factor") {
  art::Parameters parameters{{"a", art::Normal{0, 1}}, {"fixed", art::Fixed{1e9}}};
  parameters.add(
      art::GaussianBlock{{"b", "c"}, art::Vector::Zero(2), art::Matrix{{1, 0.5}, {0.5, 1}}});
  const art::Observations table{{.group = "head"}, {.group = "head"}, {.group = "flow"}};
  const AnyModel model = [](Theta x, std::span<double> y) {
    y[0] = x[1] + x[0];
    y[1] = x[2] + x[3];
    y[2] = 5;
  };
  const auto indices = art::compute_sobol_indices(model, parameters, table, {.runs = 40'000});
  CHECK(indices.factors == std::vector<std::string>{"a", "b and c"});
  CHECK(std::abs(indices.first_order.by_output(0, 0) - 1) < 0.02);
  CHECK(indices.total.by_output(1, 0) == 0);
  CHECK(std::abs(indices.total.by_group(1, 0) - 0.75) < 0.02);
  CHECK(std::isnan(indices.total.by_group(0, 1)));
  CHECK(art::detail::concat(indices).find("Group 'head'") != std::string::npos);
}

TEST_CASE("Morris screening gives a linear model's slopes, and shows an interaction") {
  const AnyModel model = [](Theta x, std::span<double> y) { y[0] = -3 * x[0] + x[1] * x[2]; };
  const auto effects = art::compute_morris_effects(
      model, make_iid_parameters(4, art::Uniform{-1, 1}), one_row, {.runs = 5000});
  CHECK(effects.mean.by_output(0, 0) == Approx(-6));
  CHECK(effects.mean_absolute.by_output(0, 0) == Approx(6));
  CHECK(effects.sd.by_output(0, 0) < 1e-6);
  // The effect of x1 is 2 x2.
  CHECK(effects.mean_absolute.by_output(1, 0) == Approx(1).epsilon(0.02));
  CHECK(effects.sd.by_output(1, 0) == Approx(2 / std::numbers::sqrt3).epsilon(0.02));
  CHECK(effects.mean_absolute.by_output(3, 0) == 0);
}

TEST_CASE("failed runs give a warning, and dependent priors and small budgets an error") {
  const AnyModel failing = [](Theta x, std::span<double> y) {
    if (x[0] > 3) throw std::runtime_error{"diverged"};
    ishigami(x, y);
  };
  CHECK(art::compute_sobol_indices(failing, angles, one_row)
            .notes.at(0)
            .starts_with(art::warning_prefix));
  check_error([] { art::compute_sobol_indices(ishigami, angles, one_row, {.runs = 10}); }, "runs",
              "at least 20");
  art::Parameters ordered = angles;
  ordered.require_ascending({"x0", "x1"});
  check_error([&] { art::compute_morris_effects(ishigami, ordered, one_row); },
              "independent priors");
}

}  // namespace sensitivity_test
