#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <artesian/c_api/expression.hpp>
#include <artesian/support/arrays.hpp>

namespace artesian::detail {

/// Sets a `Value` from an expression, or throws. Other headers specialize it for their types.
template <class Value>
struct ExpressionDecoder;

template <class Value>
Value decode_expression(const Expression& expression) {
  return ExpressionDecoder<Value>::decode(expression);
}

inline const std::string& get_word(const Expression& expression) {
  if (expression.kind != Expression::Kind::word || !expression.arguments.empty())
    fail("expected a single name or number; put text with punctuation in quotes");
  return expression.word;
}

/// The index of the expression's name in `names`, in any letter case.
inline std::size_t find_choice(const Expression& expression,
                               const std::vector<std::string>& names) {
  if (const auto index = find_name(names, expression.word)) return to_size(*index);
  fail("expected one of ", format_quoted_list(names), ", but got '", expression.word, "'");
}

/// Reads the named arguments of an expression into options.
class OptionReader {
 public:
  /// Calls `read_options(reader)`, and then throws if an argument was not read. The first
  /// `positional_count` arguments may be unnamed.
  template <std::invocable<OptionReader&> ReadOptions>
  static void read_all(const Expression& expression, const ReadOptions& read_options,
                       std::size_t positional_count = 0) {
    OptionReader reader{expression};
    read_options(reader);
    const std::string owner = expression.word.empty() ? "this call" : expression.word;
    for (std::size_t i = 0; const Expression& argument : expression.arguments) {
      const bool is_positional = i++ < positional_count && argument.key.empty();
      if (is_positional || find_name(reader.names_, argument.key)) continue;
      fail(owner, " has no ",
           argument.key.empty() ? "unnamed option '" + argument.word : "option '" + argument.key,
           "'; its options are ", format_quoted_list(reader.names_, reader.names_.size()));
    }
  }

  /// Leaves `value` unchanged if the option is absent.
  template <class Value>
  void operator()(const std::string& name, Value& value) {
    read(name, [&](const Expression& argument) { value = decode_expression<Value>(argument); });
  }

  /// `choices` name the enumerators, in their order.
  template <class Enum>
    requires std::is_enum_v<Enum>
  void operator()(const std::string& name, Enum& value, const std::vector<std::string>& choices) {
    read(name, [&](const Expression& argument) {
      value = static_cast<Enum>(find_choice(argument, choices));
    });
  }

  /// Calls `decode` if the option is present.
  void read(const std::string& name, const std::function<void(const Expression&)>& decode) {
    names_.push_back(name);
    for (int count = 0; const Expression& argument : expression_->arguments) {
      if (!equals_ignore_case(argument.key, name)) continue;
      if (++count > 1) fail("the option '", name, "' is given twice");
      try {
        decode(argument);
      } catch (const Error& error) {
        fail("in the option '", name, "': ", error.what());
      }
    }
  }

 private:
  explicit OptionReader(const Expression& expression) : expression_{&expression} {}

  const Expression* expression_;
  std::vector<std::string> names_;
};

/// The same for the text of a list of options.
template <std::invocable<OptionReader&> ReadOptions>
void read_options(std::string_view text, const ReadOptions& read) {
  OptionReader::read_all(ExpressionParser::parse(text), read);
}

template <>
struct ExpressionDecoder<std::string> {
  static std::string decode(const Expression& expression) { return get_word(expression); }
};

template <>
struct ExpressionDecoder<char> {
  static char decode(const Expression& expression) {
    const std::string& word = get_word(expression);
    if (word.size() != 1) fail("expected one character in quotes, but got '", word, "'");
    return word.front();
  }
};

template <>
struct ExpressionDecoder<bool> {
  static bool decode(const Expression& expression) {
    return find_choice(expression, {"false", "true"}) == 1;
  }
};

template <class Number>
  requires std::is_arithmetic_v<Number>
struct ExpressionDecoder<Number> {
  static Number decode(const Expression& expression) {
    const std::optional<double> number = parse_number(get_word(expression));
    if (!number || std::isnan(*number)) fail("expected a number, but got '", expression.word, "'");
    if constexpr (std::is_integral_v<Number>) {
      constexpr double max =
          std::min(0x1p53, static_cast<double>(std::numeric_limits<Number>::max()));
      constexpr double min = std::is_signed_v<Number> ? -max : 0;
      if (*number != std::floor(*number) || *number < min || *number > max)
        fail("expected an integer from ", min, " to ", max, ", but got '", expression.word, "'");
    }
    return static_cast<Number>(*number);
  }
};

template <class Value>
struct ExpressionDecoder<std::optional<Value>> {
  static std::optional<Value> decode(const Expression& expression) {
    return decode_expression<Value>(expression);
  }
};

/// A single value counts as a list of one.
template <class Value>
struct ExpressionDecoder<std::vector<Value>> {
  static std::vector<Value> decode(const Expression& expression) {
    if (expression.kind != Expression::Kind::list) return {decode_expression<Value>(expression)};
    std::vector<Value> values;
    for (const Expression& element : expression.arguments) {
      if (!element.key.empty()) fail("a list takes no name such as '", element.key, "'");
      values.push_back(decode_expression<Value>(element));
    }
    return values;
  }
};

}  // namespace artesian::detail
