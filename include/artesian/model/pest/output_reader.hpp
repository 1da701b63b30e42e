#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/model/pest/field_boundary.hpp>
#include <artesian/model/pest/instruction.hpp>
#include <artesian/model/pest/text.hpp>

namespace artesian::detail {

/// Executes instructions on the text of one output file.
class OutputReader {
  using Kind = Instruction::Kind;
  static constexpr std::size_t npos = std::string_view::npos;

 public:
  /// `delimiters` count as blanks. All texts must outlive the reader.
  OutputReader(std::string_view text, std::string_view source, std::string_view instruction_source,
               std::string_view delimiters)
      : lines_{text, source},
        source_{source},
        instruction_source_{instruction_source},
        blanks_{std::string{" \t"}.append(delimiters)},
        separators_{blanks_ + ','} {}

  std::vector<double> read(std::span<const Instruction> instructions) && {
    while (!instructions.empty()) {
      item_ = &instructions.front();
      instructions = instructions.subspan(execute(instructions));
    }
    return std::move(values_);
  }

 private:
  std::string_view line() const { return lines_.line(); }

  template <class... Parts>
  [[noreturn]] void throw_error(const Parts&... reason) const {
    fail(source_, ", line ", lines_.line_number(), ": ", reason..., " (", instruction_source_,
         ", line ", item_->line, ", ", excerpt(item_->text), ')');
  }

  // Returns how many instructions it has used.
  std::size_t execute(std::span<const Instruction> next) {
    switch (item_->kind) {
      case Kind::primary:
        return find_marked_line(next);
      case Kind::advance:
        for (std::size_t i = 0; i < item_->first; ++i) {
          if (!read_next_line()) throw_error("the file ends too soon");
        }
        break;
      case Kind::secondary:
        if (!advance_past_marker(*item_))
          throw_error("the marker is not in ", excerpt(line().substr(cursor_)));
        break;
      case Kind::whitespace:
        skip_whitespace();
        break;
      case Kind::tab:
        check_line_length(item_->first);
        if (item_->first < cursor_) throw_error("the cursor is already in column ", cursor_);
        cursor_ = item_->first;
        break;
      case Kind::fixed:
        read_fixed(next.size() > 1 ? &next[1] : nullptr);
        break;
      case Kind::semi_fixed:
        read_semi_fixed();
        break;
      case Kind::free:
        read_free(next.size() > 1 && next[1].kind == Kind::secondary ? next[1].marker() : "");
    }
    after_marker_ = item_->kind == Kind::secondary;
    previous_ = item_;
    return 1;
  }

  bool read_next_line() {
    cursor_ = 0;
    return lines_.read_next();
  }

  bool advance_past_marker(const Instruction& item) {
    const std::size_t found = line().find(item.marker(), cursor_);
    if (found != npos) cursor_ = found + item.marker().size();
    return found != npos;
  }

  // Finds the next line that has a primary marker and all the secondary ones that follow it.
  // Returns the number of those markers.
  std::size_t find_marked_line(std::span<const Instruction> next) {
    std::size_t count = 1;
    while (count < next.size() && next[count].kind == Kind::secondary) ++count;
    const std::size_t start = lines_.line_number();
    do {
      if (!read_next_line()) {
        throw_error("the file ends, and no line after line ", start, " has the marker",
                    count > 1 ? " and those that follow it" : "");
      }
    } while (!std::ranges::all_of(next.first(count),
                                  [this](auto& item) { return advance_past_marker(item); }));
    after_marker_ = true;
    previous_ = item_;
    return count;
  }

  void skip_whitespace() {
    const std::size_t blank = line().find_first_of(blanks_, cursor_);
    if (blank == npos) throw_error("there is no blank in ", excerpt(line().substr(cursor_)));
    cursor_ = std::min(line().find_first_not_of(blanks_, blank), line().size());
  }

  void check_line_length(std::size_t column) const {
    if (column > line().size()) throw_error("the line ends in column ", line().size());
  }

