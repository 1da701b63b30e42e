#pragma once

#include <cmath>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include <artesian/io/series.hpp>
#include <artesian/io/table.hpp>

#include "../common/errors.hpp"
#include "../common/table_flags.hpp"
#include "forcing.hpp"

// Reads a well's directory: its forcing and its heads.
namespace wells {

/// Heads are daily means, on days that the forcing covers.
struct Record {
  Forcing forcing = {};
  art::Series training = {};
  art::Series held_out = {};
};

/// How to read the files of heads and of forcing.
struct RecordOptions {
  std::optional<std::string> head = {};  ///< The name of the column of heads.
  art::TableOptions heads = {};
  art::TableOptions forcing = {};
};

inline std::ptrdiff_t find_head_column(const art::Table& table) {
  const std::ptrdiff_t dates = art::find_date_column(table);
  if (table.columns() == 2) return 1 - dates;
  if (const Column found =
          example::find_column(table, {"head", "heads", "level", "gwl", "value"})) {
    return *found;
  }
  example::throw_error(table.source(), " has no column named 'head'; choose one with --head from ",
                       example::format_choices(table.names()));
}

/// The mean head of each day that has any.
inline art::Series read_heads(const art::Table& table,
                              const std::optional<std::string>& name = {}) {
  const art::Series readings =
      art::read_series(table, name ? table.column(*name) : find_head_column(table));
  art::Series daily;
  double count = 0;
  for (std::size_t i = 0; i < readings.days.size(); ++i) {
    const double day = std::floor(readings.days[i]);
    if (daily.days.empty() || daily.days.back() != day) {
      daily.days.push_back(day);
      daily.values.push_back(0);
      count = 0;
    }
    daily.values.back() += (readings.values[i] - daily.values.back()) / ++count;
  }
  return daily;
}

/// The heads from day `first` to day `last`.
inline art::Series select_period(const art::Series& heads, double first, double last) {
  art::Series selected;
  for (std::size_t i = 0; i < heads.days.size(); ++i) {
    if (heads.days[i] < first || heads.days[i] > last) continue;
    selected.days.push_back(heads.days[i]);
    selected.values.push_back(heads.values[i]);
  }
  return selected;
}

/// Reads input_data.csv, heads.csv and, if it is there, heads_full.csv.
inline Record read_record(const std::filesystem::path& directory, const ColumnNames& names,
                          std::ostream& log, const RecordOptions& options = {}) {
  const auto read_heads_file = [&](const char* file) {
    return example::translate_option_errors("--heads-", [&] {
      return read_heads(art::read_table(directory / file, options.heads), options.head);
    });
  };
  Record record{.forcing = example::translate_option_errors("--", [&] {
                  return read_forcing(
                      art::read_table(directory / "input_data.csv", options.forcing), names, log);
                })};
  const auto restrict_to_forcing = [&](const art::Series& heads, std::string_view kind) {
    art::Series selected =
        select_period(heads, record.forcing.first_day, record.forcing.last_day());
    if (selected.days.size() < heads.days.size()) {
      log << "warning: " << heads.days.size() - selected.days.size() << ' ' << kind
          << " heads lie outside the forcing and are left out\n";
    }
    return selected;
  };
  const art::Series training = read_heads_file("heads.csv");
  record.training = restrict_to_forcing(training, "training");
  if (std::filesystem::exists(directory / "heads_full.csv")) {
    const art::Series all = read_heads_file("heads_full.csv");
    record.held_out = restrict_to_forcing(
        select_period(all, training.days.back() + 1, all.days.back()), "held-out");
  }
  return record;
}

}  // namespace wells
