#include <cmath>
#include <vector>

#include <artesian/calibration/sample.hpp>
#include <artesian/execution/threads.hpp>
#include <artesian/sampler/dream_zs.hpp>

#include "common/correlated_gaussian.hpp"
#include "posterior_checks.hpp"

namespace dream_zs_test {

using art::Index;

double square(double x) { return x * x; }

double standard_normal(Theta x) { return -art::detail::as_vector(x).squaredNorm() / 2; }

art::DreamZs make_plain_sampler(art::DreamJumps jumps = {}, double ess = 4000) {
  return art::DreamZs::plain({.stop = {.ess = ess}, .jumps = jumps});
}

/// DREAM's own jumps alone, and the default mixture.
std::vector<art::DreamZs> make_plain_and_default_samplers(double ess = 4000) {
  return {make_plain_sampler({}, ess), art::DreamZs{{.stop = {.ess = ess}}}};
}

TEST_CASE("a 41-dimensional correlated Gaussian") {
  const example::CorrelatedGaussian gaussian{41};
  for (const art::DreamZs& sampler : make_plain_and_default_samplers(400)) {
    const auto posterior = art::sample(gaussian.make_priors(), gaussian, sampler);
    REQUIRE(posterior.converged());
    CHECK(posterior.summary().max_rhat() < 1.01);
    for (std::size_t j = 0; j < 41; ++j) check_moments(posterior, j, 0, std::sqrt(j + 1));
    check_mean(
        posterior, [](Theta x) { return x[0] * x[40] / std::sqrt(41); }, 0.5, 0.05);
  }
}

TEST_CASE("a banana") {
  const auto banana = [](Theta x) {
    return -(square(x[0] / 10) + square(x[1] + 0.1 * square(x[0]) - 10)) / 2;
  };
  const auto ridge = [](Theta x) { return square(x[1] + 0.1 * square(x[0]) - 10); };
  const auto box = make_iid_parameters(2, art::Uniform{-400, 400});
  for (const Index tries : {1, 5}) {
    const auto posterior = art::sample(box, banana, make_plain_sampler({.tries = tries}));
    check_moments(posterior, 0, 0, 10);
    check_mean(
        posterior, [](Theta x) { return x[1]; }, 0, 0.4);
    check_mean(posterior, ridge, 1, 0.04);
  }
  const auto by_default = art::sample(box, banana, make_plain_and_default_samplers().back());
  check_moments(by_default, 0, 0, 10);
  check_mean(by_default, ridge, 1, 0.04);
}

TEST_CASE("two modes keep their weights of 1/3 and 2/3") {
  const auto mixture = [](Theta x) {
    const auto point = art::detail::as_vector(x).array();
    const double low = -(point + 5).square().sum() / 2;
    const double high = -(point - 5).square().sum() / 2 + std::log(2);
    return std::max(low, high) + std::log1p(std::exp(-std::abs(low - high)));
  };
  for (const Index dimension : {2, 10}) {
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
      const auto posterior = art::sample(make_iid_parameters(dimension, art::Uniform{-10, 10}),
                                         mixture, art::DreamZs{}, {.seed = seed});
      check_mean(
          posterior, [](Theta x) { return x[0] > 0 ? 1.0 : 0.0; }, 2.0 / 3, 0.025);
    }
  }
}

TEST_CASE("a posterior with its mode on a bound") {
  const auto slope = [](Theta x) { return -20 * x[0] + 20 * x[1]; };
  for (const auto bounds : {art::Bounds::reject, art::Bounds::fold}) {
    for (const Index tries : {1, 3}) {
      const auto posterior = art::sample(make_iid_parameters(2, art::Uniform{0, 1}), slope,
                                         make_plain_sampler({.tries = tries, .bounds = bounds}));
      check_moments(posterior, 0, 0.05, 0.05);
      check_moments(posterior, 1, 0.95, 0.05);
    }
  }
  check_moments(art::sample(make_iid_parameters(2, art::Uniform{0, 1}), slope,
                            make_plain_and_default_samplers().back()),
                0, 0.05, 0.05);
}

