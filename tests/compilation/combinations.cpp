// Every meaningful combination of the built-in policies is instantiated here, and never run.

#include <functional>
#include <span>

#include <artesian/artesian.hpp>

namespace combinations {

namespace art = artesian;
using Model = std::function<void(std::span<const double>, std::span<double>)>;

template <class... Policies>
art::Forecast use(const Policies&... policies) {
  const art::BayesianCalibrator calibrator{policies...};
  const art::Posterior posterior = calibrator.calibrate({}, {}, {}, art::Threads{});
  calibrator.pointwise(posterior);
  return calibrator.predict(posterior);
}

template <class... Chosen>
void with_each_likelihood(const Chosen&... chosen) {
  const auto without_gp = [&](const auto&... likelihoods) { (use(chosen..., likelihoods), ...); };
  const auto also_with_gp = [&](const auto&... likelihoods) {
    without_gp(likelihoods...);
    (use(chosen..., likelihoods, art::GpError{art::SquaredExponential{}}), ...);
  };
  also_with_gp(art::GaussianLikelihood{}, art::HeteroscedasticGaussian{}, art::BoxCox{},
               art::GroupLikelihoods{{"head", art::StudentT{}}});
  without_gp(art::StudentT{}, art::Laplace{}, art::Autoregressive{}, art::GeneralizedLikelihood{},
             art::BoxCox{art::Autoregressive{}}, art::InverseErrorVariance{}, art::NashSutcliffe{},
             art::KlingGupta{}, art::LimitsOfAcceptability{});
}

template <bool HasLevels, class... Chosen>
void with_each_sampler(const Chosen&... chosen) {
  with_each_likelihood(chosen..., art::DreamZs{});
  with_each_likelihood(chosen..., art::Glue{});
  use(chosen..., art::Smc{});
  with_each_likelihood(chosen..., art::Linearised{});
  if constexpr (HasLevels) {
    with_each_likelihood(chosen..., art::Mlda{});
    with_each_likelihood(chosen..., art::MlGlue{});
  }
}

void all(const Model& model, const art::Ensemble& ensemble,
         const art::GpSurrogate::Trained& trained) {
  const art::Levels levels{model, model};
  with_each_sampler<false>(model);
  with_each_sampler<true>(levels);
  const auto through = [&](const auto& surrogate) {
    with_each_sampler<true>(model, surrogate);
    with_each_sampler<true>(levels, surrogate);
    with_each_sampler<false>(ensemble, surrogate);
  };
  through(art::GpSurrogate{});
  through(art::SvrSurrogate{});
  use(model, trained);
}

}  // namespace combinations
