#pragma once

#include <string>
#include <vector>

#include <artesian/numerics/regression/forest_options.hpp>
#include <artesian/support/arrays.hpp>
#include <artesian/support/checks.hpp>
#include <artesian/support/error.hpp>
#include <artesian/support/serialization/binary_archive.hpp>

namespace artesian {

/// The options of `SvrEmulator`. They refer to standardized inputs and outputs.
struct SvrOptions {
  ForestOptions forest = {};  ///< The random forest that ranks the inputs.
  /// An output's SVR uses the inputs with at least this fraction of the importance.
  double min_importance = 0.01;
  /// C. Cherkassky and Ma's rule, max |mean ± 3 sd|, gives 3 for a standardized output.
  double cost = 3;
  /// The values of ε among which cross-validation chooses.
  std::vector<double> epsilons = {0.01, 0.03, 0.1};
  /// The values of γ times the number of inputs used, among which cross-validation chooses.
  std::vector<double> gammas = {0.1, 0.3, 1};
  Index folds = 5;  ///< Of the cross-validation, from 2 to 100.
  /// The maximum violation of the optimality conditions, as in LIBSVM. Cross-validation allows ten
  /// times as much.
  double tolerance = 1e-3;
  /// A larger ensemble gives a random subset. Each worker allocates `max_runs`² floats at most.
  Index max_runs = 8000;

  /// The options as text, which a checkpoint's manifest stores.
  std::string describe() const {
    std::string text = detail::concat("an SVR with options ", forest.trees, ", ", forest.leaf_size,
                                      ", ", forest.input_share, ", ", min_importance, ", ", cost,
                                      ", ", folds, ", ", tolerance, ", ", max_runs);
    for (const double epsilon : epsilons) text += detail::concat(", epsilon ", epsilon);
    for (const double gamma : gammas) text += detail::concat(", gamma ", gamma);
    return text;
  }
};

/// The result of input selection and cross-validation for one output.
struct SvrSettings {
  std::vector<Index> inputs = {};  ///< Empty for a constant output.
  double epsilon = 0;  ///< The half-width of the ε-insensitive loss, in standardized units.
  double gamma = 0;    ///< γ of the RBF kernel exp(−γ r²).

  /// For the library: saves or restores all fields.
  void serialize(detail::BinaryArchive& archive) { archive(inputs, epsilon, gamma); }
};

namespace detail {

inline void check_svr_options(const SvrOptions& options) {
  const ForestOptions& forest = options.forest;
  check_option_range("ForestOptions::trees", forest.trees, 1, 100'000);
  check_option_range("ForestOptions::leaf_size", forest.leaf_size, 1, 1'000'000);
  check_option(forest.input_share > 0 && forest.input_share <= 1, "ForestOptions::input_share",
               forest.input_share, "above 0 and at most 1");
  check_option_range("SvrOptions::min_importance", options.min_importance, 0, 1);
  check_option_range("SvrOptions::cost", options.cost, 1e-6, 1e4);
  check_option_range("SvrOptions::tolerance", options.tolerance, 1e-5, 0.1);
  check_option_range("the length of SvrOptions::epsilons", std::ssize(options.epsilons), 1, 100);
  check_option_range("the length of SvrOptions::gammas", std::ssize(options.gammas), 1, 100);
  for (const double epsilon : options.epsilons)
    check_option_range("one of SvrOptions::epsilons", epsilon, 0, 10);
  for (const double gamma : options.gammas)
    check_option_range("one of SvrOptions::gammas", gamma, 1e-4, 1e4);
  check_option_range("SvrOptions::folds", options.folds, 2, 100);
  check_option_range("SvrOptions::max_runs", options.max_runs, options.folds, 40'000);
}

}  // namespace detail
}  // namespace artesian