TEST_CASE("bounds keep detailed balance under correlated jumps") {
  const auto ridge = [](Theta x) { return -square((x[0] - x[1]) / 0.1) / 2; };
  double mass = 0;
  double moment = 0;
  for (int i = 0; i < 1000; ++i) {
    const double x = (i + 0.5) / 1000;
    const double density =
        std::erf(x / 0.1 / std::sqrt(2)) + std::erf((1 - x) / 0.1 / std::sqrt(2));
    mass += density;
    moment += density * square(x - 0.5);
  }
  for (const auto bounds : {art::Bounds::reject, art::Bounds::fold}) {
    const auto posterior = art::sample(make_iid_parameters(2, art::Uniform{0, 1}), ridge,
                                       make_plain_sampler({.bounds = bounds}, 10'000));
    check_mean(
        posterior, [](Theta x) { return square(x[0] - 0.5); }, moment / mass, 0.001);
  }
}

TEST_CASE("snooker jumps alone give variance 1") {
  for (const Index tries : {1, 4}) {
    const auto posterior =
        art::sample(make_iid_parameters(5, art::Uniform{-10, 10}), standard_normal,
                    make_plain_sampler({.tries = tries, .snooker = 1}));
    check_mean(
        posterior, [](Theta x) { return -2 * standard_normal(x) / 5; }, 1, 0.015);
  }
}

TEST_CASE("a flat likelihood returns the priors, and a fixed parameter is constant") {
  const art::Parameters priors{
      {"a", art::LogUniform{1, 10}}, {"b", art::Fixed{2.5}}, {"c", art::Exponential{3}}};
  for (const art::DreamZs& sampler : make_plain_and_default_samplers()) {
    const auto posterior = art::sample(
        priors, [](Theta) { return 0.0; }, sampler);
    const double mean = 9 / std::log(10);
    check_moments(posterior, 0, mean, std::sqrt(49.5 / std::log(10) - mean * mean));
    check_moments(posterior, 2, 3, 3);
    for (const double b : posterior.draws("b")) REQUIRE(b == 2.5);
  }
}

TEST_CASE("priors 10,000 times too wide, and sizes of 1e-12 beside 1e12") {
  art::Parameters priors = make_iid_parameters(8, art::Uniform{-1e4, 1e4});
  priors.add("tiny", art::Uniform{0, 1e-8});
  priors.add("huge", art::Uniform{0, 1e16});
  const auto posterior = art::sample(
      priors,
      [](Theta x) {
        return standard_normal(x.first(8)) - square(x[8] / 1e-12 - 50) / 2 -
               square(x[9] / 1e12 - 50) / 2;
      },
      art::DreamZs{});
  CHECK(posterior.model_runs().runs < 300'000);
  check_moments(posterior, 0, 0, 1);
  check_moments(posterior, 8, 50e-12, 1e-12);
  check_moments(posterior, 9, 50e12, 1e12);
}

TEST_CASE("one seed gives the same draws on 1, 2, 5 and 11 threads, and another seed does not") {
  const example::CorrelatedGaussian gaussian{5};
  const auto sampler = art::DreamZs{{.stop = {.rhat = 1.1, .ess = 100}, .jumps = {.tries = 2}}};
  const auto serial = art::sample(gaussian.make_priors(), gaussian, sampler);
  for (const Index threads : {1, 2, 5, 11}) {
    CHECK((
        art::sample(gaussian.make_priors(), gaussian, sampler, {}, art::Threads{threads}).draws() ==
        serial.draws()));
  }
  CHECK((art::sample(gaussian.make_priors(), gaussian, sampler, {.seed = 2}).draws() !=
         serial.draws()));
}

TEST_CASE("a constant added to the log-likelihood changes no draw") {
  const auto priors = make_iid_parameters(3, art::Uniform{-9, 9});
  const auto shifted = art::sample(
      priors, [](Theta x) { return standard_normal(x) + 1000; }, art::DreamZs{});
  CHECK((shifted.draws() == art::sample(priors, standard_normal, art::DreamZs{}).draws()));
}

TEST_CASE("the result says why sampling ended") {
  const auto priors = make_iid_parameters(10, art::Uniform{-9, 9});
  const auto short_run =
      art::sample(priors, standard_normal, art::DreamZs{{.stop = {.max_evaluations = 2000}}});
  CHECK(short_run.ending() == art::Ending::budget);
  CHECK(short_run.model_runs().runs <= 2008);
  CHECK(art::detail::concat(short_run.summary()).find("NOT CONVERGED") != std::string::npos);

  std::vector<art::Progress> reports;
  const auto stopped = art::sample(priors, standard_normal, make_plain_sampler(),
                                   {.observer = [&](const art::Progress& progress) {
                                     reports.push_back(progress);
                                     return reports.size() < 5;
                                   }});
  CHECK(stopped.ending() == art::Ending::stopped);
  REQUIRE(reports.size() == 5);
  CHECK(reports.back().evaluations == stopped.model_runs().runs);
  CHECK(reports.back().share_done > reports[1].share_done);
  CHECK(art::detail::concat(stopped.summary()).find("from warm-up") != std::string::npos);
}

TEST_CASE("bad options are rejected with their value and range") {
  check_error([] { art::DreamZs{{.chains = 2}}; }, "chains is 2", "from 4");
  check_error([] { make_plain_sampler({.snooker = 1.5}); }, "snooker is 1.5", "from 0 to 1");
  check_error([] { art::DreamZs{{.stop = {.rhat = 1}}}; }, "rhat is 1", "above 1");
  check_error(
      [] {
        art::sample({{"a", art::Fixed{1}}}, standard_normal, art::DreamZs{});
      },
      "nothing to infer");
}

}  // namespace dream_zs_test
