#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/model/pest/control.hpp>
#include <artesian/model/pest/entries.hpp>
#include <artesian/model/pest/text.hpp>
#include <artesian/support/arrays.hpp>

// The rows of a control file's sections, from its lines and from external tables alike.
namespace artesian::detail {

struct PestColumn {
  /// `unapplied` columns have an effect in PEST++, so a value in one gets a note.
  enum class Use { required, optional, unapplied };

  std::string_view name;
  std::string_view alias = {};
  Use use = Use::required;
};

constexpr PestColumn make_optional_column(std::string_view name) {
  return {name, {}, PestColumn::Use::optional};
}

constexpr PestColumn make_unapplied_column(std::string_view name) {
  return {name, {}, PestColumn::Use::unapplied};
}

// In the order of a classic row, and then the columns that only external tables have. PEST++
// treats any other column as metadata.
inline constexpr auto parameter_columns =
    std::to_array<PestColumn>({{"parnme", "name"},
                               {"partrans", "transform"},
                               make_optional_column("parchglim"),
                               {"parval1", "value"},
                               {"parlbnd", "lower_bound"},
                               {"parubnd", "upper_bound"},
                               {"pargp", "group"},
                               make_optional_column("scale"),
                               make_optional_column("offset"),
                               make_optional_column("dercom"),
                               make_optional_column("partied"),
                               make_optional_column("standard_deviation"),
                               make_optional_column("mean"),
                               make_unapplied_column("cycle"),
                               make_unapplied_column("state_par_link")});
inline constexpr auto observation_columns =
    std::to_array<PestColumn>({{"obsnme", "name"},
                               {"obsval", "value"},
                               {"weight"},
                               {"obgnme", "group"},
                               make_optional_column("standard_deviation"),
                               make_optional_column("greater_than"),
                               make_optional_column("less_than"),
                               make_unapplied_column("lower_bound"),
                               make_unapplied_column("upper_bound"),
                               make_unapplied_column("drop_violations"),
                               make_unapplied_column("link_to"),
                               make_unapplied_column("cycle"),
                               make_unapplied_column("state_par_link")});
inline constexpr auto equation_columns =
    std::to_array<PestColumn>({{"pilbl", "name"},
                               {"equation"},
                               {"weight"},
                               {"obgnme", "group"},
                               make_optional_column("standard_deviation"),
                               make_optional_column("greater_than"),
                               make_optional_column("less_than"),
                               make_unapplied_column("drop_violations"),
                               make_unapplied_column("cycle")});
inline constexpr auto file_columns =
    std::to_array<PestColumn>({{"pest_file"}, {"model_file"}, make_unapplied_column("cycle")});

/// The cells of one row, by the names of their columns. It points into the text.
class PestRow {
 public:
  PestRow(std::span<const PestColumn> columns, std::vector<std::string_view> cells,
          std::string location)
      : columns_{columns}, cells_{std::move(cells)}, location_{std::move(location)} {
    cells_.resize(columns_.size());
  }

  /// The first `count` words of a line; any others are remarks.
  static PestRow split_words(std::span<const PestColumn> columns, std::size_t count,
                             std::string_view line, std::string location) {
    std::vector<std::string_view> cells(count);
    for (std::string_view& cell : cells) cell = take_word(line);
    return {columns, std::move(cells), std::move(location)};
  }

  const std::string& location() const { return location_; }

  /// It may be empty.
  std::string_view cell(std::string_view column) const {
    return at(cells_, std::ranges::find(columns_, column, &PestColumn::name) - columns_.begin());
  }

  std::string_view text(std::string_view column) const {
    if (cell(column).empty()) throw_error("lacks its ", column);
    return cell(column);
  }

  std::string name(std::string_view column) const { return to_lower(text(column)); }

  double number(std::string_view column) const { return parse_word(text(column), column); }

  double parse_word(std::string_view word, std::string_view role) const {
    const auto value = parse_control_number(word);
    if (!value)
      throw_error("has ", excerpt(word), " as its ", role, ", which is not a finite number");
    return *value;
  }

  bool has_value(std::string_view column) const {
    return !is_missing(cell(column)) && !equals_ignore_case(cell(column), "nan");
  }

  std::optional<double> optional_number(std::string_view column) const {
    return has_value(column) ? std::optional{number(column)} : std::nullopt;
  }

  /// As in PEST++, a `standard_deviation` that is not positive counts as missing.
  std::optional<double> parse_sd() const {
    const auto sd = optional_number("standard_deviation");
    return sd > 0.0 ? sd : std::nullopt;
  }

  template <class... Parts>
  [[noreturn]] void throw_error(const Parts&... reason) const {
    fail(location_, ": ", cells_.front().empty() ? "the row" : excerpt(cells_.front()), ' ',
         reason...);
  }

