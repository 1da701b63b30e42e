#pragma once

#include <array>

#include <artesian/c_api/option_reader.hpp>
#include <artesian/calibration/sampler_start.hpp>
#include <artesian/sampler/dream_zs.hpp>
#include <artesian/sampler/ensemble_smoother.hpp>
#include <artesian/sampler/glue.hpp>
#include <artesian/sampler/linearised.hpp>
#include <artesian/sampler/ml_glue.hpp>
#include <artesian/sampler/mlda.hpp>
#include <artesian/sampler/smc.hpp>

namespace artesian::detail {

struct AnySampler {
  SamplerStart start;
  bool is_multilevel;

  template <Sampler S>
  static AnySampler wrap(const S& sampler) {
    return {erase_sampler(sampler), MultilevelSampler<S>};
  }
};

inline void read_stopping(OptionReader& read, Stopping& stop) {
  read("stop.rhat", stop.rhat);
  read("stop.ess", stop.ess);
  read("stop.max_evaluations", stop.max_evaluations);
}

/// The options that `DreamOptions` and `MldaOptions` share.
template <class Options>
void read_chain_options(OptionReader& read, Options& options) {
  read("chains", options.chains);
  read_stopping(read, options.stop);
  read("jumps.tries", options.jumps.tries);
  read("jumps.pairs", options.jumps.pairs);
  read("jumps.crossovers", options.jumps.crossovers);
  read("jumps.snooker", options.jumps.snooker);
  read("jumps.unit_jump", options.jumps.unit_jump);
  read("jumps.bounds", options.jumps.bounds, {"reject", "fold"});
  read("warm_start", options.warm_start);
  read("moves", options.moves, {"automatic", "dream", "adaptive_metropolis", "pcn"});
}

inline void read_glue_options(OptionReader& read, GlueOptions& options) {
  read("samples", options.samples);
  read("design", options.design, {"random", "latin_hypercube", "sobol"});
  read("best_share", options.best_share);
  read("threshold", options.threshold);
  read("tolerance", options.tolerance);
}

inline AnySampler decode_dream_zs(const Expression& expression) {
  DreamOptions options;
  OptionReader::read_all(expression, [&](OptionReader& read) {
    read_chain_options(read, options);
    read("screening", options.screening, {"automatic", "always", "never"});
  });
  return AnySampler::wrap(DreamZs{options});
}

inline AnySampler decode_mlda(const Expression& expression) {
  MldaOptions options;
  OptionReader::read_all(expression, [&](OptionReader& read) {
    read_chain_options(read, options);
    read("level_error", options.level_error, {"none", "constant", "affine"});
    read("subchains", options.subchains);
    read("randomise", options.randomise);
  });
  return AnySampler::wrap(Mlda{options});
}

inline AnySampler decode_smc(const Expression& expression) {
  SmcOptions options;
  OptionReader::read_all(expression, [&](OptionReader& read) {
    read("particles", options.particles);
    read_stopping(read, options.stop);
    read("ess_fraction", options.ess_fraction);
    read("find_modes", options.find_modes);
    read.read("evidence", [&](const Expression& argument) {
      if (!decode_expression<bool>(argument)) options.evidence.reset();
    });
  });
  return AnySampler::wrap(Smc{options});
}

inline AnySampler decode_smoother(const Expression& expression) {
  SmootherOptions options;
  OptionReader::read_all(expression, [&](OptionReader& read) {
    read("runs", options.runs);
    read("members", options.members);
    read("method", options.method, {"regression", "es_mda"});
  });
  return AnySampler::wrap(EnsembleSmoother{options});
}

inline AnySampler decode_linearised(const Expression& expression) {
  LinearisedOptions options;
  OptionReader::read_all(expression, [&](OptionReader& read) {
    read("starts", options.starts);
    read("draws", options.draws);
  });
  return AnySampler::wrap(Linearised{options});
}

inline AnySampler decode_glue(const Expression& expression) {
  GlueOptions options;
  OptionReader::read_all(expression, [&](OptionReader& read) { read_glue_options(read, options); });
  return AnySampler::wrap(Glue{options});
}

inline AnySampler decode_ml_glue(const Expression& expression) {
  GlueOptions options;
  ScreeningOptions screening;
  OptionReader::read_all(expression, [&](OptionReader& read) {
    read_glue_options(read, options);
    read("rule", screening.rule, {"ranked", "published"});
    read("tuning", screening.tuning);
    read("correct_bias", screening.correct_bias);
    read("audit", screening.audit);
    read("patience", screening.patience);
    read("thresholds", screening.thresholds);
  });
  return AnySampler::wrap(MlGlue{options, screening});
}

inline AnySampler decode_sampler(const Expression& expression) {
  constexpr std::array decoders{&decode_dream_zs,   &decode_mlda, &decode_smc,    &decode_smoother,
                                &decode_linearised, &decode_glue, &decode_ml_glue};
  return decoders.at(find_choice(expression, {"DreamZs", "Mlda", "Smc", "EnsembleSmoother",
                                              "Linearised", "Glue", "MlGlue"}))(expression);
}

}  // namespace artesian::detail
