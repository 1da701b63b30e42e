#include <string>
#include <vector>

#include <artesian/io/series.hpp>

#include "support/table/table_support.hpp"

namespace table_layout_test {

using namespace table_support;
using Strings = std::vector<std::string>;
using Values = std::vector<double>;

std::string repeat(const std::string& line, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += line;
  return text;
}

TEST_CASE("a row of field formats is skipped") {
  const art::Series flows = art::read_series(read_case("usgs.rdb"), 3);
  CHECK(flows.values == Values{100, 101, 102, 103, 104});
  CHECK(flows.days.front() == march_10);
  CHECK(parse("agency\tyear\tflow\n5s\t4s\t12n\nUSGS\t2020\t1.5\n").rows() == 1);
}

TEST_CASE("the longest table is read, below a shorter one") {
  const art::Series heads = art::read_series(read_case("dino.csv"), 5);
  CHECK(heads.values == Values{400, 399, 398, 397, 396, 395, 394, 393, 392, 391, 390, 389});
  CHECK(heads.days.front() == march_10);
  CHECK(heads.days.back() == march_10 + 11);
}

TEST_CASE("a comment below a legend can be the header") {
  const art::Table table = read_case("knmi.txt");
  const art::DailySeries rain = art::read_daily_series(table, table.column("RH"));
  CHECK(rain.values == Values{0, 3, 6, 9, 12, 15, 18, 21});
  CHECK(rain.first_day == march_10);
  const std::string legend = repeat("DD = Date (YYYY=year, MM=month, DD=day)\n", 40);
  CHECK(parse(legend + "\n# STN,YYYYMMDD, RH\n#\n 9,20200310, 1\n 9,20200311, 2\n").names() ==
        Strings{"STN", "YYYYMMDD", "RH"});
}

TEST_CASE("year, month and day can be columns") {
  const art::Table table = read_case("camels.txt");
  const art::DailySeries rain = art::read_daily_series(table, table.column("prcp(mm/day)"));
  CHECK(rain.values == Values{0, 1.5, 3, 4.5, 6});
  CHECK(rain.first_day == march_10);
}

TEST_CASE("a closing remark is skipped") {
  const art::Series pressures = art::read_series(read_case("diver.csv"), 1);
  CHECK(pressures.values == Values{1050.25, 1051.25, 1052.25, 1053.25, 1054.25, 1055.25});
  CHECK(pressures.days.front() == doctest::Approx(march_10 + 10.0 / 24).epsilon(1e-12));
  CHECK(parse("name,value\na,1\nb,2\n\nSource: survey of 2020\n").rows() == 2);
}

TEST_CASE("a header that is wider than its rows is an error") {
  check_error([] { read_case("wide_header.csv"); }, "line 2", "4 cells", "header on line 1 has 5",
              "column_names");
  const art::Table table = read_case(
      "wide_header.csv", {.header_line = 1, .column_names = {"date", "mean", "max", "status"}});
  CHECK(art::read_series(table, 1).values == Values{0.30, 0.31, 0.32, 0.33, 0.34, 0.35});
}

TEST_CASE("two-digit years need a date order") {
  check_error([] { art::read_series(read_case("hobo.csv"), 2); }, "line 3",
              "'Date Time, GMT-05:00'", "'03/10/20 01:00:00 PM' is ambiguous", "date_order");
  const auto series =
      art::read_series(read_case("hobo.csv", {.date_order = art::DateOrder::mdy}), 2);
  CHECK(series.values == Values{101.25, 102.25, 103.25, 104.25, 105.25, 106.25});
  CHECK(series.days.back() == doctest::Approx(march_10 + 5 + 13.0 / 24).epsilon(1e-12));
}

TEST_CASE("the decimal mark can be given") {
  check_error([] { art::read_series(read_case("semicolon_points.csv"), 1); }, "line 3",
              "'12.751' is ambiguous", "decimal_mark");
  const art::Table table = read_case("semicolon_points.csv", {.decimal_mark = '.'});
  CHECK(art::read_series(table, table.column("Value")).values ==
        Values{12.751, 12.753, 12.755, 12.757, 12.759});
  const art::Table grouped = parse("a;b;c\n1.234.567;1,234;1.5\n", {.decimal_mark = ','});
  CHECK(grouped.number(0, 0) == 1234567);
  CHECK(grouped.number(0, 1) == 1.234);
  check_error([&] { grouped.number(0, 2); }, "'1.5' contradicts", "decimal_mark");
}

TEST_CASE("export details of any length and shape are skipped") {
  const std::string settings = repeat("  Range      =17,500   m\n  Serial number =..00-1 2\n", 30);
  for (const std::string& text : Strings{
           settings + "[Data]\n2\nDate/time;head;T[\260C]\n2020/03/10;1,5;9\n2020/03/11;2,5;9\nEND "
                      "OF FILE\n",
           settings + "Date/time,head,T\n2020/03/10,1.5,9\n2020/03/11,2.5,9\nEND OF FILE,,\n",
           "46.84\n353.00\n226\nYear Mnth Day Hr head\n2020 03 10 00\t1.5\n2020 03 11 00\t2.5\n",
           "46.84\n353.00\n22600\nYear Mnth Day Hr\thead\n2020 03 10 00\t1.5\n2020 03 11 00\t2.5\n",
           "Site,A\ndate,head\n2020-03-10,1.5\n2020-03-11,2.5\n",
           "Site:,A\nElevation:,12.5\nStart:,2020-03-10\n,head\n2020-03-10,1.5\n2020-03-11,2.5\n",
           "Title,,\n#,Date,head\n1,2020-03-10,1.5\n2,2020-03-11,2.5\n",
           "TOA5,logger,123\nTIMESTAMP,n,head\nTS,RN,m\n,,Avg\n20200310,1,1.5\n20200311,2,2.5\n",
           "n,date,head,event,end\n1,2020-03-09,,Logged,\n2,2020-03-10,1.5\n3,2020-03-11,2.5\n",
           "date|head\n2020-03-10|1.5\n2020-03-11|2.5\n",
       }) {
    CAPTURE(text);
    const art::Table table = parse(text);
    const art::Series series = art::read_series(table, table.column("head"));
    CHECK(series.days == Values{march_10, march_10 + 1});
    CHECK(series.values == Values{1.5, 2.5});
  }
}

TEST_CASE("rows of data are never skipped") {
  const std::string rows = "2020-03-10,1\n2020-03-11,2\n";
  check_error([&] { parse("date,x\n" + rows + "logger was reset\n" + rows); }, "line 4", "1 cell");
  check_error([&] { parse("date,x\n" + rows + "2020-03-12;3\n"); }, "line 4", "1 cell");
  check_error([] { parse("name,value\na,1\nb,2\nOld Mill\n"); }, "line 4", "1 cell");
  check_error([] { parse("G1,2020-03-10,1\nG1,2020-03-11,2\n"); }, "line 1", "column_names");
  check_error([] { parse("w1,1.5\nw2,2.5\n"); }, "line 1", "column_names");
  check_error([] { parse("a,b,c\n1,2,3\n4,5\n6,7\n"); }, "line 3", "2 cells");
  check_error([&] { parse("date,x\n" + rows + "\ndate,x,y\n" + repeat("2020-03-12,3,4\n", 5)); },
              "header_line");
  check_error([] { parse("name,value\na,1\n\nname,value,sd\nb,2,1\nc,3,1\n"); }, "line 4",
              "second table", "header_line");
  CHECK(parse("value,name\n1,a\nNA,Old Mill\n").rows() == 2);
  CHECK(parse("name,date,value\nw0,unknown,NA\nw1,2020-03-10,1\n").rows() == 2);
  CHECK(parse("date,x\n" + repeat("2020-03-09,\n", 500) + rows).rows() == 502);
}

TEST_CASE("separators and quotes in remarks neither shift nor hide values") {
  const std::string rows = "date,x,flag,remark\n2020-03-08,1,A,\n2020-03-09,2,A,\n";
  CHECK(art::read_series(parse(rows + "2020-03-10,3,N,frost, snow\n"), 1).values ==
        Values{1, 2, 3});
  check_error([&] { parse(rows + "2020-03-10,3,5,N,frost\n"); }, "line 4", "5 cells");
  const std::string dittos = "2020-03-10,3,N,\"\n2020-03-11,4,N,\"\n2020-03-12,5,N,\"\n";
  CHECK(art::read_series(parse(rows + dittos), 1).values == Values{1, 2, 3, 4, 5});
  check_error([&] { parse(rows + "2020-03-10,3,N,\"ice\n2020-03-11,4,N,6\"\n"); }, "line 4",
              "quote");
  CHECK(parse(rows + "2020-03-10,3,N,\"\nice\"\n").rows() == 3);
}

TEST_CASE("options select the lines and name the columns") {
  const std::string text = "a,b\n1,2\n3,4\n\nc;d;e\n5;6;7\n";
  CHECK(parse(text, {.last_line = 3}).number(1, 1) == 4);
  CHECK(parse(text, {.header_line = 5}).names() == Strings{"c", "d", "e"});
  CHECK(parse("x\r\n# a b\r\n1 2\r\n", {.header_line = 2}).names() == Strings{"a", "b"});
  CHECK(parse("a;b,c\n1;2,3\n", {.separator = ','}).names() == Strings{"a;b", "c"});
  const art::Table flows = parse(
      "0101 2020 03 10  5.00 A\n0101 2020 03 11 -999.00 M\n",
      {.column_names = {"gauge", "year", "month", "day", "q", "flag"}, .missing_codes = {"-999"}});
  CHECK(art::read_series(flows, 4).days == Values{march_10});
  CHECK(flows.rows() == 2);
}

TEST_CASE("invalid table options are errors") {
  const std::string text = "a,b\n1,2\n";
  check_error([&] { parse(text, {.header_line = 0}); }, "header_line is 0");
  check_error([&] { parse(text, {.header_line = 9}); }, "header_line is 9");
  check_error([&] { parse(text, {.header_line = 2, .last_line = 1}); }, "last_line is 1");
  check_error([&] { parse(text, {.separator = '"'}); }, "separator is");
  check_error([&] { parse(text, {.decimal_mark = ';'}); }, "decimal_mark is ';'");
  check_error([&] { parse(text, {.min_year = 50}); }, "min_year is 50");
  check_error([&] { parse(text, {.date_columns = {"c"}}); }, "no column is named 'c'");
}

}  // namespace table_layout_test
