#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <artesian/support/table/column_names.hpp>
#include <artesian/support/table/row_shape.hpp>
#include <artesian/support/table/table_records.hpp>

namespace artesian::detail {

/// The first rows of a text, as one separator splits them. The data are the longest run of rows
/// with the same shape, extended to the first row that resembles them; the header is above them.
class TableSample {
 public:
  TableSample(std::string_view text, char separator, TextPosition start)
      : text_{text}, separator_{separator} {
    read_rows(start);
    if (rows_.empty()) return;
    if (find_longest_run()) {
      const auto is_data = [this](const Row& row) { return resembles_data(row); };
      const Row* first = std::find_if(rows_.data(), rows_.data() + typical_row_, is_data);
      first_data_row_ = static_cast<std::size_t>(first - rows_.data());
    } else {
      find_median_width();
    }
  }

  bool empty() const { return rows_.empty(); }
  bool has_values() const { return first_data_row_.has_value(); }

  /// The shape of a typical row of data.
  const RowShape& data_shape() const { return rows_[typical_row_].shape; }

  /// Whether the separator splits the data. Blanks do not split rows that are only text.
  bool splits_data() const {
    return !empty() && data_shape().size() > 1 && (separator_ != blanks || first_data_row_);
  }

  /// The best row of names that has the width of the data.
  std::optional<Record> find_header() const {
    if (!first_data_row_) return find_header_above_text();
    if (auto header = find_header_above(*first_data_row_)) return header;
    // Undated details such as "Elevation,12.5" resemble data, but an empty row ends them.
    if (data_shape().find(CellType::date)) return std::nullopt;
    for (std::size_t row = *first_data_row_ + 1; row < typical_row_; ++row) {
      if (rows_[row].block > rows_[row - 1].block && is_header(rows_[row].record)) {
        return rows_[row].record;
      }
    }
    return std::nullopt;
  }

  /// The row just above the data, so that errors name the right rows if no header fits. Below a
  /// title, it is the first row itself, whose later names may be numbers.
  const Record& get_nearest_header() const {
    std::size_t first = first_data_row_.value_or(0);
    const auto is_data = [this](const RowShape& row) {
      return row.size() > 1 && is_value(row[key_column_]);
    };
    while (first > 0 && is_data(rows_[first - 1].shape)) --first;
    const bool below_title = first > 0 && rows_[first - 1].record.width == 1 && key_column_ > 0;
    return rows_[first == 0 || below_title ? first : first - 1].record;
  }

  /// The line of an earlier header with mostly the same names as `header` and data of its own.
  std::optional<std::size_t> find_earlier_table(const Record& header) const {
    const auto is_in_header = [&](const Field& field) {
      const auto is_equal = [&](const Field& other) { return other.text == field.text; };
      return !field.text.empty() &&
             std::any_of(header.fields.begin(), header.fields.end(), is_equal);
    };
    for (std::size_t row = 0; row + 1 < rows_.size(); ++row) {
      const Record& record = rows_[row].record;
      if (rows_[row + 1].record.start.line >= header.start.line) break;
      if (record.width < 2 || rows_[row + 1].shape.count_values() == 0) continue;
      const auto shared_count =
          std::count_if(record.fields.begin(), record.fields.end(), is_in_header);
      if (2 * static_cast<std::size_t>(shared_count) > record.width) return record.start.line;
    }
    return std::nullopt;
  }

  /// The last line of `header` and the rows of units that follow it.
  std::size_t find_last_header_line(const Record& header) const {
    std::size_t line = header.start.line;
    for (const Row& row : std::span{rows_}.first(first_data_row_.value_or(0))) {
      if (row.record.start.line <= line) continue;
      if (!is_units_row(row.record, data_shape())) break;
      line = row.record.start.line;
    }
    return line;
  }

 private:
  struct Row {
    Record record;
    RowShape shape;
    std::size_t block;  // Empty rows separate the blocks.
  };

  struct Comment {
    TextPosition start;
    std::size_t block;
  };

  void read_rows(TextPosition start) {
    constexpr std::size_t max_row_count = 400;
    constexpr std::size_t max_field_count = 200'000;
    constexpr std::size_t min_row_count = 8;
    RecordScanner scanner{text_, separator_, start};
    std::size_t field_count = 0;
    std::size_t block = 0;
    Record record;
    while (rows_.size() < max_row_count &&
           (field_count < max_field_count || rows_.size() < min_row_count) &&
           scanner.next(record)) {
      if (record.is_comment && starts_with_numbered_name(get_line(text_, record.start))) {
        const Record named = split_record(text_, separator_, record.start);
        if (named.width > 1 && !rows_.empty()) rows_.push_back({named, RowShape{named}, block});
      } else if (record.is_comment) {
        const std::string_view line = get_line(text_, record.start);
        if (line.starts_with('#') && line.find_first_not_of("# \t") != std::string_view::npos) {
          comments_.push_back({record.start, block});
        }
      } else if (record.width == 0) {
        ++block;
      } else {
        field_count += record.fields.size();
        rows_.push_back({record, RowShape{record}, block});
      }
    }
  }

