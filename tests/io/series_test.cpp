#include <string>
#include <utility>
#include <vector>

#include <artesian/io/series.hpp>

#include "support/table/table_support.hpp"

namespace series_test {

using namespace table_support;
using Values = std::vector<double>;

Values read_days(const std::string& text, art::TableOptions options = {}) {
  const art::Table table = parse(text, std::move(options));
  return art::read_series(table, table.column("x")).days;
}

TEST_CASE("a column of times is added to the dates") {
  const art::Table table = read_case("time_column.csv");
  CHECK(art::read_series(table, table.column("LEVEL")).days ==
        Values{18335, 18335.25, 18335.5, 18335.75, 18336, 18336.25, 18336.5, 18336.75});
  for (const char* text : {
           "date,time,x\n2020-03-10,6:00 AM,1\n2020-03-10,6:00 PM,2\n",
           "Datum;x;Uhrzeit\n10.03.2020;1;06:00\n10.03.2020;2;18:00\n",
           "lev_dt,lev_tm,x\n2020-03-10,06:00,1\n2020-03-10,18:00,2\n",
           "date,when,x\n2020-03-10 00:00,06:00,1\n2020-03-10 00:00,18:00,2\n",
           "date,time,x\n20200310,0600,1\n20200310,1800,2\n",
           "STN,YYYYMMDD,HH,x\n9,20200310,6,1\n9,20200310,18,2\n",
           "year,month,day,hour,minute,x\n2020,3,10,6,0,1\n2020,3,10,17,60,2\n",
           "year,doy,hhmm,x\n2020,70,600,1\n2020,70,1800,2\n",
           "MESS_DATUM,x\n2020031006,1\n2020031018,2\n",
           "datetime,x\n2020-03-10 06:00 EST,1\n2020-03-10 18:00 EST,2\n",
       }) {
    CAPTURE(std::string{text});
    CHECK(read_days(text) == Values{march_10 + 0.25, march_10 + 0.75});
  }
  CHECK(read_days("date,time,x\n2020-03-10,,1\n2020-03-11,12:00,2\n") ==
        Values{march_10, march_10 + 1.5});
  check_error([] { read_days("date,time,x\n2020-03-10,06:00,1\n2020-03-10,25:00,2\n"); }, "line 3",
              "'25:00' is not a time");
}

TEST_CASE("a column that may be a time of day needs date_columns") {
  const std::string text = "date,H,x\n2020-03-10,6,1\n2020-03-10,18,2\n";
  check_error([&] { read_days(text); }, "line 3", "'18' is ambiguous", "date_columns");
  CHECK(read_days(text, {.date_columns = {"date", "H"}}) ==
        Values{march_10 + 0.25, march_10 + 0.75});
  CHECK(read_days(text, {.date_columns = {"date"}}) == Values{march_10, march_10});
  check_error(
      [] {
        read_days("date,time,x\n2020-03-10,12.30,1\n", {.date_columns = {"date", "time"}});
      },
      "'12.30' is not a time");
  CHECK(read_days("date,sunrise,x\n2020-03-10,06:00,1\n2020-03-11,05:58,2\n") ==
        Values{march_10, march_10 + 1});
}

TEST_CASE("date_columns selects and assembles dates") {
  const std::string text = "from,to,x\n2020-03-09,2020-03-10,1\n";
  check_error([&] { read_days(text); }, "line 2", "both hold dates", "date_columns");
  CHECK(read_days(text, {.date_columns = {"to"}}) == Values{march_10});
  CHECK(read_days("d,m,y,x\n10,3,2020,1\n", {.date_columns = {"y", "m", "d"}}) == Values{march_10});
  check_error([] { read_days("year,month,day,x\n2021,2,29,1\n"); }, "line 2", "'29' is not a day");
}

TEST_CASE("daily forcing ignores a separate time of day") {
  const art::Table table = parse("date,time,x\n2020-03-10,24:00,1\n2020-03-11,09:00,2\n");
  CHECK(art::read_daily_series(table, 2).first_day == march_10);
}

TEST_CASE("date_order and min_year resolve dates") {
  using enum art::DateOrder;
  CHECK(read_days("date,x\n10/03/2020,1\n", {.date_order = dmy}) == Values{march_10});
  CHECK(read_days("date,x\n03.10.2020,1\n", {.date_order = mdy}) == Values{march_10});
  CHECK(read_days("date,x\n20-03-10,1\n", {.date_order = ymd}) == Values{march_10});
  CHECK(read_days("date,x\n10-Mar-20,1\n", {.date_order = dmy}) == Values{march_10});
  CHECK(read_days("date,x\n31/12/69,1\n", {.date_order = dmy}) == Values{-1});
  CHECK(art::format_date(read_days("date,x\n10/03/20,1\n",
                                   {.date_order = dmy, .min_year = 1900})[0]) == "1920-03-10");
  check_error([] { read_days("date,x\n13/03/2020,1\n", {.date_order = mdy}); }, "line 2",
              "contradicts", "date_order");
}

TEST_CASE("undeclared codes in a series are errors, and declared ones are gaps") {
  check_error([] { art::read_series(read_case("missing_code.csv"), 1); }, "line 4", "'999999999'",
              "missing_codes");
  CHECK(
      art::read_series(read_case("missing_code.csv", {.missing_codes = {"999999999"}}), 1).values ==
      Values{43, 51, 60});
  CHECK(art::read_series(read_case("missing_code.csv", {.detect_codes = false}), 1).values[2] ==
        999999999);
  const std::string rows = "date,x\n2020-03-10,1\n2020-03-11,2\n2020-03-12,";
  for (const char* code : {"-99999999", "99999.99", "-999.999", "-9.99", "-777", "88888", "65535",
                           "-2147483648", "9.96921e36"}) {
    check_error([&] { read_days(rows + code); }, "line 4", code, "code");
  }
  for (const char* value : {"99", "777", "998", "999.5", "-9"})
    CHECK(read_days(rows + value).size() == 3);
  check_error([&] { read_days(rows + "Ice"); }, "'Ice'", "missing_codes");
  CHECK(read_days(rows + "Ice", {.missing_codes = {"ice"}}).size() == 2);
}

TEST_CASE("a regular series keeps a step of 36 hours, and rounds one of about a day") {
  const auto read_step = [](const std::string& rows) {
    return art::read_regular_series(parse("date,x\n" + rows), 1).step;
  };
  CHECK(read_step("2020-03-10 00:00,1\n2020-03-11 12:00,2\n2020-03-13 00:00,3\n") == 1.5);
  CHECK(read_step("2020-03-10 08:00,1\n2020-03-11 09:00,2\n2020-03-12 08:30,3\n") == 1);
}

}  // namespace series_test
