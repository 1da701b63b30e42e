#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <artesian/c_api/priors.hpp>
#include <artesian/calibration/bound_noise.hpp>
#include <artesian/likelihood/box_cox.hpp>
#include <artesian/likelihood/groups.hpp>
#include <artesian/likelihood/informal.hpp>
#include <artesian/likelihood/shaped.hpp>

namespace artesian::detail {

/// Any likelihood. It keeps its own type underneath, so its loops over rows are those of C++.
struct AnyLikelihood {
  std::function<BoundNoise(Binding&)> bind;
  std::function<GroupLikelihood(const std::string& group)> assign_to_group = {};

  template <Likelihood L>
  static AnyLikelihood wrap(const L& likelihood) {
    AnyLikelihood result{
        [likelihood](Binding& binding) -> BoundNoise { return likelihood.bind(binding); }};
    if constexpr (!std::same_as<L, GroupLikelihoods>) {
      result.assign_to_group = [likelihood](const std::string& group) {
        return GroupLikelihood{group, likelihood};
      };
    }
    return result;
  }
};

/// `automatic`, `known`, `inferred`, or a prior.
template <>
struct ExpressionDecoder<Nugget> {
  static Nugget decode(const Expression& expression) {
    if (!expression.arguments.empty() || parse_number(expression.word))
      return decode_expression<Prior>(expression);
    return static_cast<NoiseLevel>(find_choice(expression, {"automatic", "known", "inferred"}));
  }
};

/// `Memory(time=day, order=2)`
template <>
struct ExpressionDecoder<Memory> {
  static Memory decode(const Expression& expression) {
    find_choice(expression, {"Memory"});
    Memory memory;
    OptionReader::read_all(expression, [&](OptionReader& read) {
      read("time", memory.time);
      read("order", memory.order);
      read("step", memory.step);
      read("correlation", memory.correlation);
      read("partial", memory.partial);
    });
    return memory;
  }
};

inline GaussianLikelihood decode_gaussian(const Expression& expression) {
  Nugget nugget = NoiseLevel::automatic;
  OptionReader::read_all(expression, [&](OptionReader& read) { read("nugget", nugget); });
  return std::visit([](const auto& value) { return GaussianLikelihood(value); }, nugget);
}

inline HeteroscedasticGaussian decode_heteroscedastic(const Expression& expression) {
  HeteroscedasticOptions options;
  OptionReader::read_all(expression, [&](OptionReader& read) {
    read("nugget", options.nugget);
    read("growth", options.growth);
  });
  return HeteroscedasticGaussian{options};
}

template <class L>
L decode_shaped(const Expression& expression) {
  NoiseOptions options;
  StudentTOptions student;
  SkewPowerOptions skew_power;
  OptionReader::read_all(expression, [&](OptionReader& read) {
    read("nugget", options.nugget);
    read("growth", options.growth);
    read("memory", options.memory);
    if constexpr (std::same_as<L, StudentT>) read("degrees", student.degrees);
    if constexpr (std::same_as<L, GeneralizedLikelihood>) {
      read("kurtosis", skew_power.kurtosis);
      read("skew", skew_power.skew);
    }
  });
  if constexpr (std::same_as<L, StudentT>) return L{options, student};
  if constexpr (std::same_as<L, GeneralizedLikelihood>) return L{options, skew_power};
  return L{options};
}

template <class L>
AnyLikelihood decode_measure(const Expression& expression) {
  MeasureOptions options;
  OptionReader::read_all(expression, [&](OptionReader& read) { read("shape", options.shape); });
  return AnyLikelihood::wrap(L{options});
}

inline AnyLikelihood decode_limits(const Expression& expression) {
  LimitOptions options;
  OptionReader::read_all(expression, [&](OptionReader& read) {
    read("absolute", options.absolute);
    read("relative", options.relative);
    read("sds", options.sds);
  });
  return AnyLikelihood::wrap(LimitsOfAcceptability{options});
}

/// The formal likelihoods, which `BoxCox` can contain.
inline std::vector<std::string> list_formal_likelihoods() {
  return {"GaussianLikelihood", "HeteroscedasticGaussian", "StudentT", "Laplace",
          "Autoregressive",     "GeneralizedLikelihood"};
}

inline AnyLikelihood decode_formal(const Expression& expression,
                                   const std::optional<BoxCoxOptions>& transform) {
  const auto wrap = [&]<class L>(const L& likelihood) {
    return transform ? AnyLikelihood::wrap(BoxCox<L>{likelihood, *transform})
                     : AnyLikelihood::wrap(likelihood);
  };
  switch (find_choice(expression, list_formal_likelihoods())) {
    case 0:
      return wrap(decode_gaussian(expression));
    case 1:
      return wrap(decode_heteroscedastic(expression));
    case 2:
      return wrap(decode_shaped<StudentT>(expression));
    case 3:
      return wrap(decode_shaped<Laplace>(expression));
    case 4:
      return wrap(decode_shaped<Autoregressive>(expression));
    default:
      return wrap(decode_shaped<GeneralizedLikelihood>(expression));
  }
}

/// `BoxCox(StudentT, power=0)`
inline AnyLikelihood decode_box_cox(const Expression& expression) {
  BoxCoxOptions options;
  const auto read_transform = [&](OptionReader& read) {
    read("power", options.power);
    read("offset", options.offset);
  };
  OptionReader::read_all(expression, read_transform, 1);
  const bool has_inner = !expression.arguments.empty() && expression.arguments.front().key.empty();
  return decode_formal(
      has_inner ? expression.arguments.front() : Expression{.word = "GaussianLikelihood"}, options);
}

inline AnyLikelihood decode_likelihood(const Expression& expression);

/// `GroupLikelihoods(head=StudentT, flow=BoxCox)`
inline AnyLikelihood decode_group_likelihoods(const Expression& expression) {
  GroupLikelihoods likelihoods(std::initializer_list<GroupLikelihood>{});
  for (const Expression& argument : expression.arguments) {
    const AnyLikelihood likelihood = decode_likelihood(argument);
    if (argument.key.empty() || !likelihood.assign_to_group)
      fail("GroupLikelihoods takes a likelihood for each group, as in head=StudentT");
    likelihoods.add(likelihood.assign_to_group(argument.key));
  }
  return AnyLikelihood::wrap(likelihoods);
}

inline AnyLikelihood decode_likelihood(const Expression& expression) {
  constexpr std::array decoders{&decode_box_cox,
                                &decode_group_likelihoods,
                                &decode_measure<NashSutcliffe>,
                                &decode_measure<KlingGupta>,
                                &decode_measure<InverseErrorVariance>,
                                &decode_limits};
  std::vector<std::string> names{"BoxCox",     "GroupLikelihoods",     "NashSutcliffe",
                                 "KlingGupta", "InverseErrorVariance", "LimitsOfAcceptability"};
  for (std::string& name : list_formal_likelihoods()) names.push_back(std::move(name));
  const std::size_t index = find_choice(expression, names);
  return index < decoders.size() ? decoders.at(index)(expression) : decode_formal(expression, {});
}

}  // namespace artesian::detail
