#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/execution/cores.hpp>

namespace example {

struct Flag {
  std::string name;
  std::string value;  ///< What the help calls its value; empty for a switch.
  std::string help;
};

struct Usage {
  std::string program;
  std::string purpose;
  std::string operand = {};  ///< The one argument without a flag, if the program takes it.
  std::vector<Flag> flags = {};
};

/// A program's flags, and those common to all examples.
class CommandLine {
 public:
  CommandLine(Usage usage, std::span<char*> words) : usage_{std::move(usage)} {
    usage_.flags.insert(usage_.flags.end(),
                        {{"--seed", "N", "seed of all random streams (default 1)"},
                         {"--threads", "N", "number of threads (default: one for each core)"},
                         {"--out", "DIR", "directory for the results (default: none are written)"},
                         {"--help", "", "show this text"}});
    while (!words.empty()) words = words.subspan(parse_argument(words));
    if (!has("--help") && !usage_.operand.empty() && operand_.empty()) {
      throw std::runtime_error{usage_.operand + " is missing; see --help"};
    }
  }

  const std::string& operand() const { return operand_; }
  bool has(const std::string& flag) const { return values_.contains(flag); }

  std::optional<std::string> get_text(const std::string& flag) const {
    return has(flag) ? std::optional{values_.at(flag)} : std::nullopt;
  }

  template <std::integral Integer>
  Integer get_integer(const std::string& flag, Integer default_value, Integer min,
                      Integer max = std::numeric_limits<Integer>::max()) const {
    if (!has(flag)) return default_value;
    const std::string& word = values_.at(flag);
    Integer value{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc{} || end != word.data() + word.size() || value < min || value > max) {
      throw std::runtime_error{flag + " is '" + word + "', but must be an integer from " +
                               std::to_string(min) + " to " + std::to_string(max)};
    }
    return value;
  }

  /// The same arguments, with one flag set.
  CommandLine with_flag(const std::string& flag, std::string value) const {
    CommandLine changed = *this;
    changed.values_[flag] = std::move(value);
    return changed;
  }

  std::uint64_t seed() const { return get_integer<std::uint64_t>("--seed", 1, 0); }

  int thread_count() const {
    return get_integer("--threads", static_cast<int>(artesian::count_available_cores()), 1);
  }

  /// The directory of `--out`. It is created here, so that an invalid path fails before
  /// calibrating.
  std::optional<std::filesystem::path> create_output_directory() const {
    const auto directory = get_text("--out");
    if (directory) std::filesystem::create_directories(*directory);
    return directory;
  }

  void print_help(std::ostream& out) const {
    out << usage_.purpose << "\n\nusage: " << usage_.program << ' ' << usage_.operand
        << (usage_.operand.empty() ? "" : " ") << "[options]\n\n";
    for (const Flag& flag : usage_.flags) {
      out << "  " << std::left << std::setw(21) << flag.name + ' ' + flag.value << ' ' << flag.help
          << '\n';
    }
  }

 private:
  // Reads the first argument and returns the number of words that it used.
  std::size_t parse_argument(std::span<char*> words) {
    const std::string word = words[0];
    const std::size_t equals = word.find('=');
    const auto flag = std::ranges::find(usage_.flags, word.substr(0, equals), &Flag::name);
    if (flag == usage_.flags.end()) {
      if (word.starts_with('-') || usage_.operand.empty() || !operand_.empty()) {
        throw std::runtime_error{"unknown argument '" + word + "'; see --help"};
      }
      operand_ = word;
      return 1;
    }
    if (flag->value.empty() && equals != std::string::npos)
      throw std::runtime_error{flag->name + " takes no value, but was given as '" + word + "'"};
    if (flag->value.empty() || equals != std::string::npos) {
      values_[flag->name] = word.substr(equals + 1);
      return 1;
    }
    if (words.size() < 2) throw std::runtime_error{word + " needs a value, " + flag->value};
    values_[flag->name] = words[1];
    return 2;
  }

  Usage usage_;
  std::string operand_;
  std::map<std::string, std::string> values_;
};

/// Prints one of the `key: value` lines that end standard output.
template <class Value>
void print_key(std::string_view key, const Value& value, int digit_count = 6) {
  std::cout << key << ": " << std::defaultfloat << std::setprecision(digit_count) << value << '\n';
}

/// The body of `main`: shows the help or calls `program`, and turns an error into one line.
template <std::invocable<const CommandLine&> Program>
int run_program(const Usage& usage, int argc, char** argv, Program program) noexcept {
  try {
    const CommandLine command_line{usage, {argv + 1, argv + argc}};
    if (command_line.has("--help")) {
      command_line.print_help(std::cout);
    } else {
      program(command_line);
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << usage.program << ": " << error.what() << '\n';
    return 1;
  }
}

}  // namespace example
