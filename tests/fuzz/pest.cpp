#include <artesian/model/pest/covariance_blocks.hpp>
#include <artesian/model/pest/instructions.hpp>
#include <artesian/model/pest/read_control.hpp>
#include <artesian/model/pest/template.hpp>
#include <artesian/model/pest/uncertainty_file.hpp>

#include "fuzz.hpp"

void read_pest_matrices(const std::string& bytes) {
  const std::vector<std::string> names{"a", "b", "c"};
  for (const char* source : {"m.jcb", "m.cov", "m.csv"})
    ignore_library_errors([&] {
      art::detail::CovarianceBlocks{art::parse_pest_matrix(bytes, source), names};
    });
  const auto parts = split_at_zero_byte(bytes);
  const art::PestTableLoader load = [&](const std::string&) { return parts.second; };
  ignore_library_errors([&] {
    art::detail::CovarianceBlocks{
        art::detail::UncertaintyFileReader{parts.first, "m.unc", names, load}.read(), names};
  });
}

/// A PEST file, and after a zero byte the table or the model output that goes with it.
void read_pest_text(const std::string& bytes) {
  read_pest_matrices(bytes);
  const auto parts = split_at_zero_byte(bytes);
  ignore_library_errors([&] {
    art::parse_pest_control(parts.first, "control",
                            [&](const std::string&) { return parts.second; });
  });
  ignore_library_errors([&] {
    art::PestTemplate{parts.first, "template"}.fill([](std::size_t) { return "1"; });
  });
  ignore_library_errors([&] {
    art::PestInstructions{parts.first, "instructions"}.read(parts.second, "output");
  });
}

FUZZ_WITH(read_pest_text)
