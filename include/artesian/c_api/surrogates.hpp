#pragma once

#include <optional>

#include <artesian/c_api/option_reader.hpp>
#include <artesian/calibration/surrogate/any_surrogate.hpp>

namespace artesian::detail {

/// Empty for `NoSurrogate`.
inline std::optional<AnySurrogate> decode_surrogate(const Expression& expression) {
  const std::size_t choice =
      find_choice(expression, {"NoSurrogate", "GpSurrogate", "SvrSurrogate"});
  SurrogateOptions options;
  OptionReader::read_all(expression, [&](OptionReader& read) {
    if (choice == 0) return;
    read("runs", options.runs);
    read("in_flight", options.in_flight);
    read("overdue", options.overdue);
    read("checks", options.checks);
    read("refinements", options.refinements);
    read("design.kind", options.design.kind, {"latin_hypercube", "sobol"});
    read("holdout", options.holdout);
    read("error", options.error, {"correlated", "diagonal"});
  });
  if (choice == 0) return std::nullopt;
  return choice == 1 ? erase_surrogate(GpSurrogate{options})
                     : erase_surrogate(SvrSurrogate{options});
}

}  // namespace artesian::detail
