#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include <artesian/c_api/kernels.hpp>

namespace artesian::detail {

/// An error model of any number of `GpError`s.
class AnyErrorModel {
 public:
  void add(std::string_view kernel, std::string_view options_text) {
    GpErrorOptions options;
    read_options(options_text, [&](OptionReader& read) {
      read("group", options.group);
      read("inputs", options.inputs);
      read("solver", options.solver, {"automatic", "dense", "approximate"});
      read("always_limit_nugget", options.always_limit_nugget);
    });
    errors_.emplace_back(parse_kernel(kernel), std::move(options));
  }

  std::vector<GpTerm> terms(Binding& binding) const {
    std::vector<GpTerm> result;
    for (const auto& [kernel, options] : errors_) {
      for (GpTerm& term : bind_gp_terms(kernel, options, binding))
        result.push_back(std::move(term));
    }
    return result;
  }

 private:
  std::vector<std::pair<KernelSum, GpErrorOptions>> errors_;
};

}  // namespace artesian::detail
