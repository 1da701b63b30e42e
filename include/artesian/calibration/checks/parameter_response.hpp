#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/core/concepts/model.hpp>
#include <artesian/core/concepts/sampler_task.hpp>
#include <artesian/core/parameters.hpp>
#include <artesian/model/name_matching.hpp>
#include <artesian/numerics/linalg/vectors.hpp>

// Before a calibration, for a model that may silently ignore the values that it is given.
namespace artesian::detail {

/// Parameters that are changed together.
struct ResponseTest {
  std::string name;
  std::vector<Index> indices;
  Index comparison_count = 0;  ///< Of pairs of successful runs.
  bool has_responded = false;
};

/// One test for each group of the model's free parameters, and one for each other free parameter.
inline std::vector<ResponseTest> list_response_tests(const Parameters& parameters,
                                                     const ModelTraits& model) {
  std::vector<bool> is_untested(to_size(parameters.size()));
  const auto names = resolve_parameter_names(model.parameter_names, parameters.names());
  for (const Index index : find_indices(model.parameter_names, names)) {
    if (index >= 0) at(is_untested, index) = !parameters.prior(index).fixed();
  }
  std::vector<ResponseTest> tests;
  const auto add_test = [&](const std::string& name, std::vector<Index> indices) {
    std::erase_if(indices, [&](Index index) { return !at(is_untested, index); });
    for (const Index index : indices) at(is_untested, index) = false;
    if (!indices.empty()) tests.push_back({name, std::move(indices)});
  };
  for (const ParameterGroup& group : parameters.groups()) add_test(group.name, group.indices);
  for (Index index = 0; index < parameters.size(); ++index)
    add_test(at(parameters.names(), index), {index});
  return tests;
}

/// Runs one prior draw, and for each test that draw with the test's values from a second one. Its
/// evaluations hold parameter values, not coordinates.
inline SamplerTask run_response_tests(std::vector<ResponseTest>& tests,
                                      const Parameters& parameters, Index level, Random random) {
  const Vector base = parameters.values(parameters.draw(random));
  const Vector other = parameters.values(parameters.draw(random));
  std::vector<Evaluation> runs{{.point = base, .level = level}};
  std::vector<ResponseTest*> tested;  // Those that violate no constraint.
  for (ResponseTest& test : tests) {
    Vector values = base;
    for (const Index index : test.indices) values[index] = other[index];
    if (parameters.log_prior(parameters.point(as_span(values))) == -infinity) continue;
    runs.push_back({.point = std::move(values), .level = level});
    tested.push_back(&test);
  }
  co_yield std::span{runs};
  for (std::size_t i = 0; i < tested.size(); ++i) {
    if (!runs.front().failure.empty() || !runs[i + 1].failure.empty()) continue;
    ++tested[i]->comparison_count;
    tested[i]->has_responded = !equal(runs[i + 1].outputs, runs.front().outputs);
  }
}

/// Throws if the parameters of a test change no output in several attempts.
inline SamplerTask verify_parameters_respond(const Parameters& parameters, const ModelTraits& model,
                                             Index level) {
  constexpr Index attempt_count = 24;  // A threshold may be inactive in much of the prior.
  constexpr Index min_comparison_count = 4;
  std::vector<ResponseTest> tests = list_response_tests(parameters, model);
  for (Index attempt = 0; attempt < attempt_count && !tests.empty(); ++attempt) {
    co_yield run_response_tests(tests, parameters, level, {0, "parameter response", attempt});
    std::erase_if(tests, [](const ResponseTest& test) { return test.has_responded; });
  }
  std::vector<std::string> inert;
  for (const ResponseTest& test : tests) {
    if (test.comparison_count >= min_comparison_count) inert.push_back(test.name);
  }
  if (!inert.empty())
    fail("no output responds to ", format_quoted_list(inert), ". ", model.no_response_advice);
}

}  // namespace artesian::detail
