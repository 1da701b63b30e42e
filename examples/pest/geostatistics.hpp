#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <artesian/error_model/gp_error.hpp>
#include <artesian/model/pest/variogram.hpp>
#include <artesian/support/table/table.hpp>

// The variograms and the GP error model that the flags of pest_calibrate describe.
namespace example::pest {

using artesian::Index;

/// Names separated by blanks or commas.
inline std::vector<std::string> split_names(std::string text) {
  std::ranges::replace(text, ',', ' ');
  std::istringstream words{text};
  std::vector<std::string> names;
  for (std::string name; words >> name;) names.push_back(name);
  return names;
}

inline artesian::FixedKernel make_variogram_kernel(const artesian::Table& table, Index row) {
  const Index length_column = table.column("length");
  const double length = table.number(row, length_column).value_or(0);
  if (length <= 0) table.throw_cell_error(row, length_column, "must be a positive number");
  const artesian::KernelOptions options{.sd = artesian::Fixed{1},
                                        .length = artesian::Fixed{length}};
  const Index model_column = table.column("model");
  std::string model{table.text(row, model_column)};
  for (char& c : model) c = std::tolower(c, std::locale::classic());
  if (model == "exponential") return artesian::Matern12{options};
  if (model == "gaussian") return artesian::SquaredExponential{options};
  if (model == "matern32") return artesian::Matern32{options};
  if (model == "matern52") return artesian::Matern52{options};
  table.throw_cell_error(row, model_column, "must be exponential, gaussian, matern32 or matern52");
}

/// The columns are group, model and length, and optionally coordinates, anisotropy and bearing. As
/// in PEST, the bearing of the major axis is in degrees clockwise from north.
inline std::vector<artesian::PestVariogram> read_variograms(const artesian::Table& table) {
  if (table.rows() == 0) throw std::runtime_error{table.source() + " has no variogram"};
  std::vector<artesian::PestVariogram> variograms;
  for (Index row = 0; row < table.rows(); ++row) {
    const auto get_number = [&](const char* name, double default_value) {
      const auto column = table.find(name);
      return column ? table.number(row, *column).value_or(default_value) : default_value;
    };
    artesian::PestVariogram variogram{
        .groups = std::string{table.text(row, table.column("group"))},
        .kernel = make_variogram_kernel(table, row),
        .anisotropy = {90 - get_number("bearing", 0), get_number("anisotropy", 1)}};
    if (const auto column = table.find("coordinates"); column && !table.missing(row, *column))
      variogram.coordinates = split_names(std::string{table.text(row, *column)});
    variograms.push_back(std::move(variogram));
  }
  return variograms;
}

/// An error model: a GP of `inputs` for each group whose fitted rows have them, if there are any.
struct GpWhereLocated {
  std::vector<std::string> inputs;

  std::vector<artesian::GpTerm> terms(artesian::Binding& binding) const {
    const artesian::Observations& table = binding.observations();
    std::vector<artesian::GpTerm> result;
    if (inputs.empty()) return result;
    for (const Index group : binding.fitted_groups()) {
      const std::vector<Index> rows = table.fitted_rows(group);
      const auto has_input = [&](const std::string& input) {
        return !std::isnan(table.covariate(input)[static_cast<std::size_t>(rows.front())]);
      };
      if (!std::ranges::all_of(inputs, has_input)) continue;
      const artesian::GpError error{
          artesian::Matern32{{.per_input = true}},
          {.group = table.group_name(rows.front()), .inputs = {inputs.begin(), inputs.end()}}};
      result.push_back(error.terms(binding).front());
    }
    if (result.empty())
      throw std::runtime_error{
          "--gp: no weighted observation has all these columns in the file of --coordinates"};
    return result;
  }
};

}  // namespace example::pest
