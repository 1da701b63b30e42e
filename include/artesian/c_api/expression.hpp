#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/support/error.hpp>
#include <artesian/support/number.hpp>

// The text in which C and Fortran hosts give policies and options:
//
//   arguments = [argument {"," argument}]        sum     = product {"+" product}
//   argument  = [word "="] sum                   product = value {"*" value}
//   value     = word ["(" arguments ")"] | "[" arguments "]"
//
// A word is a name or a number, or any text in single or double quotes.
namespace artesian::detail {

struct Expression {
  enum class Kind { word, list, sum, product };

  Kind kind = Kind::list;
  std::string word = {};
  std::string key = {};                    ///< Of a named argument.
  std::vector<Expression> arguments = {};  ///< Or the elements, summands or factors.
};

class ExpressionParser {
 public:
  /// All of `text`, as a list.
  static Expression parse(std::string_view text) {
    ExpressionParser parser{text};
    Expression list{.arguments = parser.parse_arguments(0)};
    if (parser.peek() != 0) parser.throw_syntax_error("a comma or the end");
    return list;
  }

 private:
  using Kind = Expression::Kind;

  static constexpr int max_depth = 16;
  static constexpr std::string_view blanks = " \t\r\n";
  static constexpr std::string_view delimiters = " \t\r\n,=()[]+*'\"";

  explicit ExpressionParser(std::string_view text) : text_{text} {}

  [[noreturn]] void throw_syntax_error(std::string_view expected) const {
    fail("expected ", expected, " at character ", position_ + 1, " of '", text_.substr(0, 200),
         "'");
  }

  // Skips blanks. Zero at the end.
  char peek() {
    position_ = std::min(text_.find_first_not_of(blanks, position_), text_.size());
    return position_ < text_.size() ? text_[position_] : '\0';
  }

  bool consume(char character) {
    if (peek() != character) return false;
    ++position_;
    return true;
  }

  std::string parse_word() {
    const char first = peek();
    const std::size_t start = position_;
    if (first == '\'' || first == '"') {
      const std::size_t end = text_.find(first, start + 1);
      if (end == std::string_view::npos) throw_syntax_error("a closing quote for the one");
      position_ = end + 1;
      return std::string{text_.substr(start + 1, end - start - 1)};
    }
    const auto skip_to_delimiter = [&] {
      position_ = std::min(text_.find_first_of(delimiters, position_), text_.size());
    };
    consume('+');
    skip_to_delimiter();
    // The plus sign of an exponent, as in 1e+03 and Fortran's 1D+03.
    if (text_.substr(position_).starts_with('+') &&
        parse_number(std::string{text_.substr(start, position_ - start)} + "+0")) {
      ++position_;
      skip_to_delimiter();
    }
    if (position_ == start) throw_syntax_error("a name or a number");
    return std::string{text_.substr(start, position_ - start)};
  }

  Expression parse_value(int depth) {
    Expression value;
    if (!consume('[')) {
      value = {Kind::word, parse_word()};
      if (!consume('(')) return value;
    }
    if (depth == max_depth) throw_syntax_error("less nesting");
    value.arguments = parse_arguments(depth + 1);
    const char* closing = value.kind == Kind::word ? ")" : "]";
    if (!consume(*closing)) throw_syntax_error(concat("a comma or '", closing, "'"));
    return value;
  }

  Expression parse_operation(Kind kind, int depth) {
    Expression operation{kind};
    do {
      operation.arguments.push_back(kind == Kind::sum ? parse_operation(Kind::product, depth)
                                                      : parse_value(depth));
    } while (consume(kind == Kind::sum ? '+' : '*'));
    if (operation.arguments.size() == 1) return std::move(operation.arguments.front());
    return operation;
  }

  std::vector<Expression> parse_arguments(int depth) {
    std::vector<Expression> arguments;
    if (peek() == 0 || peek() == ')' || peek() == ']') return arguments;
    do {
      Expression argument = parse_operation(Kind::sum, depth);
      if (argument.kind == Kind::word && argument.arguments.empty() && consume('=')) {
        std::string key = std::move(argument.word);
        argument = parse_operation(Kind::sum, depth);
        argument.key = std::move(key);
      }
      arguments.push_back(std::move(argument));
    } while (consume(','));
    return arguments;
  }

  std::string_view text_;
  std::size_t position_ = 0;
};

/// The one value in `text`, or the word `default_name` if there is none.
inline Expression parse_policy(std::string_view text, const char* default_name) {
  Expression list = ExpressionParser::parse(text);
  if (list.arguments.empty()) return {Expression::Kind::word, default_name};
  if (list.arguments.size() > 1 || !list.arguments.front().key.empty())
    fail("expected a name with its options in parentheses, such as ", default_name, "(), but got '",
         text.substr(0, 200), "'");
  return std::move(list.arguments.front());
}

}  // namespace artesian::detail
