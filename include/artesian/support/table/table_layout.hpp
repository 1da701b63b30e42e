#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include <artesian/support/error.hpp>
#include <artesian/support/table/row_shape.hpp>
#include <artesian/support/table/table_options.hpp>
#include <artesian/support/table/table_records.hpp>
#include <artesian/support/table/table_sample.hpp>

// Finds a table's separator and header.
namespace artesian::detail {

struct Layout {
  char separator = no_separator;
  Record header = {};                ///< Has no fields if `column_names` replaces it.
  TextPosition body = {};            ///< The start of the record after the header.
  std::size_t last_header_line = 0;  ///< Includes the rows of units.
  RowShape data_shape = {};          ///< Of a typical row; empty if there is none.
};

class LayoutFinder {
 public:
  LayoutFinder(std::string_view text, std::string_view source, const TableOptions& options)
      : text_{text}, source_{source}, options_{&options} {
    if (options.separator) separators_ = {*options.separator};
  }

  Layout find() const {
    return options_->header_line || !options_->column_names.empty() ? apply_options() : infer();
  }

 private:
  // From the best to the worst.
  enum class Match { header_and_values, values, header_and_text, doubtful_header, no_header, none };

  static Match classify(const TableSample& sample, bool has_header) {
    if (has_header) return sample.has_values() ? Match::header_and_values : Match::header_and_text;
    if (const auto& fields = sample.get_nearest_header().fields; fields.size() > 1) {
      const bool plausible =
          sample.has_values() && std::none_of(fields.begin(), fields.end(), holds_value);
      return plausible ? Match::values : Match::doubtful_header;
    }
    const RowShape& shape = sample.data_shape();
    return shape.find(CellType::date) && shape.find(CellType::number) ? Match::no_header
                                                                      : Match::none;
  }

  Layout infer() const {
    std::optional<TableSample> best;
    char best_separator = no_separator;
    Match best_match = Match::none;
    for (const char separator : separators_) {
      // Blanks may only seem to split rows, inside one cell.
      if (separator == blanks && best_match == Match::header_and_text) break;
      TableSample sample{text_, separator, {}};
      if (sample.empty()) fail(source_, " holds no table: it has no row of column names");
      if (!sample.splits_data()) continue;
      const Match match = classify(sample, sample.find_header().has_value());
      if (match >= best_match) continue;
      best = std::move(sample);
      best_separator = separator;
      best_match = match;
      if (match == Match::header_and_values) break;
    }
    if (!best) {
      best_separator = options_->separator.value_or(no_separator);
      best.emplace(text_, best_separator, TextPosition{});
    }
    const Record header = best->find_header().value_or(best->get_nearest_header());
    if (best_match == Match::no_header || is_data_row(header, best->data_shape())) {
      fail(source_, ", line ", header.start.line, ": expected column names, but found ",
           excerpt(get_line(text_, header.start)), "; add a row of names, or set ",
           "TableOptions::column_names or TableOptions::header_line");
    }
    if (const auto line = best->find_earlier_table(header)) {
      fail(source_, ", line ", header.start.line, ": ", excerpt(get_line(text_, header.start)),
           " starts a second table, after that on line ", *line,
           "; select one with TableOptions::header_line and TableOptions::last_line");
    }
    return make_layout(*best, best_separator, header);
  }

  // Names may be numbers only if they count upwards, as years and column indices do.
  static bool is_data_row(const Record& record, const RowShape& data) {
    const RowShape shape{record};
    if (is_value(shape[0]) && !shape.find(CellType::text)) return true;
    if (shape.find_first_value() != data.find_first_value()) return false;
    double previous = -1;
    for (std::size_t column = 0; column < shape.size(); ++column) {
      if (!is_value(shape[column]) || shape[column] != data[column]) continue;
      const std::string_view text = record.fields[column].text;
      if (shape[column] == CellType::date || !has_only_digits(text)) return true;
      const double number = parse_number(text).value_or(0);
      if (number <= previous) return true;
      previous = number;
    }
    return false;
  }

  static Layout make_layout(const TableSample& sample, char separator, const Record& header) {
    if (sample.empty()) return {separator, header, header.end};
    return {separator, header, header.end, sample.find_last_header_line(header),
            sample.data_shape()};
  }

  Layout apply_options() const {
    const std::size_t line = options_->header_line.value_or(0);
    const TextPosition start = seek_line(text_, line);
    const TextPosition body = seek_line(text_, line + 1);
    const std::size_t name_count = options_->column_names.size();
    if (name_count == 0 && get_line(text_, start).empty()) {
      fail(source_, ": TableOptions::header_line is ", line, ", but that line is empty or absent");
    }
    std::optional<Layout> best;
    int best_score = -1;
    for (const char separator : separators_) {
      const TableSample sample{text_, separator, body};
      const RowShape shape = sample.empty() ? RowShape{} : sample.data_shape();
      const Record header = name_count > 0 ? Record{.start = {start.offset, line}, .end = body}
                                           : split_header(text_, separator, start, shape.size());
      const std::size_t width = name_count > 0 ? name_count : header.width;
      const bool fits =
          width <= shape.size() && std::max(width, header.fields.size()) >= shape.width();
      const bool splits = name_count > 0 ? shape.size() > 1 : width > 1;
      const int score = splits ? 1 + (fits ? 2 : 0) + (sample.has_values() ? 1 : 0) : 0;
      if (score <= best_score) continue;
      best = make_layout(sample, separator, header);
      best_score = score;
    }
    return *best;
  }

  std::string_view text_;
  std::string_view source_;
  const TableOptions* options_;
  std::vector<char> separators_{';', '\t', ',', '|', blanks};
};

}  // namespace artesian::detail