  // Among runs of equal length the later one wins, because export details come first.
  bool find_longest_run() {
    const auto get_signature = [this](std::size_t row) {
      const RowShape& shape = rows_[row].shape;
      return std::pair{shape.size(), shape.find_first_value()};
    };
    std::size_t max_score = 0;
    std::span<const Row> run;
    for (std::size_t first = 0, last = 0; first < rows_.size(); first = last) {
      while (last < rows_.size() && get_signature(last) == get_signature(first)) ++last;
      const auto [size, first_value] = get_signature(first);
      // Lone numbers above a header must not outweigh a short table.
      const std::size_t score = (last - first) * std::min<std::size_t>(size, 2);
      if (first_value == size || score < max_score) continue;
      max_score = score;
      run = std::span{rows_}.subspan(first, last - first);
    }
    if (run.empty()) return false;
    const auto typical = std::max_element(run.begin(), run.end(), [](const Row& a, const Row& b) {
      return a.shape.count_values() < b.shape.count_values();
    });
    typical_row_ = static_cast<std::size_t>(&*typical - rows_.data());
    key_column_ = data_shape().find_first_value();

    // A run that most later rows contradict belongs to the export details.
    const auto later =
        std::span{rows_}.subspan(static_cast<std::size_t>(run.data() - rows_.data()));
    const auto matching_count = std::count_if(later.begin(), later.end(), [this](const Row& row) {
      return key_column_ < row.shape.size() && row.shape[key_column_] != CellType::text;
    });
    return 2 * matching_count >= std::ssize(later);
  }

  // Titles come first, so the typical row of a table of text is a median one of the later half.
  void find_median_width() {
    std::vector<std::size_t> later;
    const auto is_narrower = [this](std::size_t a, std::size_t b) {
      return rows_[a].shape.size() < rows_[b].shape.size();
    };
    for (std::size_t row = rows_.size() / 2; row < rows_.size(); ++row) {
      later.insert(std::upper_bound(later.begin(), later.end(), row, is_narrower), row);
    }
    typical_row_ = later[later.size() / 2];
    key_column_ = 0;
  }

  bool resembles_data(const Row& row) const {
    const RowShape& data = data_shape();
    if (row.record.fields.front().text.ends_with(':')) return false;
    std::ptrdiff_t shared_count = 0;
    for (std::size_t column = 0; column < data.size(); ++column) {
      if (is_value(data[column]) && row.shape[column] == data[column]) ++shared_count;
    }
    if (const auto date = data.find(CellType::date)) {
      // A date alone, after a label, may be an export detail.
      const bool only_date =
          (*date == 0 || data.count_values() == 1) && data.has_width_of(row.record);
      return row.shape.find(CellType::date) == date && (shared_count > 1 || only_date);
    }
    return data.has_width_of(row.record) && row.shape[key_column_] == data[key_column_];
  }

  static std::ptrdiff_t count_names(const Record& record) {
    return std::count_if(record.fields.begin(), record.fields.end(),
                         [](const Field& f) { return !is_missing(f.text); });
  }

  bool is_header(const Record& record) const {
    const auto& fields = record.fields;
    if (!data_shape().has_width_of(record) || count_names(record) == 0) return false;
    const bool lacks_value = key_column_ > 0 && is_missing(fields[key_column_].text) &&
                             data_shape()[key_column_] == CellType::number;  // So it is data.
    const bool keeps_separator = fields.front().text.ends_with(',');         // As in "a,<tab>b".
    return !lacks_value && !keeps_separator &&
           std::none_of(fields.begin(), fields.end(), holds_value);
  }

  bool names_date_column(const Record& record) const {
    const auto date = data_shape().find(CellType::date);
    return date && is_date_name(record.fields[*date].text);
  }

  // The criteria for a header, the most important first.
  auto rank_header(const Record& record, std::size_t block, bool is_comment) const {
    const std::string_view first = record.fields.front().text;
    const bool is_setting = first.ends_with(':') || first.find('=') != std::string_view::npos;
    const bool dated = names_date_column(record);
    return std::tuple{!is_setting, !is_comment || dated, block,           dated,
                      !is_comment, count_names(record),  record.width > 1};
  }

  std::optional<Record> find_header_above(std::size_t first_row) const {
    std::optional<Record> best;
    decltype(rank_header({}, 0, false)) best_rank;
    const auto consider = [&](const Record& record, std::size_t block, bool is_comment) {
      const auto rank = rank_header(record, block, is_comment);
      if (best && rank <= best_rank) return;
      best = record;
      best_rank = rank;
    };
    for (const Row& row : std::span{rows_}.first(first_row)) {
      if (is_header(row.record)) consider(row.record, row.block, false);
    }
    // A comment can be the header if it is the last above the data, or names their date column.
    const std::size_t data_line = rows_[first_row].record.start.line;
    const std::size_t text_line = first_row > 0 ? rows_[first_row - 1].record.start.line : 0;
    bool is_last = true;
    for (std::size_t index = comments_.size(); index-- > 0;) {
      const auto [start, block] = comments_[index];
      if (start.line > data_line) continue;
      const Record record = split_header(text_, separator_, start, data_shape().size());
      const bool is_adjacent = is_last && start.line > text_line;
      if (is_header(record) && (names_date_column(record) || (is_adjacent && !best))) {
        consider(record, block, true);
      }
      is_last = false;
    }
    return best;
  }

  std::optional<Record> find_header_above_text() const {
    for (const Row& row : rows_) {
      if (is_header(row.record) && (row.record.width > 1 || data_shape().width() == 1)) {
        return row.record;
      }
    }
    return std::nullopt;
  }

  std::string_view text_;
  char separator_;
  std::vector<Row> rows_;
  std::vector<Comment> comments_;
  std::size_t typical_row_ = 0;
  std::size_t key_column_ = 0;                 // The typical row's first column with a value.
  std::optional<std::size_t> first_data_row_;  // Absent if the data are all text.
};

}  // namespace artesian::detail
