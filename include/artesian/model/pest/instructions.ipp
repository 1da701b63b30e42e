#pragma once

#include <charconv>
#include <unordered_set>
#include <utility>

#include <artesian/model/pest/instructions.hpp>
#include <artesian/model/pest/output_reader.hpp>

namespace artesian {

PestInstructions::PestInstructions(std::string_view text, std::string source)
    : source_{std::move(source)} {
  detail::LineReader lines{text, source_};
  delimiter_ = lines.read_header_delimiter({"pif", "jif"}, "![]():&");
  while (lines.read_next()) parse_line(lines);
  std::unordered_set<std::string_view> seen;
  for (const auto& [name, line] : names_) {
    if (seen.insert(name).second) continue;
    detail::fail(source_, ", line ", line, ": observation ", detail::excerpt(name),
                 " is read a second time");
  }
}

std::vector<double> PestInstructions::read(std::string_view output, std::string_view output_source,
                                           std::string_view delimiters) const {
  return detail::OutputReader{output, output_source, source_, delimiters}.read(items_);
}

void PestInstructions::parse_line(const detail::LineReader& lines) {
  std::string_view remainder = detail::trim(lines.line());
  bool starts_line = !remainder.starts_with('&');
  if (!starts_line && items_.empty()) lines.throw_error("'&' has no line to continue");
  if (!starts_line) remainder = detail::trim(remainder.substr(1));
  for (; !remainder.empty(); starts_line = false) {
    const std::string_view text = remainder.substr(0, measure_item(remainder, lines));
    remainder = detail::trim(remainder.substr(text.size()));
    Instruction item = parse_item(text, lines);
    if (starts_line && item.kind == Kind::secondary) item.kind = Kind::primary;
    if (starts_line && item.kind != Kind::primary && item.kind != Kind::advance) {
      lines.throw_error("a line must start with lN, a marker or &, not ", detail::excerpt(text));
    }
    items_.push_back(std::move(item));
    lines.check_count(items_.size());
  }
}

char PestInstructions::get_closing_character(char opener) const {
  if (opener == delimiter_ || opener == '!') return opener;
  if (opener == '[') return ']';
  return opener == '(' ? ')' : ' ';
}

std::size_t PestInstructions::measure_item(std::string_view remainder,
                                           const detail::LineReader& lines) const {
  const char close = get_closing_character(remainder.front());
  const std::size_t end = close == ' ' ? 0 : remainder.find(close, 1);
  if (end == std::string_view::npos) {
    lines.throw_error(detail::excerpt(remainder), " lacks its closing ", close);
  }
  if (close == remainder.front()) return end + 1;
  return std::min(remainder.find_first_of(std::string{" \t![("} + delimiter_, end + 1),
                  remainder.size());
}

detail::Instruction PestInstructions::parse_item(std::string_view text,
                                                 const detail::LineReader& lines) {
  Instruction item{.text = std::string{text}, .line = lines.line_number()};
  const char opener = detail::to_lower(text.front());
  if (opener == delimiter_) {
    item.kind = Kind::secondary;
    if (item.marker().empty()) lines.throw_error("the marker ", detail::excerpt(text), " is empty");
  } else if (get_closing_character(opener) != ' ') {
    parse_observation(item, lines);
  } else if (opener == 'w' && text.size() == 1) {
    item.kind = Kind::whitespace;
  } else {
    item.kind = opener == 't' ? Kind::tab : Kind::advance;
    item.first = parse_positive(text.substr(1));
    if ((opener != 'l' && opener != 't') || item.first == 0) {
      lines.throw_error(detail::excerpt(text), " is no instruction; there are lN, tN, w, ",
                        delimiter_, "marker", delimiter_, ", !name!, [name]a:b and (name)a:b");
    }
  }
  return item;
}

void PestInstructions::parse_observation(Instruction& item, const detail::LineReader& lines) {
  const std::string_view text = item.text;
  const std::size_t close = text.find(get_closing_character(text.front()), 1);
  std::string name = detail::to_lower(detail::trim(text.substr(1, close - 1)));
  if (name.empty()) lines.throw_error(detail::excerpt(text), " names no observation");
  item.is_observation = name != "dum";
  if (item.is_observation) names_.push_back({std::move(name), item.line});
  item.kind = Kind::free;
  if (text.front() == '!') return;
  item.kind = text.front() == '[' ? Kind::fixed : Kind::semi_fixed;
  const std::string_view range = text.substr(close + 1);
  const std::size_t colon = range.find(':');
  item.first = parse_positive(range.substr(0, colon));
  item.last = colon == std::string_view::npos ? 0 : parse_positive(range.substr(colon + 1));
  if (item.first == 0 || item.last < item.first) {
    lines.throw_error(detail::excerpt(text), " needs columns a:b, with 1 <= a <= b");
  }
}

std::size_t PestInstructions::parse_positive(std::string_view digits) {
  std::size_t value = 0;
  const char* last = digits.data() + digits.size();
  return std::from_chars(digits.data(), last, value).ptr == last ? value : 0;
}

}  // namespace artesian
