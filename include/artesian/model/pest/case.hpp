#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/core/parameters.hpp>
#include <artesian/model/external_program.hpp>
#include <artesian/model/pest/files.hpp>
#include <artesian/model/pest/read_control.hpp>
#include <artesian/model/pest/variogram.hpp>
#include <artesian/support/os/require_linux.hpp>
#include <artesian/support/table/table.hpp>

namespace artesian {

/// How a `PestCase` reduces, correlates and regularises its parameters.
struct PestOptions {
  bool by_group = false;  ///< Samples one multiplier for each parameter group.
  /// Samples standard normal weights of these directions, in transformed units. It has a row for
  /// each parameter of the control file.
  Matrix basis = {};
  /// Multiplies the weights of the `regul` groups. By default 0 in PEST's regularisation mode,
  /// where only their ratios have a meaning, and otherwise 1.
  std::optional<double> regularisation = {};
  /// Its column `name` lists parameters and observations. The others are their coordinates and
  /// times.
  std::optional<Table> coordinates = {};
  std::vector<PestVariogram> variograms = {};  ///< They need `coordinates`.
};

/// A basis from a table whose first column names parameters. Each other column is one direction;
/// parameters without a row do not move.
ARTESIAN_DECL Matrix pest_basis(const PestControl& control, const Table& table);

/// PEST's objective function: the sum of squared weighted residuals.
struct Phi {
  /// The contribution of one observation group.
  struct Part {
    std::string group = {};  ///< The name of the group.
    Index count = 0;         ///< The number of its weighted rows.
    double value = 0;        ///< Their sum of squared weighted residuals.
  };

  double total = 0;               ///< Over all groups.
  std::vector<Part> groups = {};  ///< Those with a weighted row.
  /// The sum of squared residuals, each divided by its sd in the likelihood. That differs from 1 /
  /// weight where `standard_deviation` is given.
  double chi_square = 0;
};

/// A PEST case, as priors, observations and a model. Its files are only read.
class PestCase {
 public:
  /// Reads a control file and the files that it names. Throws if they are invalid.
  ARTESIAN_DECL explicit PestCase(const std::filesystem::path& control_file,
                                  PestOptions options = {});

  /// Takes a control file that was already read, and perhaps edited.
  ARTESIAN_DECL explicit PestCase(PestControl control, PestOptions options = {});

  /// The control file. Its `notes` name everything in it that is not applied.
  ARTESIAN_DECL const PestControl& control() const;

  /// The priors: normal in the transformed values, centred on `mean` or `initial`, truncated at the
  /// bounds, and correlated by the variograms, `parcov` or `ies_par_en`.
  ARTESIAN_DECL const Parameters& parameters() const;

  /// The values of `parameters()` that give the control file's initial ones. With `by_group` or a
  /// basis, they give each parameter's `mean`, if it has one.
  ARTESIAN_DECL const std::vector<double>& initial() const;

  /// One sentence for each reduction of the parameters that discards prior uncertainty.
  ARTESIAN_DECL const std::vector<std::string>& warnings() const;

  /// The value of every parameter in the control file, before scale and offset, from the values
  /// `theta` of `parameters()`.
  ARTESIAN_DECL std::vector<double> values(std::span<const double> theta) const;

  /// The control file's observations, with an sd of 1 / weight, and then its weighted prior
  /// information. Rows of weight zero are held out, and so forecast.
  ARTESIAN_DECL const Observations& observations() const;

  /// The rows that the option `forecasts` or `predictions` names, and in prediction mode the group
  /// `predict`. Some may be fitted.
  ARTESIAN_DECL const std::vector<Index>& forecast_rows() const;

  /// The model that fills the templates, runs the commands and applies the instruction files.
  ARTESIAN_DECL ExternalProgram model(ProgramOptions options = {}) const;

  /// The objective function of the outputs of one run of `model()`.
  ARTESIAN_DECL Phi phi(std::span<const double> modelled) const;

 private:
  struct State;

  std::shared_ptr<const State> state_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/model/pest/case.ipp>
#endif
