#include <cmath>
#include <vector>

#include <artesian/artesian.hpp>

#include "linear_problem.hpp"

namespace custom_sampler_test {

using art::Index;

/// A user's random walk, with the programming errors that users make.
struct Metropolis {
  double step = 2;
  bool yields = true;
  Index extra_coordinates = 0;

  struct Run {
    const Metropolis* options;
    art::Target target;
    art::Draws result{.chains = std::vector<std::vector<art::Draw>>(4)};

    static Index task_count() { return 4; }
    art::SamplerTask make_task(Index chain_index) {
      art::Random random{1, "metropolis", chain_index};
      art::Evaluation current{target.prior.draw(random)};
      for (int i = 0; i < 4000; ++i) {
        art::Evaluation proposal{art::Vector::Constant(
            1 + options->extra_coordinates, current.point[0] + options->step * random.normal())};
        if (options->yields) co_yield proposal;
        const double gain = proposal.log_likelihood + target.prior.log_prior(proposal.point) -
                            current.log_likelihood - target.prior.log_prior(current.point);
        if (std::log(random.uniform()) < gain) current = proposal;
        art::detail::at(result.chains, chain_index)
            .push_back({current.point, current.log_likelihood});
      }
    }
    void synchronize(const art::ExecutorRef& /*executor*/) {
      result.ending = art::Ending::complete;
    }
    bool finished() const { return result.ending == art::Ending::complete; }
    static art::Status status() { return {}; }
    art::Draws draws() const { return result; }
  };

  Run start(const art::Target& target, std::uint64_t /*seed*/) const { return {this, target}; }
};

art::Posterior sample_with(const Metropolis& sampler) {
  return art::sample(
      make_iid_parameters(1, art::Normal{0, 1}), [](Theta x) { return -std::pow(x[0] - 2, 2) / 2; },
      sampler);
}

TEST_CASE("a user's sampler is trusted only if its chains agree") {
  const auto good = sample_with({});
  check_moments(good, 0, 1, std::sqrt(0.5));
  CHECK(good.summary().trustworthy());
  const auto slow_mixing = sample_with({.step = 1e-3});
  CHECK_FALSE(slow_mixing.summary().trustworthy());
  CHECK(has_note(slow_mixing, "too short to trust"));
}

/// Starts another sampler on a copy of the target with a lower inverse temperature.
template <art::Sampler Inner>
struct Tempered {
  Inner inner;

  art::AnySamplerRun start(art::Target target, std::uint64_t seed) const {
    target.inverse_temperature = 0.25;
    return inner.start(target, seed);
  }
};

TEST_CASE("every kernel samples the tempered target") {
  const LinearProblem problem;
  const auto identity = art::Matrix::Identity(LinearProblem::fitted, LinearProblem::fitted);
  const art::Matrix noise = LinearProblem::sd * LinearProblem::sd * identity;
  const AnyModel model = problem;
  const art::Stopping stop{.ess = 1500};
  const auto calibrate = [&](auto... policies) {
    return art::BayesianCalibrator{policies...}.calibrate(problem.parameters, problem.table);
  };
  for (const art::DreamOptions& options :
       {art::DreamOptions{.stop = stop},
        {.stop = stop, .jumps = {.tries = 3}, .moves = art::Moves::dream},
        {.stop = stop, .moves = art::Moves::adaptive_metropolis}}) {
    LinearProblem::check(calibrate(model, Tempered<art::DreamZs>{art::DreamZs{options}}),
                         problem.posterior(4 * noise));
  }
  const AnyModel biased = [&](Theta theta, std::span<double> outputs) {
    problem(theta, outputs);
    for (double& output : outputs) output += 0.1 * output * output;
  };
  LinearProblem::check(
      calibrate(art::Levels{biased, model}, Tempered<art::Mlda>{art::Mlda{{.stop = stop}}}),
      problem.posterior(4 * noise));
  const art::DreamZs screened{{.stop = stop, .screening = art::Screening::always}};
  const art::Matrix with_gp =
      noise + problem.gp_covariance().topLeftCorner(LinearProblem::fitted, LinearProblem::fitted);
  LinearProblem::check(
      calibrate(model, LinearProblem::known_gp(), art::GaussianLikelihood{art::NoiseLevel::known},
                Tempered<art::DreamZs>{screened}),
      problem.posterior(4 * with_gp));
  const auto laplace = calibrate(model, Tempered<art::Linearised>{});
  CHECK(laplace.details<art::Mode>().covariance.isApprox(problem.posterior(4 * noise).covariance,
                                                         1e-6));
}

TEST_CASE("a user's sampler gets an error for misuse of the protocol") {
  check_error([] { sample_with({.yields = false}); }, "yields");
  check_error([] { sample_with({.extra_coordinates = 2}); }, "3 coordinates", "1 parameters");
}

}  // namespace custom_sampler_test
