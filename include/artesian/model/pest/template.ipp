#pragma once

#include <utility>

#include <artesian/model/pest/template.hpp>
#include <artesian/model/pest/text.hpp>

namespace artesian {

PestTemplate::PestTemplate(std::string_view text, std::string source) : source_{std::move(source)} {
  detail::LineReader lines{text, source_};
  const char delimiter = lines.read_header_delimiter({"ptf", "jtf"});
  const std::string_view body = lines.remainder();
  while (lines.read_next()) {
    find_spans(lines, delimiter, static_cast<std::size_t>(lines.line().data() - body.data()));
  }
  body_ = body;
}

void PestTemplate::find_spans(const detail::LineReader& lines, char delimiter, std::size_t offset) {
  const std::string_view line = lines.line();
  for (std::size_t open = line.find(delimiter); open != std::string_view::npos;) {
    const std::size_t close = line.find(delimiter, open + 1);
    if (close == std::string_view::npos) {
      lines.throw_error("the delimiter in column ", open + 1,
                        " is unpaired: ", detail::excerpt(line.substr(open)));
    }
    const std::string_view name = detail::trim(line.substr(open + 1, close - open - 1));
    if (name.empty()) lines.throw_error("the span in column ", open + 1, " names no parameter");
    spans_.push_back(
        {detail::to_lower(name), lines.line_number(), offset + open, close + 1 - open});
    lines.check_count(spans_.size());
    open = line.find(delimiter, close + 1);
  }
}

}  // namespace artesian
