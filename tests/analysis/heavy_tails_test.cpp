#include <cmath>
#include <sstream>

#include <artesian/calibration/sample.hpp>
#include <artesian/sampler/dream_zs.hpp>

#include "posterior_checks.hpp"

namespace heavy_tails_test {

TEST_CASE("the Pareto shape of either tail is estimated, and marks an infinite fourth moment") {
  art::Random random{1, "heavy tails test"};
  for (const double shape : {-0.5, 0.05, 0.5, 1.0}) {
    for (const double sign : {-1, 1}) {
      art::Matrix draws(10'000, 4);
      for (double& x : draws.reshaped())
        x = sign * (std::pow(random.uniform(), -shape) - 1) / shape;
      const art::Diagnostics diagnostics = art::diagnose(draws);
      CHECK(std::abs(diagnostics.pareto_k - shape) < 0.2);
      CHECK(diagnostics.is_mcse_reliable == (shape < 0.25));
    }
  }
}

TEST_CASE("the summary names the parameters whose mean is unreliable, and stays trustworthy") {
  const art::Parameters parameters{{"light", art::Normal{0, 1}},
                                   {"heavy", art::LogNormal{0, 2}},
                                   {"vague", art::LogNormal{4, 3}},
                                   {"precise", art::LogNormal{4, 3}}};
  const auto log_likelihood = [](Theta x) {  // Light tails for the last two.
    return -std::pow(x[2] - 1, 2) - std::pow((x[3] - 1) / 0.1, 2);
  };
  const art::Summary summary = art::sample(parameters, log_likelihood, art::DreamZs{}).summary();
  CHECK(summary.trustworthy());
  CHECK((summary["light"].is_mcse_reliable && summary["precise"].is_mcse_reliable));
  CHECK((!summary["heavy"].is_mcse_reliable && !summary["vague"].is_mcse_reliable));
  std::ostringstream text;
  text << summary;
  CHECK(text.str().find("unreliable for 'heavy', 'vague', where") != std::string::npos);
}

}  // namespace heavy_tails_test
