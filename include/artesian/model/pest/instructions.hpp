#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/model/pest/instruction.hpp>

namespace artesian {

namespace detail {
class LineReader;
}  // namespace detail

/// A PEST instruction file: the locations of the observations in a model's output file.
class PestInstructions {
 public:
  /// An observation that the instructions read.
  struct Name {
    std::string name;      ///< In lower case.
    std::size_t line = 0;  ///< In the instruction file, from 1.
  };

  /// Parses `text`, and throws if it is invalid. `source` names it in messages.
  ARTESIAN_DECL PestInstructions(std::string_view text, std::string source);

  /// The name of the file in messages.
  const std::string& source() const { return source_; }

  /// The observations, in the order in which they are read.
  const std::vector<Name>& names() const { return names_; }

  /// One value for each name, from the text of an output file. `delimiters` count as blanks.
  ARTESIAN_DECL std::vector<double> read(std::string_view output, std::string_view output_source,
                                         std::string_view delimiters = {}) const;

 private:
  using Instruction = detail::Instruction;
  using Kind = Instruction::Kind;

  ARTESIAN_DECL void parse_line(const detail::LineReader& lines);
  ARTESIAN_DECL char get_closing_character(char opener) const;
  ARTESIAN_DECL std::size_t measure_item(std::string_view remainder,
                                         const detail::LineReader& lines) const;
  ARTESIAN_DECL Instruction parse_item(std::string_view text, const detail::LineReader& lines);
  ARTESIAN_DECL void parse_observation(Instruction& item, const detail::LineReader& lines);

  // Zero for anything else.
  ARTESIAN_DECL static std::size_t parse_positive(std::string_view digits);

  std::string source_;
  char delimiter_ = '~';
  std::vector<Instruction> items_;
  std::vector<Name> names_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/model/pest/instructions.ipp>
#endif
