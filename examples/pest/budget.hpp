#pragma once

#include <algorithm>
#include <cmath>
#include <ostream>
#include <stdexcept>
#include <string>
#include <string_view>

#include <artesian/sampler/dream_zs.hpp>
#include <artesian/sampler/ensemble/options.hpp>
#include <artesian/surrogate/options.hpp>

#include "../common/command_line.hpp"

// The run budgets of pest_calibrate. `--check` and the calibration take them from the same
// functions.
namespace example::pest {

using artesian::Index;

/// Beyond this, neither a surrogate nor chains finish in a useful time.
inline constexpr Index max_default_dimension = 200;

enum class Method { surrogate, direct, smoother };

inline Method select_method(const CommandLine& arguments, Index dimension) {
  const auto name = arguments.get_text("--sampler");
  if (name && arguments.has("--direct"))
    throw std::runtime_error{"give --sampler or --direct, but not both"};
  if (arguments.has("--direct") || name == "direct") return Method::direct;
  if (!name) return dimension > max_default_dimension ? Method::smoother : Method::surrogate;
  if (name == "surrogate") return Method::surrogate;
  if (name == "smoother") return Method::smoother;
  throw std::runtime_error{"--sampler is '" + *name +
                           "', but must be smoother, surrogate or direct"};
}

/// The runs that the smoother leaves to the first run, the repeatability checks and the best draw.
inline constexpr Index reserved_run_count = 6;

inline Index get_smoother_runs(const CommandLine& arguments) {
  using Options = artesian::SmootherOptions;
  return arguments.get_integer<Index>("--runs", Options{}.runs + reserved_run_count,
                                      Options::min_runs + reserved_run_count, Options::max_runs);
}

/// Fewer than the library's default when there are many parameters, since each run is a program.
inline Index get_surrogate_runs(const CommandLine& arguments, Index dimension) {
  const artesian::SurrogateOptions options;
  const Index default_runs =
      std::min(options.total_runs(dimension), std::max<Index>(2000, 50 * dimension));
  return arguments.get_integer<Index>("--runs", default_runs, options.min_runs(dimension),
                                      artesian::SurrogateOptions::max_runs);
}

inline Index get_direct_runs(const CommandLine& arguments) {
  return arguments.get_integer<Index>("--runs", artesian::Stopping{}.max_evaluations,
                                      artesian::DreamOptions{}.min_evaluations());
}

/// Empty if the calibration accepts `dimension` parameters with these arguments.
inline std::string describe_dimension_error(const CommandLine& arguments, Index dimension) {
  const Method method = select_method(arguments, dimension);
  if (dimension <= max_default_dimension || arguments.has("--runs") || method == Method::smoother)
    return {};
  const Index min_runs = method == Method::direct
                             ? artesian::DreamOptions{}.min_evaluations()
                             : artesian::SurrogateOptions{}.min_runs(dimension);
  return std::to_string(dimension) +
         " parameters are too many for this sampler; use --sampler smoother, reduce them with "
         "--by-group or --basis, or give --runs of at least " +
         std::to_string(min_runs);
}

/// The budget of the selected method. Throws if the calibration would reject it.
inline Index get_runs(const CommandLine& arguments, Index dimension) {
  const std::string error = describe_dimension_error(arguments, dimension);
  if (!error.empty()) throw std::runtime_error{error};
  const Method method = select_method(arguments, dimension);
  if (method == Method::smoother) return get_smoother_runs(arguments);
  return method == Method::direct ? get_direct_runs(arguments)
                                  : get_surrogate_runs(arguments, dimension);
}

inline std::string format_duration(double seconds) {
  const auto round_to = [&](double unit) { return std::to_string(std::llround(seconds / unit)); };
  if (seconds < 120) return round_to(1) + " s";
  if (seconds < 7200) return round_to(60) + " min";
  return seconds < 172'800 ? round_to(3600) + " h" : round_to(86'400) + " days";
}

/// With `--runs`, only for the method to which it applies.
inline void print_costs(std::ostream& out, const CommandLine& arguments, Index dimension,
                        int worker_count, double run_seconds) {
  if (const std::string error = describe_dimension_error(arguments, dimension); !error.empty()) {
    out << error << ".\n";
    return;
  }
  const auto print_cost = [&](std::string_view method, Index runs, int concurrent_runs) {
    out << "  " << method << runs << " runs, "
        << format_duration(static_cast<double>(runs) * run_seconds / concurrent_runs) << '\n';
  };
  out << "Cost of the model's runs, at most, on " << worker_count << " workers:\n";
  const auto is_listed = [&](Method method) {
    return method == select_method(arguments, dimension) ||
           (!arguments.has("--runs") && dimension <= max_default_dimension);
  };
  if (is_listed(Method::smoother))
    print_cost("by the smoother: ", get_smoother_runs(arguments), worker_count);
  if (is_listed(Method::surrogate)) {
    print_cost("through a surrogate: ", get_surrogate_runs(arguments, dimension), worker_count);
  }
  if (is_listed(Method::direct)) {
    print_cost("directly, very roughly: ", std::min(2000 * dimension, get_direct_runs(arguments)),
               std::min(worker_count, static_cast<int>(artesian::DreamOptions{}.chains)));
  }
}

}  // namespace example::pest
