#include <cstddef>
#include <filesystem>
#include <fstream>
#include <locale>
#include <optional>
#include <string>
#include <vector>

#include <artesian/io/read_observations.hpp>
#include <artesian/io/series.hpp>
#include <artesian/io/table.hpp>

#include "test_support.hpp"

namespace table_test {

using Strings = std::vector<std::string>;

constexpr double january_31 = 19753;  // 2024-01-31: 54 years with 13 leap days, and 30 days.

art::Table parse(const std::string& text) { return art::parse_table(text, "t.csv"); }

std::optional<double> parse_number(const std::string& cell) {
  return parse("name\tx\na\t" + cell + "\n").number(0, 1);
}

std::vector<std::optional<double>> parse_dates(const Strings& cells) {
  std::string text = "when;x\n";
  for (const std::string& cell : cells) text += cell + ";1\n";
  return parse(text).dates(0);
}

art::DailySeries read_rain(const std::string& rows) {
  return art::read_daily_series(parse("date,rain\n" + rows), 1, {.least = 0});
}

TEST_CASE("one table reads the same however it was saved") {
  for (const std::string text : {
           "date,head\n2024-01-31,1.5\n2024-02-01,-2.25\n",
           "date,head\r\n2024-01-31,1.5\r\n2024-02-01,-2.25",
           "date,head\r2024-01-31,1.5\r2024-02-01,-2.25\r",
           "\xEF\xBB\xBF\"date\",\"head\"\n\"2024-01-31\",\"1.5\"\n\"2024-02-01\",\"-2.25\"\n",
           "date;head\n31.01.2024;1,5\n01.02.2024;-2,25\n",
           "sep=;\n;head\n31.01.2024;1,5\n01.02.2024;-2,25\n",
           "date,head\n31/01/2024,\"1,5\"\n01/02/2024,\"-2,25\"\n",
           "date\thead\n1/31/2024\t1,5\n2/1/2024\t-2,25\n",
           "  date    head\n20240131   1.5D0 \n20240201 \t-225.0d-2\n",
           "date head\n2024-01-31 1,5\n2024-02-01 -2,25\n",
           "Date , HEAD \n 2024-01-31 , 1.5\n2024-02-01, -2.25\n",
           "date,\thead\n2024-01-31,\t1.5\n2024-02-01,\t-2.25\n",
           ",head\n2024-01-31,1.5\n2024-02-01,-2.25\n",
           "date,head,,\n2024-01-31,1.5,,\n,,,\n\n  \n2024-02-01,-2.25\n,,,\n",
           "date,head\n2024-01-31,1.5,\n2024-02-01,-2.25,\n",
           "date,head\n\n2024-01-31,1.5\n\n2024-02-01,-2.25\n",
           "date,head\n-,m\n2024-01-31,1.5\n2024-02-01,-2.25\n",
           "Well 7\ndate,head\n2024-01-31,1.5\n2024-02-01,-2.25\n",
           "Well 7,\n,head\n2024-01-31,1.5\n2024-02-01,-2.25\n",
           "Heads, well A\n\ndate,head\n2024-01-31,1.5\n2024-02-01,-2.25\n",
           "Heads of well A\ndate head\n2024-01-31 1.5\n2024-02-01 -2.25\n",
           "Exported,2024-03-01\nSite,A\n\n,head\n2024-01-31,1.5\n2024-02-01,-2.25\n",
           "# a \"note\ndate,head\n2024-01-31,1.5\n# dry; pump off\n2024-02-01,-2.25\n",
           "# a note\n# date head\n2024-01-31 1.5\n2024-02-01 -2.25\n",
           "```csv\ndate,head\n2024-01-31,1.5\n2024-02-01,-2.25\n```\n",
       }) {
    CAPTURE(text);
    const art::Table table = parse(text);
    CHECK(table.columns() == 2);
    const art::Series series = art::read_series(table, table.column("head"));
    CHECK(series.days == std::vector{january_31, january_31 + 1});
    CHECK(series.values == std::vector{1.5, -2.25});
  }
}

TEST_CASE("the header is found in tables of other shapes") {
  CHECK(parse("a,b\n").names() == Strings{"a", "b"});
  CHECK(parse("a,b\n").rows() == 0);
  CHECK(parse("head,\n1.5,2024-01-31\n").names() == Strings{"head", ""});
  CHECK(parse("Files\nfrom,to\nx,y\nz,w\n").names() == Strings{"from", "to"});
  CHECK(parse(",0,1\nrun_a,3,4\nrun_b,5,6\n").names() == Strings{"", "0", "1"});
  CHECK(parse("Title\nname,2023,2024\na,3,4\nb,5,6\n").names() == Strings{"name", "2023", "2024"});
  CHECK(parse("Site,,Weather,\nx,y,rain,wind\n1,2,3,4\n").name(3) == "wind");
  CHECK(parse("name,value\nw1,oops\nw2,2\nw3,3\n").rows() == 3);
  CHECK(parse("name,value\nw1,NA\n\nw2,\nw3,3\nw4,4\n").rows() == 4);
  CHECK(parse("name,value\nw1,1\n\nname,value\nw3,3\nw4,4\n").rows() == 4);
  CHECK(parse("date,x\n2024-01-3l,NA\n2024-02-01,2\n2024-02-02,3\n").rows() == 3);
  CHECK(parse("name,note\nw1,a;1\nw2,b;2\n").text(1, 1) == "b;2");
}

TEST_CASE("a table may have one column") {
  CHECK(parse("water level\n1.5\n\n2\n").names() == Strings{"water level"});
  CHECK(parse("Well A\n\nhead\n1,5\n2,25\n").number(1, 0) == 2.25);
  CHECK(parse("site\nOld Mill\nNew Farm\n").text(1, 0) == "New Farm");
  CHECK(parse("date\n31 Jan 2024\n").dates(0)[0] == january_31);
}

TEST_CASE("quotes protect separators, quotes and line ends") {
  const auto table = parse("\"a \"\"b\"\"\",x\n\"Br\xC3\xBCnn, \"\"2\"\"\nold\",1\n6\" pipe,2\n");
  CHECK(table.name(0) == "a \"b\"");
  CHECK(table.text(0, 0) == "Br\xC3\xBCnn, \"2\"\nold");
  CHECK(table.text(1, 0) == "6\" pipe");
  CHECK(table.format_location(1) == "t.csv, line 4");
  check_error([] { parse("a,b\n1,2\n3,\"x\n4,5\n"); }, "line 3, column 2", "'\"x'", "quote");
}

TEST_CASE("names match whatever their case and blanks") {
  const auto table = parse("River Stage,T,t,x,x\n1,2,3,4,5\n");
  CHECK(table.find("river_stage") == 0);
  CHECK(table.find("t") == 2);
  CHECK(!table.find("rain"));
  check_error([&] { table.column("rain"); }, "t.csv, line 1", "'rain'", "'River Stage', 'T'");
  check_error([&] { table.find("x"); }, "columns 4 and 5", "'x'");
  check_error([&] { table.text(1, 0); }, "no row 1");
  check_error([&] { table.text(0, -1); }, "no column -1");
}

TEST_CASE("broken tables are rejected") {
  check_error([] { parse(""); }, "t.csv holds no table");
  check_error([] { parse("# only a note\n\n"); }, "holds no table");
  check_error([] { parse(std::string{"a\0,\0b\0", 6}); }, "UTF-8");
  check_error([] { parse("2024-01-31,1.5\n2024-02-01,2\n"); }, "line 1", "column names");
  check_error([] { parse("a,b,c\n1,2,3\n4,5\n6,7,8\n"); }, "line 3", "2 cells", "'5'", "has 3");
  check_error([] { parse("date,head\n2024-01-31,1,5\n"); }, "line 2, column 3", "'5'");
  check_error([] { parse("date,head,\n2024-01-31,1,5,\n"); }, "line 2, column 3", "'5'");
  check_error([] { parse("a,b\n1,2\n#DIV/0!,3\n").number(1, 0); }, "line 3", "#DIV/0!");
}

TEST_CASE("numbers") {
  CHECK(parse_number("+1.5E+02") == 150);
  CHECK(parse_number("1.5D-1") == 0.15);
  CHECK(parse_number("0.15-101") == 0.15e-101);
  CHECK(parse_number("\xE2\x88\x92.5") == -0.5);
  CHECK(parse_number("1e-999") == 0);
  CHECK(parse_number("151.30143249009447") == 151.30143249009447);
  for (const char* cell : {"", "NA", "n/a", "#N/A"}) CHECK(!parse_number(cell));
  for (const char* cell :
       {"NaN", "-inf", "1e999", "1.5 m", "<0.1", "1,23.5", "1,234,567", "0,123.5", "1,2345.6",
        "1 234", "5-", "(5)", "+-5", "0x10", "12-100", "-", "1d"}) {
    check_error([&] { parse_number(cell); }, "t.csv, line 2, column 'x'", cell, "write NA");
  }
}

TEST_CASE("the table determines whether a mark groups thousands") {
  CHECK(parse_number("1.234") == 1.234);
  CHECK(parse_number("0,234") == 0.234);
  CHECK(parse("a;b\n1,234;5\n").number(0, 0) == 1.234);
  CHECK(parse("a;b\n1.234;0.5\n").number(0, 0) == 1.234);
  CHECK(parse("a\tb\n1,234\t0,5\n").number(0, 0) == 1.234);
  for (const char* text : {"a\tb\n1,234\t5\n", "a,b\n\"1,234\",0.5\n", "a;b\n1.234;0,5\n",
                           "a;b\n1.234;5\n", "a;b\n1,234;0.5\n"}) {
    check_error([&] { parse(text).number(0, 0); }, "line 2, column 'a'", "234' is ambiguous");
  }
}

TEST_CASE("the host's locale changes nothing") {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale previous = std::locale::global({std::locale::classic(), new German});
  CHECK(parse_number("1.5") == 1.5);
  CHECK(art::format_date(january_31) == "2024-01-31");
  std::locale::global(previous);
}

TEST_CASE("dates") {
  for (const char* cell :
       {"2024-01-31", "2024/1/31", "2024.01.31", "20240131", "31/01/2024", "1/31/2024",
        "31-01-2024", "31.1.2024", "31 Jan 2024", "31-JAN-2024", "31jan2024", "January 31, 2024",
        "2024-01-31T00:00:00Z", "2024-01-31 00:00:00+01:00", "1/31/2024 12:00 AM"}) {
    CAPTURE(cell);
    CHECK(parse_dates({cell})[0] == january_31);
  }
  CHECK(parse_dates({"2024-01-31 18:00"})[0] == january_31 + 0.75);
  CHECK(parse_dates({"1/31/2024 6:00:00.0 pm"})[0] == january_31 + 0.75);
  CHECK(parse_dates({"2024-02"})[0] == january_31 + 1);
  CHECK(parse_dates({"1969-12-31", "NA"}) == std::vector<std::optional<double>>{-1, std::nullopt});
  CHECK(art::format_date(-0.5) == "1969-12-31");
  for (const char* cell : {"2023-02-29", "31/31/24", "45322", "2024-01-31 25:00", "2024-01-31x",
                           "13/13/2024", "1.5-2024", "Total"}) {
    check_error(
        [&] {
          parse_dates({"2024-01-30", cell});
        },
        "line 3, column 'when'", cell, "not a date");
  }
  check_error([] { parse_dates({"2024-01-30", "31/01/24"}); }, "line 3", "'31/01/24' is ambiguous");
}

TEST_CASE("the whole column determines the order of day and month") {
  CHECK(parse_dates({"01/02/2024", "13/02/2024"})[0] == january_31 + 1);
  CHECK(parse_dates({"01/02/2024", "02/13/2024"})[0] == january_31 - 29);
  check_error(
      [] {
        parse_dates({"01/01/2024", "01/02/2024"});
      },
      "line 3", "'01/02/2024' is ambiguous");
  check_error(
      [] {
        parse_dates({"13/02/2024", "02/14/2024"});
      },
      "line 3", "line 2", "another order");
}

TEST_CASE("one typo does not turn a column into text") {
  const auto table = parse("a,b,c,d\n2024-01-30,1,x,\n2024-01-3l,2o,y,\n2024-02-01,3,4,\n");
  CHECK((table.is_dates(0) && !table.is_numbers(0)));
  CHECK((table.is_numbers(1) && !table.is_dates(1)));
  CHECK((!table.is_numbers(2) && !table.is_numbers(3) && !table.is_dates(3)));
}

TEST_CASE("files") {
  const auto path = std::filesystem::temp_directory_path() / "artesian_table_test.csv";
  std::ofstream{path} << "a,b\n1,2\n";
  CHECK(art::read_table(path).number(0, 1) == 2);
  std::filesystem::resize_file(path, art::max_table_bytes + 1);  // Sparse, so it costs nothing.
  check_error([&] { art::read_table(path); }, "at most 4000000000");
  std::filesystem::remove(path);
  check_error([&] { art::read_table(path); }, "cannot read", path.string());
}

TEST_CASE("a series is sorted and leaves out missing cells") {
  const auto table = parse("h,day\n3,2024-02-02\nNA,2024-02-01\n1,2024-01-31\n2,2024-01-31\n");
  const art::Series series = art::read_series(table, 0);
  CHECK(series.days == std::vector{january_31, january_31, january_31 + 2});
  CHECK(series.values == std::vector<double>{1, 2, 3});
  check_error([] { art::find_date_column(parse("a,b\n45322,1\n")); }, "line 2", "'45322'");
  check_error([] { art::find_date_column(parse("a,b\n2024-01-01,2024-01-02\n")); },
              "both hold dates");
}

TEST_CASE("forcing has one value a day") {
  const auto series =
      read_rain("2024-02-01 09:00,2\n2024-01-31 09:00,1\n2024-01-30,\n2024-02-02,NA\n");
  CHECK(series.first_day == january_31);
  CHECK(series.values == std::vector<double>{1, 2});
  check_error([] { read_rain("2024-01-31,1\n2024-01-31,2\n"); }, "line 3", "line 2", "repeats");
  check_error([] { read_rain("2024-01-31,1\n2024-02-02,2\n"); }, "line 3",
              "2024-01-31 to 2024-02-02");
  check_error([] { read_rain("2024-01-30,1\n2024-01-31,\n2024-02-01,2\n"); },
              "line 3, column 'rain'");
  check_error([] { read_rain("2024-01-30,1\n2024-01-31,-1\n"); }, "line 3", "'-1'", "minimum");
  check_error([] { read_rain("2024-01-30,1\n,7\n"); }, "line 3", "no date");
  check_error([] { read_rain("2024-01-30,NA\n"); }, "'rain' has no values");
  check_error([] { read_rain(""); }, "no rows");
}

TEST_CASE("codes for missing values are rejected, and real values like them are not") {
  const auto read = [](const std::string& low, const std::string& cell, const std::string& high) {
    const std::string rows = "\n2024-01-01," + low + "\n2024-01-02," + cell + "\n2024-01-03,";
    return art::read_series(parse("date,x" + rows + high), 1).values[1];
  };
  for (const char* code : {"-99", "-99.9", "-999.0", "-9999", "9999", "1e30"}) {
    check_error([&] { read("0", code, "800"); }, "line 3, column 'x'", code, "code");
  }
  check_error([&] { read("-30", "-99", "35"); }, "code");
  CHECK(read("-120", "-99", "-80") == -99);
  CHECK(read("990", "999", "998") == 999);
}

TEST_CASE("thousands are taken where their grouping is beyond doubt") {
  for (const char* cell : {"1,234,567.5", "1.234.567,5", "1'234'567.5", "1\u00A0234\u00A0567,5"})
    CHECK(parse_number(cell) == 1234567.5);
  CHECK(parse_number("-1\u202F234") == -1234);
  CHECK(parse("a;b\n1.234;2,500.5\n").number(0, 0) == 1.234);
  check_error([] { parse("a\tb\n1.234\t2.500,5\n").number(0, 0); }, "ambiguous");
}

TEST_CASE("without dates, only a row of nothing but units is skipped") {
  CHECK(parse("name,x,value\n,m,m3/s\nw1,1,2\n").rows() == 1);
  CHECK(parse("a,b\n[m],-\n1,2\n").names() == Strings{"a", "b"});
  CHECK(parse("a,b\n[m],-\n1,2\n").rows() == 1);
  CHECK(parse("name,x,value\nw0,-,-\nw1,1,2\n").rows() == 2);
  CHECK(parse("a,b\nn/a,n/a\n1,2\n").rows() == 2);
}

TEST_CASE("another separator inside a cell of a short table stays text") {
  CHECK(parse("name,lower\nsand;gravel,1\nclay,2\n").text(0, 0) == "sand;gravel");
}

TEST_CASE("NaN is a gap in a series, and a code among observations is rejected") {
  const art::Table flows = parse("date,q\n2024-01-30,1\n2024-01-31,NaN\n2024-02-01,2\n");
  CHECK(art::read_series(flows, 1).values == std::vector{1.0, 2.0});
  check_error([&] { art::read_daily_series(flows, 1); }, "line 3", "no value");
  const std::string rows = "group,value\nhead,-120\nhead,-99\nhead,-80\nflow,3\nflow,0\n";
  CHECK(art::read_observations(parse(rows)).value(1) == -99);
  check_error([&] { art::read_observations(parse(rows + "flow,-99\n")); }, "line 7", "code");
}

}  // namespace table_test
