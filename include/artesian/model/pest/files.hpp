#pragma once

#include <filesystem>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/model/pest/control.hpp>
#include <artesian/model/pest/instructions.hpp>
#include <artesian/model/pest/template.hpp>

namespace artesian {

namespace detail {
class CaseInsensitiveLookup;
}  // namespace detail

/// The templates and instruction files of a case, with their names matched to its control file.
class PestFiles {
 public:
  /// Reads the files from `control.directory`. Unmatched names do not throw; see `check`.
  ARTESIAN_DECL explicit PestFiles(const PestControl& control);

  /// One sentence for each name that only the control file or only these files have, or that is
  /// read twice.
  const std::vector<std::string>& mismatches() const { return mismatches_; }

  /// One sentence for each model file that takes the letter case of an existing file.
  const std::vector<std::string>& notes() const { return notes_; }

  /// The model's input files, one for each template.
  const std::vector<std::filesystem::path>& inputs() const { return inputs_; }

  /// The model's output files, one for each instruction file.
  const std::vector<std::filesystem::path>& outputs() const { return outputs_; }

  /// Throws if there are `mismatches()`.
  ARTESIAN_DECL void check() const;

  /// Fills each input from the unscaled values of all parameters. A value that does not fit its
  /// span throws `std::range_error`, and so fails a run.
  ARTESIAN_DECL void write(std::span<const double> values, std::span<std::string> texts) const;

  /// Sets one value for each observation from the text of each output.
  ARTESIAN_DECL void read(std::span<const std::string> texts, std::span<double> modelled) const;

 private:
  // How a parameter is written. Its narrowest span sets its digits everywhere.
  struct ParameterFormat {
    double scale = 1;
    double offset = 0;
    std::size_t width = std::numeric_limits<std::size_t>::max();
    std::size_t file_index = 0;
    std::size_t span_index = 0;
  };

  ARTESIAN_DECL static std::filesystem::path check_path(const std::string& name,
                                                        const std::string& location);
  ARTESIAN_DECL std::filesystem::path resolve_model_file(const PestFilePair& pair,
                                                         const PestControl& control,
                                                         detail::CaseInsensitiveLookup& lookup);
  ARTESIAN_DECL void load(const PestFilePair& pair, const std::filesystem::path& path,
                          const std::filesystem::path& model_file);
  ARTESIAN_DECL void add_mismatch(const std::string& location, const std::string& name,
                                  std::string_view problem);
  ARTESIAN_DECL void match_parameters(const std::vector<PestParameter>& parameters);
  ARTESIAN_DECL void match_observations(const std::vector<PestObservation>& observations);

  static std::string format_location(const auto& file, std::size_t line) {
    return file.source() + ", line " + std::to_string(line);
  }

  ARTESIAN_DECL std::string format_value(const ParameterFormat& format, double value) const;

  std::string delimiters_;
  std::vector<PestTemplate> templates_;
  std::vector<PestInstructions> instructions_;
  std::vector<std::filesystem::path> inputs_;
  std::vector<std::filesystem::path> outputs_;
  std::vector<ParameterFormat> formats_;
  std::vector<std::vector<std::size_t>> parameter_indices_;  // For each span of each template.
  std::vector<std::vector<std::size_t>> row_indices_;  // For each name of each instruction file.
  std::vector<std::string> mismatches_;
  std::vector<std::string> notes_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/model/pest/files.ipp>
#endif
