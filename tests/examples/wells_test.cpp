#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include "test_support.hpp"
#include "wells/study.hpp"

namespace wells_test {

constexpr double new_year = 10957;  // 2000-01-01

struct Loaded {
  wells::Forcing forcing;
  std::string log;
};

Loaded load(const std::string& text, const wells::ColumnNames& names = {}) {
  std::ostringstream log;
  const auto forcing = wells::read_forcing(art::parse_table(text, "input.csv"), names, log);
  return {forcing, log.str()};
}

std::vector<double> make_days(double first, std::size_t count) {
  std::vector<double> result(count);
  std::iota(result.begin(), result.end(), first);
  return result;
}

wells::Forcing make_steady_forcing(std::size_t count) {
  return {new_year, std::vector(count, 2.0), std::vector(count, 1.0)};
}

// Showers, with seasons in everything else.
wells::Forcing make_weather(std::size_t count) {
  wells::Forcing forcing{.first_day = new_year};
  for (const double day : make_days(0, count)) {
    const double winter = std::cos(day * 0.0172);
    forcing.rain.push_back(std::max(0.0, 9 * std::sin(day * day)));
    forcing.evaporation.push_back(1.5 - winter);
    forcing.stage.push_back(3 + std::sin(day / 17));
    forcing.temperature.push_back(5 - 10 * winter);
  }
  return forcing;
}

// With every day fitted.
std::vector<double> simulate(const wells::Forcing& forcing, const std::array<double, 11>& theta) {
  std::vector<std::size_t> rows(forcing.rain.size());
  std::iota(rows.begin(), rows.end(), 0U);
  std::vector<double> heads(rows.size());
  wells::HeadModel{forcing, make_days(forcing.first_day, rows.size()), rows}(theta, heads);
  return heads;
}

TEST_CASE("forcing is found by its common names") {
  for (const std::string header : {",PRCP,ET,Stage_m,TMIN,TMAX", "time,rr,et,river,tn,tx",
                                   "Date,Rain (mm),PET [mm/d],River stage (m),Tmin C,Tmax C"}) {
    CAPTURE(header);
    const auto [forcing, log] = load(header + "\n2000-01-02,3,4,6,0,8\n2000-01-01,1,2,5,-3,1\n");
    CHECK(forcing.first_day == new_year);
    CHECK(forcing.rain == std::vector<double>{1, 3});
    CHECK(forcing.evaporation == std::vector<double>{2, 4});
    CHECK(forcing.stage == std::vector<double>{5, 6});
    CHECK(forcing.temperature == std::vector<double>{-1, 4});
  }
}

TEST_CASE("flags choose columns, and the log names them") {
  const std::string text = "date,regen,et,stage,level\n2000-01-01,1,2,3,4\n";
  check_error([&] { load(text); }, "--rain", "'regen'");
  check_error([&] { load(text, {.rain = "rain"}); }, "'rain'", "'regen'");
  CHECK(load(text, {.rain = "regen", .stage = "none"}).forcing.stage.empty());
  const auto [forcing, log] = load(text, {.rain = "REGEN", .stage = "level"});
  CHECK(forcing.stage == std::vector<double>{4});
  CHECK(log.starts_with("rain: column 'regen'\nevaporation: column 'et'\nstage: column 'level'\n"));
  check_error([] { load("date,rain,et\n2000-01-01,1,-2\n"); }, "'et'", "must be positive");
}

TEST_CASE("forcing covers the days that its columns share") {
  const auto [forcing, log] = load("date,rain,et\n2000-01-01,1,\n2000-01-02,2,5\n2000-01-03,,6\n");
  CHECK(forcing.first_day == new_year + 1);
  CHECK(forcing.rain == std::vector<double>{2});
  CHECK(forcing.evaporation == std::vector<double>{5});
}

TEST_CASE("an unusable temperature leaves out snow with a warning, unless it was asked for") {
  for (const std::string cell : {"NA", "275"}) {
    const std::string text = "date,rain,et,tg\n2000-01-01,1,2,3\n2000-01-02,1,2," + cell;
    CHECK(load(text).forcing.temperature.empty());
    CHECK(load(text).log.find("warning: snow") != std::string::npos);
    check_error([&] { load(text, {.temperature = "tg"}); }, "'tg'", "Celsius");
  }
  check_error([] { load("date,rain,et,tg\n2000-01-01,1,2,(3)\n"); }, "line 2", "'(3)'");
}

TEST_CASE("heads are daily means") {
  const auto heads = wells::read_heads(art::parse_table(
      "gws,\n1,2000-01-01 06:00\n2,2000-01-01 18:00\nNA,2000-01-02\n4,2000-01-08\n", "heads.csv"));
  CHECK(heads.days == std::vector{new_year, new_year + 7});
  CHECK(heads.values == std::vector<double>{1.5, 4});
}

TEST_CASE("held-out heads follow the last training date, and may be absent") {
  const TemporaryDirectory temporary_directory{"wells_heads"};
  const std::filesystem::path directory = temporary_directory / "";
  std::ofstream{directory / "input_data.csv"}
      << "date,rain,et\n2000-01-01,1,1\n2000-01-02,1,1\n2000-01-03,1,1\n";
  std::ofstream{directory / "heads.csv"} << ",head\n1999-12-31,4\n2000-01-02,6\n";
  std::ostringstream log;
  CHECK(wells::read_record(directory, {}, log).held_out.days.empty());
  CHECK(log.str().find("1 training heads lie outside") != std::string::npos);

  std::ofstream{directory / "heads_full.csv"}
      << ",head\n2000-01-01,5\n2000-01-02,6\n2000-01-03,7\n";
  const auto record = wells::read_record(directory, {}, log);
  CHECK(record.training.values == std::vector<double>{6});
  CHECK(record.held_out.values == std::vector<double>{7});
  check_error([&] { wells::make_study(record); }, "at least 20");
}

TEST_CASE("errors name the flag that resolves them, and the flags set the options") {
  const TemporaryDirectory directory{"wells_flags"};
  std::ofstream{directory / "input_data.csv"} << "year,month,day,rain,et\n2000,1,2,1,1\n";
  std::ofstream{directory / "heads.csv"} << "n,Date,Stand\n1,01/02/00,6\n2,01/02/00,dry\n";
  std::ostringstream log;
  check_error([&] { wells::read_record(directory / "", {}, log); }, "--head ", "'Stand'");
  check_error([&] { wells::read_record(directory / "", {}, log, {.head = "Stand"}); }, "line 2",
              "--heads-date-order to dmy");

  std::string order = "--heads-date-order=mdy";
  std::string codes = "--heads-missing-codes=-9999,dry";
  std::array words{order.data(), codes.data()};
  const example::CommandLine arguments{{"test", "", "", example::add_table_flags({}, "--heads-")},
                                       words};
  const auto record = wells::read_record(
      directory / "", {}, log,
      {.head = "Stand", .heads = example::parse_table_flags(arguments, "--heads-")});
  CHECK(record.training.days == std::vector{new_year + 1});
  CHECK(record.training.values == std::vector<double>{6});
  check_error([&] { example::parse_table_flags(arguments.with_flag("--date-order", "us")); },
              "--date-order is 'us'", "'mdy'");
}

TEST_CASE("forcing may have any regular step") {
  const auto weekly =
      load("date,rain,et\n2000-01-01,1,2\n2000-01-08,3,4\n2000-01-15,5,6\n").forcing;
  CHECK(weekly.step == 7);
  CHECK(weekly.last_day() == new_year + 14);
  const auto monthly =
      load("date,rain,et\n2000-01-31,1,2\n2000-02-29,3,4\n2000-03-31,5,6\n2000-04-30,5,6\n")
          .forcing;
  CHECK(monthly.last_day() == new_year + 120);
  CHECK(monthly.rain.size() == 4);
  const auto half_daily = load(
                              "date,rain,et\n2000-01-01 06:00,1,2\n2000-01-01 "
                              "18:00,3,4\n2000-01-02 06:00,5,6\n2000-01-02 18:00,7,6\n")
                              .forcing;
  CHECK(half_daily.step == 1);
  CHECK(half_daily.rain == std::vector<double>{2, 6});
  check_error(
      [] {
        load("date,rain,et\n2000-01-01,1,2\n2000-01-08,3,4\n2000-01-15,5,6\n2000-01-29,5,6\n");
      },
      "line 5", "jump from 2000-01-15", "every 7 days");
}

TEST_CASE("the snowpack holds water and gives all of it back") {
  example::Snowpack<2> snowpack;
  CHECK(snowpack.step(10, {-5, -5}, 1) == 0);
  CHECK(snowpack.step(0, {3, -2}, 2) == 3);
  CHECK(snowpack.step(1, {10, 10}, 2) == 8);
  CHECK(snowpack.step(1, {10, 10}, 2) == 1);
}

TEST_CASE("with weekly forcing, heads between the steps are interpolated") {
  wells::Forcing forcing = make_steady_forcing(200);
  forcing.step = 7;
  forcing.rain[100] += 10;
  std::vector<double> heads(4);
  const std::vector days{new_year + 721, new_year + 728, new_year + 730, new_year + 735};
  wells::HeadModel{forcing, days, {0, 1, 2, 3}}(
      std::array<double, 11>{0, 1, 1, -1, 2e-5, 50, 20, 0, 1, 1, 0}, heads);
  CHECK((heads[3] - heads[1]) / (heads[1] - heads[0]) == doctest::Approx(std::exp(-7.0 / 50)));
  CHECK(heads[2] == doctest::Approx(std::lerp(heads[1], heads[3], 2.0 / 7)));
}

TEST_CASE("after a storm, heads recede as the time constants say") {
  wells::Forcing forcing = make_steady_forcing(730);
  forcing.rain[100] += 10;
  const auto decay = [&](double surplus) {
    const auto h = simulate(forcing, {0, 1, 1, surplus, 2e-5, 50, 20, 0, 1, 1, 0});
    return (h[112] - h[111]) / (h[111] - h[110]);
  };
  CHECK(decay(-1) == doctest::Approx(std::exp(-1.0 / 50)));            // Below the drains.
  CHECK(decay(1) == doctest::Approx(std::exp(-1.0 / 50 - 1.0 / 20)));  // Above them.
}

TEST_CASE("heads have the given mean and amplitude, whatever the forcing's units") {
  wells::Forcing forcing = make_weather(1000);
  const auto heads = simulate(forcing, {12, 0.5, 0.8, 0.1, 0.06, 80, 10, 0, 9, 1, 0});
  CHECK(wells::compute_mean(heads) == doctest::Approx(12));
  CHECK(wells::compute_sd(heads) == doctest::Approx(0.5));

  const std::array<double, 11> theta{12, 0.5, 0.8, 0.1, 0.06, 80, 10, 0.3, 9, 1, 0};
  const auto metric = simulate(forcing, theta);
  for (double& rain : forcing.rain) rain /= 25.4;
  for (double& evaporation : forcing.evaporation) evaporation /= 1000;
  for (double& stage : forcing.stage) stage = stage / 0.3048 + 100;
  CHECK(std::ranges::equal(metric, simulate(forcing, theta),
                           [](double a, double b) { return std::abs(a - b) < 1e-9; }));
  CHECK(metric != heads);
}

TEST_CASE("held-out heads change nothing but the scored values") {
  wells::Record record{.forcing = make_weather(1000)};
  record.training.days = make_days(new_year + 100, 600);
  for (const double day : record.training.days) record.training.values.push_back(std::sin(day));
  const wells::Study blind = wells::make_study(record);
  record.held_out = {{new_year + 800}, {1e6}};
  const wells::Study scored = wells::make_study(record);

  CHECK(blind.observations.fitted_rows().size() == 600);
  CHECK(blind.observations.size() == 600 + 300);
  CHECK(scored.observations.fitted_rows() == blind.observations.fitted_rows());
  CHECK(scored.observations.value(700) == 1e6);
  CHECK(scored.head_sd == blind.head_sd);
  CHECK(scored.parameters.prior(0).quantile(0.9) == blind.parameters.prior(0).quantile(0.9));

  record.forcing = make_weather(700);
  check_error([&] { wells::make_study(record); }, "nothing to forecast", "2001-11-30");
}

TEST_CASE("the challenge's wells load" * doctest::skip(!example::find_reference_data())) {
  const auto directory = example::find_reference_data().value_or("") / "wells";
  std::ostringstream log;
  const auto dutch = wells::read_record(directory / "Netherlands", {}, log);
  const auto american = wells::read_record(directory / "USA", {}, log);
  CHECK(dutch.training.days.size() == 5696);
  CHECK(american.training.days.size() == 5268);
  CHECK(dutch.forcing.stage.empty());
  CHECK(american.forcing.stage.size() == 9562);
}

}  // namespace wells_test
