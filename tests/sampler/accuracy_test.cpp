// A seeded subset of benchmarks/accuracy.

#include <fstream>
#include <iterator>
#include <vector>

#include "accuracy/densities.hpp"
#include "accuracy/multilevel.hpp"
#include "accuracy/poisson.hpp"
#include "accuracy/posteriordb.hpp"
#include "accuracy/ridges.hpp"
#include "test_support.hpp"

namespace accuracy_test {

using accuracy::Outcome;
using accuracy::Problem;
using doctest::Approx;

constexpr std::uint64_t seed_count = 6;

Outcome check_right(const Problem& problem) {
  CAPTURE(problem.name);
  Outcome outcome = accuracy::run_seeds(problem, art::DreamZs{}, 1, seed_count);
  CHECK(outcome.wrong_count == 0);
  CHECK(outcome.flagged_count == 0);
  for (std::size_t i = 0; i < problem.expectations.size(); ++i) {
    const double ratio = outcome.expectations[i].get_moments().mean / problem.expectations[i].truth;
    CHECK(std::abs(ratio - 1) < 0.2);
  }
  return outcome;
}

TEST_CASE("curved tails are right, and so are their Monte Carlo errors") {
  for (const Problem& problem : {accuracy::make_twisted_gaussian(), accuracy::make_rosenbrock()})
    CHECK(check_right(problem).compute_rms_error() < 1.3);
}

TEST_CASE("the neck of a funnel is reached, and its heavy-tailed means are marked") {
  CHECK(check_right(accuracy::make_funnel()).unreliable_count == 9 * seed_count);
}

TEST_CASE("a narrow mode and a correlated second mode get their weights") {
  check_right(accuracy::make_narrow_mode());
  check_right(accuracy::make_twin_modes());
}

TEST_CASE("the criteria reject a sampler that misses a mode or a tail") {
  const art::DreamZs without_search{{.warm_start = false}};
  CHECK(accuracy::run_seeds(accuracy::make_narrow_mode(), without_search, 1, 3).wrong_count > 0);
  const Problem twisted = accuracy::make_twisted_gaussian();
  const auto short_walk = art::DreamZs::plain({.stop = {.rhat = 1.5, .ess = 0}});
  CHECK(accuracy::is_wrong(twisted, twisted.calibrate(accuracy::AnySampler::erase(short_walk), 1)));
}

TEST_CASE("MLDA's interval holds under a nonlinear level error") {
  const auto outcome = accuracy::run_multilevel_seeds(1, 30);
  CHECK(outcome.flagged_count == 0);
  CHECK(outcome.miss_count <= 5);  // More occur once in 300 times, at a rate of 5 %.
  CHECK(std::abs(outcome.sd_ratios.get_moments().mean - 1) < 0.015);
}

TEST_CASE("the posteriors of posteriordb match their references" *
          doctest::skip(!example::find_reference_data())) {
  const std::filesystem::path directory =
      example::find_reference_data().value_or("") / "posteriordb";
  CHECK(check_right(accuracy::make_lynx_hare(directory)).compute_rms_error() < 1.3);
  Problem one_compartment = accuracy::make_one_compartment(directory);
  one_compartment.expectations.clear();  // The reference's tail probability is itself uncertain.
  check_right(one_compartment);
}

TEST_CASE("the Poisson model reproduces the benchmark's test vectors" *
          doctest::skip(!example::find_reference_data())) {
  const auto read_numbers = [](const std::string& name) {
    std::ifstream file{example::find_reference_data().value_or("") / "poisson_benchmark" / name};
    return std::vector<double>{std::istream_iterator<double>{file}, {}};
  };
  for (const std::string number : {"3", "8"}) {
    const std::vector<double> expected = read_numbers("output." + number + ".z.txt");
    REQUIRE(expected.size() == 169);
    std::vector<double> outputs(expected.size());
    accuracy::PoissonModel{}(read_numbers("input." + number + ".txt"), outputs);
    for (std::size_t i = 0; i < outputs.size(); ++i)
      CHECK(outputs[i] == Approx(expected[i]).epsilon(1e-8));
  }
}

}  // namespace accuracy_test
