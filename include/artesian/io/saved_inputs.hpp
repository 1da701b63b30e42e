#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/core/parameters.hpp>
#include <artesian/numerics/statistics/normal.hpp>
#include <artesian/support/serialization/binary.hpp>

// The parameters and observations in a saved posterior. A change here needs a new format version.
namespace artesian::detail {

template <class... Values>
void write_all(BinaryWriter& out, const Values&... values) {
  (out.write(values), ...);
}

template <class... Values>
void read_all(BinaryReader& in, Values&... values) {
  ((values = in.read<Values>()), ...);
}

/// The stored form of a prior, which may be arbitrary code: its support, and its coordinate at
/// evenly spaced standard normal variates, with linear interpolation between them.
template <bool Logarithmic>
struct TabulatedPrior {
  static constexpr bool logarithmic = Logarithmic;
  static constexpr double max_z = 5;

  Interval range;
  std::vector<double> table;
  Index knot_count = std::ssize(table);
  double step = 2 * max_z / static_cast<double>(knot_count - 1);

  Interval support() const { return range; }

  double log_density(double x) const {
    if (x == range.lower || x == range.upper)
      return not_a_number;  // Queried by `find_active_bound`.
    fail(
        "a loaded posterior keeps only the quantiles of its priors; calibrate with your own "
        "Parameters");
  }

  double cdf(double x) const {
    const double coordinate = logarithmic ? std::log(x) : x;
    const Index upper_index = std::ranges::upper_bound(table, coordinate) - table.begin();
    if (upper_index == 0 || upper_index == knot_count) return upper_index == 0 ? 0 : 1;
    const double fraction = (coordinate - at(table, upper_index - 1)) /
                            (at(table, upper_index) - at(table, upper_index - 1));
    return normal_cdf((static_cast<double>(upper_index - 1) + fraction) * step - max_z);
  }

  double quantile(double p) const {
    const double knot = (std::clamp(normal_quantile(p), -max_z, max_z) + max_z) / step;
    const Index lower_index = std::min(static_cast<Index>(knot), knot_count - 2);
    const double coordinate = std::lerp(at(table, lower_index), at(table, lower_index + 1),
                                        knot - static_cast<double>(lower_index));
    return logarithmic ? std::exp(coordinate) : coordinate;
  }
};

inline void write_parameters(BinaryWriter& out, const Parameters& parameters) {
  constexpr double max_z = TabulatedPrior<false>::max_z;
  const Index knot_count = parameters.size() <= 1000 ? 257 : 17;
  const double step = 2 * max_z / static_cast<double>(knot_count - 1);
  out.write(parameters.names());
  for (Index p = 0; p < parameters.size(); ++p) {
    const Prior& prior = parameters.prior(p);
    std::vector<double> table;
    for (Index k = 0; k < knot_count && !prior.fixed(); ++k) {
      const double coordinate =
          prior.coordinate(prior.quantile(normal_cdf(static_cast<double>(k) * step - max_z)));
      const double min_coordinate =
          prior.logarithmic() ? -700 : -1e300;  // A far quantile may underflow.
      table.push_back(std::clamp(coordinate, table.empty() ? min_coordinate : table.back(), 1e300));
    }
    write_all(out, prior.support().lower, prior.support().upper, prior.logarithmic(), table);
  }
  out.write(std::int64_t{std::ssize(parameters.groups())});
  for (const ParameterGroup& group : parameters.groups()) {
    // The map from a reduced field's parameters to its points is code.
    write_all(out, group.name,
              std::vector<std::int64_t>(group.indices.begin(), group.indices.end()),
              group.expand ? Matrix{} : group.points, group.logarithmic);
  }
}

/// Calls `add`, and reports its errors as corruption of the file.
template <std::invocable Add>
void add_or_throw_file_error(const BinaryReader& in, Add add) {
  try {
    add();
  } catch (const Error& error) {
    in.require(false, error.what());
  }
}

inline Parameters read_parameters(BinaryReader& in) {
  Parameters parameters;
  for (const std::string& name : in.read<std::vector<std::string>>()) {
    Interval range;
    bool logarithmic = false;
    std::vector<double> table;
    read_all(in, range.lower, range.upper, logarithmic, table);
    in.require(
        table.empty() || (table.size() >= 2 && range.lower < range.upper &&
                          std::ranges::all_of(table, [](double x) { return std::isfinite(x); }) &&
                          std::ranges::is_sorted(table)),
        "a prior is not valid");
    Prior prior = Fixed{range.lower};
    if (!table.empty())
      prior = logarithmic ? Prior{TabulatedPrior<true>{range, table}}
                          : Prior{TabulatedPrior<false>{range, table}};
    add_or_throw_file_error(in, [&] { parameters.add(name, prior); });
  }
  for (auto remaining = in.version() >= 4 ? in.read<std::int64_t>() : 0; remaining > 0;
       --remaining) {
    ParameterGroup group;
    std::vector<std::int64_t> indices;
    read_all(in, group.name, indices, group.points, group.logarithmic);
    group.indices.assign(indices.begin(), indices.end());
    add_or_throw_file_error(in, [&] { parameters.add_group(std::move(group)); });
  }
  return parameters;
}

inline void write_observations(BinaryWriter& out, const Observations& table) {
  write_all(out, table.covariate_names(), table.label_names(), table.groups(), table.names());
  for (Index row = 0; row < table.size(); ++row) {
    write_all(out, table.value(row), table.sd(row), table.group_name(row), table.fitted(row));
    for (const std::string& column : table.covariate_names())
      out.write(at(table.covariate(column), row));
    for (const std::string& column : table.label_names()) out.write(at(table.label(column), row));
    write_all(out, table.at_least(row), table.at_most(row),
              static_cast<std::uint8_t>(table.censoring(row)));
  }
}

inline Observations read_stored_observations(BinaryReader& in) {
  const auto read_optional = [&] {
    const auto x = in.read<double>();
    return std::isfinite(x) ? std::optional{x} : std::nullopt;
  };
  std::vector<std::string> covariates;
  std::vector<std::string> labels;
  std::vector<std::string> groups;
  read_all(in, covariates, labels, groups);
  // Placeholder rows restore the group indices, which in a subset need not follow the row order.
  Observations table;
  for (const std::string& group : groups)
    table.add({.name = concat('\0', table.size()), .group = group});
  for (const std::string& name : in.read<std::vector<std::string>>()) {
    Observation row{name, read_optional(), read_optional(), in.read<std::string>(),
                    !in.read<bool>()};
    for (const std::string& column : covariates) {
      if (const auto x = read_optional()) row.covariates[column] = *x;
    }
    for (const std::string& column : labels) row.labels[column] = in.read<std::string>();
    if (in.version() != 1) {
      row.at_least = read_optional();
      row.at_most = read_optional();
    }
    if (in.version() >= 5) row.censoring = static_cast<Censoring>(in.read<std::uint8_t>());
    in.require(row.censoring <= Censoring::above, "a censoring is unknown");
    add_or_throw_file_error(in, [&] { table.add(row); });
  }
  return table.subset(table.rows([&](Index row) { return row >= std::ssize(groups); }));
}

}  // namespace artesian::detail
