#pragma once

#include <charconv>
#include <filesystem>
#include <iostream>
#include <optional>
#include <vector>

#include "../common/table_flags.hpp"
#include "study.hpp"

// The command-line flags that describe a catchment's file.
namespace runoff {

inline std::vector<example::Flag> make_record_flags() {
  return example::add_table_flags(
      {{"--date", "COL", "dates, one row a day"},
       {"--rain", "COL", "precipitation in mm"},
       {"--evaporation", "COL", "potential evaporation in mm"},
       {"--flow", "COL", "flow in mm a day; it may have gaps and zeros"},
       {"--temperature", "COL", "degrees Celsius, for snow, or 'none'"},
       {"--area", "KM2", "the catchment's area, if the flow is in m3/s"}});
}

inline std::optional<double> parse_area(const example::CommandLine& arguments) {
  const auto text = arguments.get_text("--area");
  if (!text) return std::nullopt;
  double number = 0;
  const char* end = text->data() + text->size();
  if (std::from_chars(text->data(), end, number).ptr != end || !(number > 0 && number < 1e8)) {
    example::throw_error("--area is ", *text,
                         ", but must be a positive number of square kilometres, without commas");
  }
  return number;
}

inline Record read_record(const std::filesystem::path& file,
                          const example::CommandLine& arguments) {
  return example::translate_option_errors("--", [&] {
    return read_record(art::read_table(file, example::parse_table_flags(arguments)),
                       {.date = arguments.get_text("--date"),
                        .rain = arguments.get_text("--rain"),
                        .evaporation = arguments.get_text("--evaporation"),
                        .flow = arguments.get_text("--flow"),
                        .area = parse_area(arguments),
                        .temperature = arguments.get_text("--temperature")},
                       std::cerr);
  });
}

}  // namespace runoff