  // The index of the first character in the item's columns that is no separator.
  std::size_t find_field_start() const {
    check_line_length(item_->first);
    const std::size_t start =
        line().substr(0, item_->last).find_first_not_of(separators_, item_->first - 1);
    if (start == npos && item_->is_observation) throw_error("the columns are empty");
    return std::min(start, std::min(item_->last, line().size()) - 1);
  }

  bool is_separator(std::size_t index) const { return separators_.find(line()[index]) != npos; }

  std::size_t find_token_end(std::size_t start) const {
    return std::min(line().find_first_of(separators_, start), line().size());
  }

  // Whether `item` has fixed columns that contain exactly one token.
  bool is_single_token_field(const Instruction* item) const {
    if (item == nullptr || item->kind != Kind::fixed || item->first > line().size()) return false;
    const std::string_view field = line().substr(0, item->last);
    const std::size_t start = field.find_first_not_of(separators_, item->first - 1);
    return start != npos && field.find_first_not_of(separators_, find_token_end(start)) == npos;
  }

  void check_boundary(std::size_t index, bool between_fields) const {
    if (index == 0 || index == line().size() || is_separator(index - 1) || is_separator(index))
      return;
    std::size_t start = line().find_last_of(separators_, index) + 1;
    // Text that a marker has matched is a label, even if it ends in a digit.
    if (after_marker_ && cursor_ <= index) start = std::max(start, cursor_);
    const std::string_view left = line().substr(start, index - start);
    const std::string_view right = line().substr(index, find_token_end(index) - index);
    if (!splits_number(left, right, between_fields)) return;
    throw_error("the columns cut ", left.ends_with('-') ? "the minus sign off " : "",
                "a number, between ", excerpt(left), " and ", excerpt(right));
  }

  void read_fixed(const Instruction* next) {
    const std::size_t start = find_field_start();
    const std::string_view field = line().substr(0, item_->last);
    const std::size_t end = field.find_last_not_of(separators_) + 1;
    if (item_->is_observation) {
      check_boundary(start, is_single_token_field(previous_) && previous_->last == start);
      check_boundary(end, is_single_token_field(next) && next->first == end + 1);
    }
    read_value(start, end);
    cursor_ = field.size();
  }

  void read_semi_fixed() {
    const std::size_t inside = find_field_start();
    read_value(line().find_last_of(separators_, inside) + 1, find_token_end(inside));
  }

  void read_free(std::string_view next_marker) {
    const std::size_t start = line().find_first_not_of(separators_, cursor_);
    if (start == npos) throw_error("the line ends before the number");
    // To skip an empty cell would be to read the next column's value.
    if (after_marker_ && line()[cursor_ - 1] == ',' &&
        line().substr(0, start).find(',', cursor_) != npos) {
      if (item_->is_observation) throw_error("the cell after column ", cursor_, " is empty");
      if (next_marker.starts_with(',')) return;
    }
    std::size_t end = start + 1;
    while (end < line().size() && !is_separator(end) &&
           (next_marker.empty() || !line().substr(end).starts_with(next_marker))) {
      ++end;
    }
    read_value(start, end);
  }

  void read_value(std::size_t start, std::size_t end) {
    cursor_ = end;
    if (!item_->is_observation) return;
    const std::string_view token = line().substr(start, end - start);
    const auto value = parse_pest_number(token);
    if (!value) throw_error(excerpt(token), " in column ", start + 1, " is not a finite number");
    values_.push_back(*value);
  }

  LineReader lines_;
  std::string_view source_;
  std::string_view instruction_source_;
  std::string blanks_;
  std::string separators_;
  const Instruction* item_ = nullptr;
  const Instruction* previous_ = nullptr;
  std::size_t cursor_ = 0;  // The number of characters consumed on the current line.
  bool after_marker_ = false;
  std::vector<double> values_;
};

}  // namespace artesian::detail
