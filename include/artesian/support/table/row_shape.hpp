#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include <artesian/support/number.hpp>
#include <artesian/support/table/column_names.hpp>
#include <artesian/support/table/date_parser.hpp>
#include <artesian/support/table/table_records.hpp>

// Classifies rows by the types of their cells.
namespace artesian::detail {

enum class CellType { missing, text, number, date };

constexpr bool is_value(CellType type) {
  return type == CellType::number || type == CellType::date;
}

inline CellType classify_cell(std::string_view text) {
  if (is_missing(text)) return CellType::missing;
  if (parse_date(text).is_date()) return CellType::date;
  return parse_cell(strip_comparison(text).first) ? CellType::number : CellType::text;
}

inline bool holds_value(const Field& field) { return is_value(classify_cell(field.text)); }

/// The types of a row's cells.
class RowShape {
 public:
  RowShape() = default;

  explicit RowShape(const Record& record) : width_{record.width} {
    types_.reserve(record.fields.size());
    for (const Field& field : record.fields) types_.push_back(classify_cell(field.text));
  }

  std::size_t size() const { return types_.size(); }
  std::size_t width() const { return width_; }
  std::ptrdiff_t count_values() const {
    return std::count_if(types_.begin(), types_.end(), is_value);
  }

  CellType operator[](std::size_t column) const {
    return column < size() ? types_[column] : CellType::missing;
  }

  /// The first column with a number or a date; `size()` if there is none.
  std::size_t find_first_value() const {
    return static_cast<std::size_t>(std::find_if(types_.begin(), types_.end(), is_value) -
                                    types_.begin());
  }

  std::optional<std::size_t> find(CellType type) const {
    const auto found = std::find(types_.begin(), types_.end(), type);
    if (found == types_.end()) return std::nullopt;
    return static_cast<std::size_t>(found - types_.begin());
  }

  /// Whether `record` has as many cells, apart from empty ones at the end.
  bool has_width_of(const Record& record) const {
    return record.fields.size() >= width_ && record.width <= size();
  }

 private:
  std::vector<CellType> types_;
  std::size_t width_ = 0;
};

/// Whether a line starts like "#2", and not like a date or a decimal that was commented out.
inline bool starts_with_numbered_name(std::string_view line) {
  const std::size_t end = std::min(line.find_first_not_of("0123456789", 1), line.size());
  return line.starts_with('#') && end > 1 && end < 8 && line.find_first_of("-/.", end) != end;
}

/// A unit such as "m3/s" or "[ft]", or a field format such as "14n".
inline bool is_unit(const Field& field) {
  const std::string_view text = field.text;
  if (is_missing(text)) return false;
  const bool is_format = text.size() > 1 &&
                         text.find_first_not_of("0123456789") == text.size() - 1 &&
                         is_one_of(text.substr(text.size() - 1), {"s", "d", "n"});
  return is_format || text.starts_with('[') ||
         (text.starts_with('(') && std::any_of(text.begin(), text.end(), is_letter)) ||
         (is_letter(text.front()) && text.find('/') != std::string_view::npos) ||
         is_one_of(text,
                   {"-", "(-)", "%", "m", "cm", "mm", "km", "ft", "in", "s", "h", "d", "days"});
}

/// Whether a row between the header and the data describes the columns. Above dated rows, any row
/// without a value or a mistyped date does; above other rows, only one that consists of units.
inline bool is_units_row(const Record& record, const RowShape& data) {
  const auto& fields = record.fields;
  if (std::any_of(fields.begin(), fields.end(), holds_value)) return false;
  const auto unit_count = std::count_if(fields.begin(), fields.end(), is_unit);
  const auto filled_count =
      std::count_if(fields.begin(), fields.end(), [](auto& f) { return !f.text.empty(); });
  if (unit_count >= 2 && unit_count == filled_count) return true;
  const auto date = data.find(CellType::date);
  if (!date || *date >= fields.size()) return false;
  const std::string_view text = fields[*date].text;
  if (std::count_if(text.begin(), text.end(), is_digit) >= 4) return false;
  // A named row whose date is still unknown is data.
  return *date == 0 || fields.front().text.empty() || is_unit(fields[*date]);
}

/// Whether the cells after the first `named_count` continue a remark that contains the separator.
/// Types that differ from those of `data` would indicate shifted cells instead.
inline bool has_split_remark(const Record& record, const RowShape& data, std::size_t named_count) {
  const RowShape shape{record};
  if (data.count_values() == 0 || shape[named_count - 1] != CellType::text) return false;
  for (std::size_t column = 0; column < shape.size(); ++column) {
    const bool is_shifted = is_value(shape[column])
                                ? !is_value(data[column])
                                : shape[column] == CellType::text && is_value(data[column]);
    if (is_shifted) return false;
  }
  return true;
}

/// Whether a row could be a closing remark such as "END OF DATA", given that no data follow it.
inline bool is_footer_row(const Record& record, const RowShape& data, bool follows_empty_row) {
  const std::string_view text = record.fields.front().text;
  const bool fits = data.has_width_of(record);
  if (data.size() < 2 || (fits && record.width > 1) || is_missing(text)) return false;
  // Another separator, or a leading digit, indicates a malformed row of data.
  if (is_digit(text.front()) || text.find_first_of(";\t") != std::string_view::npos) return false;
  if (std::any_of(record.fields.begin(), record.fields.end(), holds_value)) return false;
  const std::size_t word_count = split_words(text).size();
  if (is_value(data[0])) return !fits || word_count > 1;
  // In a column of names, a short text is more likely a name whose row is incomplete.
  if (fits || record.width > 1) return false;
  return word_count > 2 && (follows_empty_row || std::none_of(text.begin(), text.end(), is_digit));
}

}  // namespace artesian::detail
