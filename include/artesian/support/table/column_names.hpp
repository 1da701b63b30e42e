#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/support/number.hpp>
#include <artesian/support/text.hpp>

// Recognizes column names regardless of case, punctuation and units.
namespace artesian::detail {

using WordList = std::initializer_list<std::string_view>;

inline bool is_one_of(std::string_view word, WordList words) {
  return std::any_of(words.begin(), words.end(),
                     [word](auto listed) { return equals_ignore_case(listed, word); });
}

/// The runs of letters in `name`, in lower case. Bytes outside ASCII count as letters.
inline std::vector<std::string> split_words(std::string_view name) {
  std::vector<std::string> words;
  bool in_word = false;
  for (const char c : name) {
    const bool letter = is_letter(c) || static_cast<unsigned char>(c) > 127;
    if (letter && !in_word) words.emplace_back();
    if (letter) words.back() += to_lower(c);
    in_word = letter;
  }
  return words;
}

inline bool contains_word(std::string_view name, WordList words) {
  const std::vector<std::string> name_words = split_words(name);
  return std::any_of(name_words.begin(), name_words.end(),
                     [words](const std::string& word) { return is_one_of(word, words); });
}

/// The words of `name`, joined: "Std. Dev" gives "stddev".
inline std::string join_words(std::string_view name) {
  std::string joined;
  for (const std::string& word : split_words(name)) joined += word;
  return joined;
}

/// `join_words` of the part before a unit or remark: "Time, GMT-05:00" gives "time".
inline std::string get_stem(std::string_view name) {
  return join_words(name.substr(0, name.find_first_of("([,")));
}

inline bool is_time_name(std::string_view name) {
  return contains_word(name, {"time", "tm", "hhmm", "hhmmss", "clock", "tijd", "tijdstip", "zeit",
                              "uhrzeit", "heure", "hora", "ora"});
}

inline bool is_date_name(std::string_view name) {
  const auto ends_as_date = [](const std::string& word) {
    return word.ends_with("datum") || word.ends_with("datetime") || word.starts_with("yyyy");
  };
  const std::vector<std::string> words = split_words(name);
  return contains_word(name, {"date", "dates", "dt", "day", "timestamp", "fecha"}) ||
         is_time_name(name) || std::any_of(words.begin(), words.end(), ends_as_date);
}

/// Whether a column of this name labels its rows, even with digits.
inline bool is_identifier_name(std::string_view name) {
  return contains_word(name, {"name", "id", "site", "well", "station", "sample", "serial"}) &&
         !is_date_name(name);
}

}  // namespace artesian::detail
