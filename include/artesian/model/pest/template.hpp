#pragma once

#include <algorithm>
#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/support/error.hpp>
#include <artesian/support/excerpt.hpp>

namespace artesian {

namespace detail {
class LineReader;
}  // namespace detail

/// A PEST template: a model's input file with spans in which parameters are written.
class PestTemplate {
 public:
  /// A parameter space: the characters from one delimiter to the next.
  struct Span {
    std::string name;        ///< In lower case.
    std::size_t line = 0;    ///< In the template file, from 1.
    std::size_t offset = 0;  ///< Of its first character in the input file, in bytes.
    std::size_t width = 0;   ///< With both delimiters.
  };

  /// Parses `text`, and throws if it is invalid. `source` names it in messages.
  ARTESIAN_DECL PestTemplate(std::string_view text, std::string source);

  /// The name of the file in messages.
  const std::string& source() const { return source_; }

  /// The spans, in the order of the file.
  const std::vector<Span>& spans() const { return spans_; }

  /// The input file, with `get_text(i)` at the right-hand end of span `i`.
  template <std::invocable<std::size_t> Text>
  std::string fill(Text get_text) const {
    std::string file = body_;
    for (std::size_t i = 0; i < spans_.size(); ++i) {
      const Span& span = spans_[i];
      const auto& given = get_text(i);
      const std::string_view text{given};
      if (text.size() > span.width) {
        detail::fail(source_, ", line ", span.line, ": ", detail::excerpt(text),
                     " is wider than the span of ", detail::excerpt(span.name));
      }
      char* first = file.data() + span.offset;
      std::copy(text.begin(), text.end(), std::fill_n(first, span.width - text.size(), ' '));
    }
    return file;
  }

 private:
  ARTESIAN_DECL void find_spans(const detail::LineReader& lines, char delimiter,
                                std::size_t offset);

  std::string source_;
  std::string body_;
  std::vector<Span> spans_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/model/pest/template.ipp>
#endif