 private:
  std::span<const PestColumn> columns_;
  std::vector<std::string_view> cells_;
  std::string location_;
};

inline std::optional<PestParameter::Transform> parse_transform(std::string_view word) {
  constexpr std::array<std::string_view, 4> names{"none", "log", "fixed", "tied"};
  const auto index = std::ranges::find(names, to_lower(word)) - names.begin();
  if (index == std::ssize(names)) return std::nullopt;
  return static_cast<PestParameter::Transform>(index);
}

inline PestParameter parse_parameter(const PestRow& row) {
  const auto transform = parse_transform(row.text("partrans"));
  if (!transform) {
    row.throw_error("has the transform ", excerpt(row.cell("partrans")),
                    ", which is not none, log, fixed or tied");
  }
  return {.name = row.name("parnme"),
          .transform = *transform,
          .initial = row.number("parval1"),
          .lower = row.number("parlbnd"),
          .upper = row.number("parubnd"),
          .group = row.name("pargp"),
          .scale = row.optional_number("scale").value_or(1),
          .offset = row.optional_number("offset").value_or(0),
          .parent = to_lower(row.cell("partied")),
          .sd = row.parse_sd(),
          .location = row.location(),
          .mean = row.optional_number("mean")};
}

/// Of an observation or an equation, which have their name and value in different columns.
inline PestObservation parse_observation(const PestRow& row, std::string name,
                                         std::optional<double> value) {
  // One side of a range may be infinite.
  const bool no_lower =
      parse_number(row.cell("greater_than")) == -infinity && row.has_value("less_than");
  const bool no_upper =
      !no_lower && parse_number(row.cell("less_than")) == infinity && row.has_value("greater_than");
  return {.name = std::move(name),
          .value = value,
          .weight = row.number("weight"),
          .group = row.name("obgnme"),
          .sd = row.parse_sd(),
          .location = row.location(),
          .greater_than = no_lower ? std::nullopt : row.optional_number("greater_than"),
          .less_than = no_upper ? std::nullopt : row.optional_number("less_than")};
}

inline PestObservation parse_observation(const PestRow& row) {
  return parse_observation(row, row.name("obsnme"), row.optional_number("obsval"));
}

/// Removes one term, such as `- 2.0 * log(k)`, from the front of `sum`.
inline PestEquation::Term take_term(std::string_view& sum, bool first, const PestRow& row) {
  const std::string_view term_text = sum;
  PestEquation::Term term;
  const bool has_sign = sum.starts_with('-') || sum.starts_with('+');
  if (!has_sign && !first) row.throw_error("needs + or - before ", excerpt(sum));
  if (sum.starts_with('-')) term.factor = -1;
  sum = trim(sum.substr(has_sign ? 1 : 0));
  const std::size_t end = std::min(sum.find_first_of(" \t*"), sum.size());
  if (const std::string_view after = trim(sum.substr(end)); after.starts_with('*')) {
    term.factor *= row.parse_word(sum.substr(0, end), "factor");
    sum = trim(after.substr(1));
  }
  term.logarithmic = equals_ignore_case(sum.substr(0, 4), "log(");
  if (term.logarithmic) {
    const std::size_t close = sum.find(')');
    if (close == std::string_view::npos) row.throw_error("lacks the ) in ", excerpt(sum));
    term.parameter = to_lower(trim(sum.substr(4, close - 4)));
    sum.remove_prefix(close + 1);
  } else {
    term.parameter = to_lower(take_word(sum));
  }
  if (term.parameter.empty()) row.throw_error("names no parameter in ", excerpt(term_text));
  sum = trim(sum);
  return term;
}

inline PestEquation parse_equation(const PestRow& row) {
  const std::string_view text = row.text("equation");
  const std::size_t equals = text.rfind('=');
  if (equals == std::string_view::npos) row.throw_error("has no = in ", excerpt(text));
  const double value = row.parse_word(trim(text.substr(equals + 1)), "value");
  PestEquation equation{parse_observation(row, row.name("pilbl"), value)};
  std::string_view sum = trim(text.substr(0, equals));
  do {
    equation.terms.push_back(take_term(sum, equation.terms.empty(), row));
    if (equation.terms.size() > max_pest_items)
      row.throw_error("has over ", max_pest_items, " terms");
  } while (!sum.empty());
  return equation;
}

/// The cells of `label terms = value weight group`.
inline PestRow split_equation_line(std::string_view line, std::string location) {
  const std::string_view label = take_word(line);
  const std::size_t equals = line.find('=');
  std::string_view remainder = equals == std::string_view::npos ? "" : line.substr(equals + 1);
  take_word(remainder);
  const std::string_view equation =
      remainder.empty() ? line
                        : line.substr(0, static_cast<std::size_t>(remainder.data() - line.data()));
  const std::string_view weight = take_word(remainder);
  return {equation_columns, {label, equation, weight, take_word(remainder)}, std::move(location)};
}

inline PestFilePair parse_file_pair(const PestRow& row) {
  return {to_forward_slashes(row.text("pest_file")), to_forward_slashes(row.text("model_file")),
          row.location()};
}

}  // namespace artesian::detail
