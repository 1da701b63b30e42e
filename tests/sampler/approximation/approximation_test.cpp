#include <cmath>

#include "sampler/ridges.hpp"

namespace approximation_test {

TEST_CASE("a network guides the chains along winding ridges, to the right posterior") {
  const Ridges ridges{4};
  const auto posterior = ridges.calibrate(art::DreamZs{});
  REQUIRE(posterior.converged());
  CHECK(posterior.details<art::ChainReport>().learnt);
  ridges.check(posterior);
  const auto wave = [](double x) { return std::cos(4 * x); };
  for (std::size_t i = 0; i < 8; i += 2)
    check_mean(
        posterior, [&](Theta x) { return wave(x[i]); }, Ridges::mean(wave), 0.05);
  const art::Stopping twice{.max_evaluations = 2 * posterior.model_runs().runs};
  CHECK_FALSE(ridges.calibrate(art::DreamZs::plain({.stop = twice})).converged());
}

TEST_CASE("the misfit detects a likelihood whose variance is 50 % too large") {
  Ridges ridges{1};
  ridges.table = {{.value = 0, .sd = Ridges::sd * std::sqrt(1.5)}};
  const auto posterior = ridges.calibrate(art::DreamZs{{.stop = {.ess = 1000}}});
  const art::Estimate misfit =
      estimate_mean(posterior, [](Theta x) { return Ridges::compute_misfit(x[0], x[1]); });
  CHECK_FALSE(is_consistent(misfit, Ridges::compute_expected_misfit()));
}

TEST_CASE("a run that learns a network resumes to the same bits") {
  const Ridges ridges{4};
  const art::DreamZs sampler{{.stop = {.max_evaluations = 20'000}}};
  const auto uninterrupted = ridges.calibrate(sampler);
  REQUIRE(uninterrupted.details<art::ChainReport>().learnt);
  const TemporaryDirectory directory{"network"};
  const auto run_seven_rounds = [&] {
    const art::Observer stop = [remaining = 7](const art::Progress&) mutable {
      return --remaining > 0;
    };
    return ridges.calibrate(sampler, {1, stop, {directory / "run"}});
  };
  art::Posterior resumed = run_seven_rounds();
  while (resumed.ending() == art::Ending::stopped) resumed = run_seven_rounds();
  CHECK(resumed.draws() == uninterrupted.draws());
}

}  // namespace approximation_test
