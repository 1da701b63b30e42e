#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <artesian/support/config.hpp>

// What a PEST control file says. Names are in lower case, and each `location` is "FILE, line N".
namespace artesian {

/// One entry of a control file's parameter data.
struct PestParameter {
  /// PEST's PARTRANS.
  enum class Transform {
    none,   ///< Adjustable in its own units.
    log,    ///< Adjustable in its base-10 logarithm.
    fixed,  ///< Keeps its initial value.
    tied    ///< Keeps its initial ratio to `parent`.
  };

  std::string name = {};                  ///< PARNME, in lower case.
  Transform transform = Transform::none;  ///< PARTRANS.
  double initial = 0;                     ///< PARVAL1, not transformed.
  double lower = 0;                       ///< PARLBND, not transformed.
  double upper = 0;                       ///< PARUBND, not transformed.
  std::string group = {};                 ///< PARGP, in lower case.
  double scale = 1;                       ///< The model gets value × scale + offset.
  double offset = 0;                      ///< OFFSET; see `scale`.
  std::string parent = {};                ///< Of a tied parameter.
  std::optional<double> sd = {};          ///< Of the transformed value's prior, if given.
  std::string location = {};              ///< "FILE, line N", for messages.
  std::optional<double> mean = {};  ///< Replaces `initial` as the prior's centre. Not transformed.

  /// Whether it is tied to `parent`.
  bool tied() const { return transform == Transform::tied; }

  /// Whether it is log-transformed.
  bool logarithmic() const { return transform == Transform::log; }

  /// Whether it is inferred: neither fixed nor tied, and with `lower` below `upper`.
  bool adjustable() const {
    return (logarithmic() || transform == Transform::none) && lower < upper;
  }

  /// The base-10 logarithm of `value` if `logarithmic()`, and otherwise `value`.
  double transformed(double value) const { return logarithmic() ? std::log10(value) : value; }
};

/// One entry of a control file's observation data.
struct PestObservation {
  std::string name = {};             ///< OBSNME, in lower case.
  std::optional<double> value = {};  ///< Required for a weighted row without limits.
  double weight = 0;                 ///< The reciprocal of the sd. A row of weight 0 is not fitted.
  std::string group = {};            ///< OBGNME, in lower case.
  std::optional<double> sd = {};     ///< If given, it replaces 1 / weight in the likelihood.
  std::string location = {};         ///< "FILE, line N", for messages.
  std::optional<double> greater_than = {};  ///< A lower limit, which makes the row an inequality.
  std::optional<double> less_than = {};     ///< An upper limit, which makes the row an inequality.
};

/// Prior information: an observation of a sum of transformed parameters.
struct PestEquation : PestObservation {
  /// One summand: `factor` × parameter, or `factor` × log10(parameter).
  struct Term {
    double factor = 1;           ///< PIFAC.
    std::string parameter = {};  ///< The parameter's name, in lower case.
    bool logarithmic = false;    ///< Whether the term is written with `log(...)`.
  };

  std::vector<Term> terms = {};  ///< The left-hand side; `value` is the right-hand side.
};

/// A template or instruction file, and the model's file that it describes.
struct PestFilePair {
  std::string pest_file = {};   ///< The template or instruction file.
  std::string model_file = {};  ///< The model's input or output file.
  std::string location = {};    ///< "FILE, line N", for messages.
};

/// Gives the text of a table that a version 2 control file names, or throws an `Error`.
using PestTableLoader = std::function<std::string(const std::string& name)>;

/// The contents of a PEST control file. Names are in lower case.
struct PestControl {
  std::string source = {};                          ///< Names the file in messages.
  std::filesystem::path directory = {};             ///< Where the files of the case are.
  std::vector<PestParameter> parameters = {};       ///< The parameter data, in the file's order.
  std::vector<PestObservation> observations = {};   ///< The observation data, in the file's order.
  std::vector<PestEquation> equations = {};         ///< The prior information.
  std::vector<std::string> commands = {};           ///< Run in turn.
  std::vector<PestFilePair> files = {};             ///< The template and instruction files.
  std::map<std::string, std::string> options = {};  ///< From `++key(value)` and from keywords.
  std::vector<std::string> notes = {};              ///< On what was read but is not applied.

  /// The value of the option `key`, which is in lower case, or `otherwise` if it is absent.
  std::string option(const std::string& key, const std::string& otherwise = {}) const {
    const auto found = options.find(key);
    return found == options.end() ? otherwise : found->second;
  }

  /// Appends `note`, unless `notes` already contains it.
  void add_note(std::string note) {
    if (std::ranges::find(notes, note) == notes.end()) notes.push_back(std::move(note));
  }

  /// Throws unless the entries are consistent. `PestCase` calls it.
  ARTESIAN_DECL void check() const;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/model/pest/control.ipp>
#endif
