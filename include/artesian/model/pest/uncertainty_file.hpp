#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/model/pest/control.hpp>
#include <artesian/model/pest/matrix_file.hpp>
#include <artesian/model/pest/text.hpp>
#include <artesian/support/text.hpp>

namespace artesian::detail {

/// Reads PEST's uncertainty file (`.unc`) as a block diagonal covariance.
class UncertaintyFileReader {
 public:
  /// `ordered_names` are those of the control file. `load` gives the files that the blocks name.
  /// The arguments must outlive the reader.
  UncertaintyFileReader(std::string_view text, const std::string& source,
                        std::span<const std::string> ordered_names, const PestTableLoader& load)
      : lines_{text, source}, ordered_names_{ordered_names}, load_{&load}, matrix_{source} {}

  PestMatrix read() && {
    LineReader{lines_}.read_first_line();  // Rejects what is not text.
    for (std::string_view words = read_line(); !words.empty(); words = read_line()) {
      const bool is_start = equals_ignore_case(take_word(words), "start");
      const std::string kind = to_lower(take_word(words));
      if (is_start && kind == "standard_deviation") {
        read_standard_deviations();
      } else if (is_start && kind == "covariance_matrix") {
        read_covariance_block();
      } else {
        lines_.throw_error(
            "expected START STANDARD_DEVIATION or START COVARIANCE_MATRIX, but found ",
            excerpt(trim(lines_.line())));
      }
    }
    matrix_.column_names = matrix_.row_names;
    return std::move(matrix_);
  }

 private:
  // The next line that is not blank; empty at the end of the file.
  std::string_view read_line() {
    while (lines_.read_next()) {
      if (const std::string_view words = strip_comment(lines_.line()); !words.empty()) return words;
    }
    return {};
  }

  // Sets the next line's two words, and returns false at the end of the block.
  bool read_pair(std::string& key, std::string& value) {
    std::string_view words = read_line();
    if (words.empty()) lines_.throw_error("the last block has no END");
    key = to_lower(take_word(words));
    value = take_word(words);
    return key != "end";
  }

  double parse_positive(const std::string& key, const std::string& text) const {
    const double value = parse_control_number(text).value_or(0);
    if (value <= 0)
      lines_.throw_error(excerpt(key), " needs a positive number, but has ", excerpt(text));
    return value;
  }

  std::int32_t get_next_index() const {
    lines_.check_count(matrix_.row_names.size());
    return static_cast<std::int32_t>(matrix_.row_names.size());
  }

  void read_standard_deviations() {
    const std::size_t first = matrix_.entries.size();
    double multiplier = 1;
    for (std::string key, value; read_pair(key, value);) {
      const double sd = parse_positive(key, value);
      if (key == "std_multiplier") {
        multiplier = sd;
        continue;
      }
      matrix_.entries.push_back({get_next_index(), get_next_index(), sd * sd});
      matrix_.row_names.push_back(key);
    }
    for (PestMatrix::Entry& entry : std::span{matrix_.entries}.subspan(first))
      entry.value *= multiplier * multiplier;
  }

  std::size_t find_ordered_index(const std::string& name) const {
    const auto index = find_name(ordered_names_, name);
    if (!index) lines_.throw_error(excerpt(name), " is not in the control file");
    return to_size(*index);
  }

  std::vector<std::string> read_name_list(const std::string& file) const {
    const std::string text = (*load_)(file);
    std::vector<std::string> names;
    for (LineReader list{text, file}; list.read_next();) {
      std::string_view words = strip_comment(list.line());
      if (!words.empty()) names.push_back(to_lower(take_word(words)));
    }
    return names;
  }

  void read_covariance_block() {
    std::string file;
    double multiplier = 1;
    std::vector<std::string> names;
    std::optional<std::size_t> first;
    std::optional<std::size_t> last;
    for (std::string key, value; read_pair(key, value);) {
      if (key == "file") {
        file = value;
      } else if (key == "variance_multiplier") {
        multiplier = parse_positive(key, value);
      } else if (key == "first_parameter" || key == "last_parameter") {
        (key == "first_parameter" ? first : last) = find_ordered_index(value);
      } else if (key == "parameter_list_file") {
        names = read_name_list(value);
      } else {
        lines_.throw_error(excerpt(key), " is no keyword of a COVARIANCE_MATRIX block");
      }
    }
    if (file.empty()) lines_.throw_error("the block names no FILE");
    if (first.has_value() != last.has_value() || first > last)
      lines_.throw_error(
          "the block needs both FIRST_PARAMETER and LAST_PARAMETER, in order, or neither");
    if (first && last) names.assign(&ordered_names_[*first], &ordered_names_[*last] + 1);
    const PestMatrix block = parse_pest_matrix((*load_)(file), file);
    if (names.empty()) names = block.row_names;
    if (block.row_names != block.column_names || names.size() != block.row_names.size())
      lines_.throw_error(file, " must have ", names.size(), " rows, and columns of the same names");
    const std::int32_t offset = get_next_index();
    for (const auto& [row, column, value] : block.entries)
      matrix_.entries.push_back({offset + row, offset + column, multiplier * value});
    matrix_.row_names.insert(matrix_.row_names.end(), names.begin(), names.end());
  }

  LineReader lines_;
  std::span<const std::string> ordered_names_;
  const PestTableLoader* load_;
  PestMatrix matrix_;
};

}  // namespace artesian::detail
