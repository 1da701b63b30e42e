#include <artesian/io/read_observations.hpp>
#include <artesian/io/series.hpp>

#include "fuzz.hpp"

void read_with_options(const std::string& text, const art::TableOptions& options) {
  ignore_library_errors([&] {
    const art::Table table = art::parse_table(text, "table", options);
    ignore_library_errors([&] { art::read_observations(table); });
    ignore_library_errors([&] { art::read_series(table, table.column("value")); });
    ignore_library_errors([&] { art::read_daily_series(table, table.column("value")); });
  });
}

void read_table_text(const std::string& text) {
  read_with_options(text, {});
  read_with_options(text, {.header_line = 2,
                           .decimal_mark = ',',
                           .date_order = art::DateOrder::mdy,
                           .missing_codes = {"-9999"},
                           .hash_comments = false});
  read_with_options(text,
                    {.column_names = {"date", "time", "value"}, .date_columns = {"date", "time"}});
}

FUZZ_WITH(read_table_text)
