#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/io/missing_codes.hpp>
#include <artesian/support/table/column_names.hpp>
#include <artesian/support/table/table.hpp>

// Detects the rows that spreadsheets add to summarize other rows.
namespace artesian::detail {

enum class Statistic { sum, mean, min, max };

inline std::optional<Statistic> parse_statistic(std::string_view word) {
  if (word.size() < 3 || !is_letter(word.back())) return std::nullopt;
  if (is_one_of(word, {"total", "totals", "subtotal", "grandtotal", "sum", "totaal", "subtotaal",
                       "eindtotaal", "som", "summe", "gesamt", "gesamtsumme", "gesamtergebnis",
                       "insgesamt", "somme", "totaux", "totale", "suma"})) {
    return Statistic::sum;
  }
  if (is_one_of(word, {"mean", "average", "avg", "gemiddelde", "gemiddeld", "mittel", "mittelwert",
                       "durchschnitt", "moyenne", "promedio"})) {
    return Statistic::mean;
  }
  if (is_one_of(word, {"min", "minimum"})) return Statistic::min;
  if (is_one_of(word, {"max", "maximum"})) return Statistic::max;
  return std::nullopt;
}

/// The statistic that the first or the last word of `label` names. "total_flow" is one word.
inline std::optional<Statistic> find_statistic(std::string_view label) {
  const auto is_delimiter = [](char c) { return !is_letter(c) && !is_digit(c) && c != '_'; };
  while (!label.empty() && is_delimiter(label.back())) label.remove_suffix(1);
  label = {std::find_if_not(label.begin(), label.end(), is_delimiter), label.end()};
  const std::string_view first{label.begin(),
                               std::find_if(label.begin(), label.end(), is_delimiter)};
  const auto statistic = parse_statistic(first);
  if (statistic || first.size() == label.size()) return statistic;
  return parse_statistic(
      {std::find_if(label.rbegin(), label.rend(), is_delimiter).base(), label.end()});
}

class RunningStatistics {
 public:
  void add(double value) {
    sum_ += value;
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
    ++count_;
  }

  /// Whether `value` is that statistic of at least two values.
  bool matches(Statistic statistic, double value, double tolerance) const {
    const auto is_close = [&](double expected) { return std::abs(value - expected) <= tolerance; };
    if (count_ < 2) return false;
    if (statistic == Statistic::sum) return is_close(sum_);
    if (statistic == Statistic::mean) return is_close(sum_ / count_);
    return is_close(statistic == Statistic::min ? min_ : max_);
  }

 private:
  double sum_ = 0;
  double count_ = 0;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
};

/// Half a unit of the last decimal of `number`.
inline double compute_rounding_error(std::string_view number) {
  const std::size_t mark = number.find_last_of(".,");
  const std::size_t decimals = mark == std::string_view::npos ? 0 : number.size() - mark - 1;
  return 0.51 * std::pow(10.0, -static_cast<double>(std::min<std::size_t>(decimals, 9)));
}

/// Throws if a cell of `label_column` marks its row as a summary. If the column `names_rows`,
/// "Total" suffices, as does "Mean" in the last row. Other labels, such as "Total north", "Max" or
/// a blank last name, also need a value that matches the rows above. Only the last row may have
/// the value NaN, for none; it is then a summary only as a "Total".
inline void reject_summary_rows(const Table& table, std::ptrdiff_t label_column, bool names_rows,
                                std::ptrdiff_t value_column, std::span<const RowValue> values) {
  std::map<std::string_view, int> label_counts;
  std::ptrdiff_t blank_count = 0;
  std::string_view ordinary_label;  // Labels often repeat, and the lookup is slow.
  for (const auto& [row, value] : values) {
    const std::string_view label = table.text(row, label_column);
    if (label != ordinary_label && find_statistic(label)) {
      ++label_counts[label];
    } else {
      ordinary_label = label;
    }
    if (label.empty()) ++blank_count;
  }
  if (label_counts.empty() && blank_count != 1) return;

  RunningStatistics above;
  for (const auto& [row, value] : values) {
    const std::string_view label = table.text(row, label_column);
    const bool is_last = row + 1 == table.rows();
    const auto matches = [&, r = row, x = value](Statistic statistic) {
      return above.matches(statistic, x, compute_rounding_error(table.text(r, value_column)));
    };
    bool is_summary =
        names_rows && label.empty() && blank_count == 1 && is_last && matches(Statistic::sum);
    if (const auto statistic = find_statistic(label)) {
      const bool is_keyword =
          std::none_of(label.begin(), label.end(), is_digit) && parse_statistic(join_words(label));
      const bool by_name = names_rows && is_keyword && label_counts[label] == 1 &&
                           values.size() > 1 &&
                           (statistic == Statistic::sum ||
                            (statistic == Statistic::mean && is_last && !std::isnan(value)));
      is_summary = by_name || ((label_counts[label] == 1 || statistic == Statistic::sum) &&
                               value != 0 && matches(*statistic));
    }
    if (is_summary) {
      table.throw_cell_error(
          row, label_column, "marks a total or another summary of other rows; delete the ",
          "row or end the table above it with TableOptions::last_line, or rename it if ",
          "it is an observation");
    }
    above.add(value);
  }
}

}  // namespace artesian::detail
