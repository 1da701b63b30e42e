#include <cmath>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include <artesian/io/table.hpp>
#include <artesian/model/pest/files.hpp>
#include <artesian/model/pest/fit_number.hpp>
#include <artesian/model/pest/read_control.hpp>
#include <artesian/support/random.hpp>
#include <artesian/support/read_bytes.hpp>

#include "test_support.hpp"

namespace pest_formats_test {

using art::detail::fit_number;
using art::detail::read_bytes;
using Values = std::vector<double>;
using Transform = art::PestParameter::Transform;

Values read(const std::string& instructions, std::string_view output, std::string_view extra = {}) {
  return art::PestInstructions{"pif ~\n" + instructions, "a.ins"}.read(output, "a.out", extra);
}

TEST_CASE("a number keeps its point and as many digits as fit") {
  CHECK(fit_number(2.5, 12) == "2.5");
  CHECK(fit_number(100, 12) == "100.0");
  CHECK(fit_number(100, 4) == "100.");
  CHECK(fit_number(0, 3) == "0.0");
  CHECK(fit_number(1e-8, 12) == "0.00000001");
  CHECK(fit_number(1.234567e-8, 8) == "1.235e-8");
  CHECK(fit_number(1.234e-10, 6) == ".12e-9");
  CHECK(fit_number(-0.123456, 6) == "-.1235");
  CHECK(fit_number(9.9996, 4) == "10.0");
  CHECK(fit_number(123456789, 7) == "1.235e8");
  CHECK_FALSE(fit_number(1e-8, 4));
  CHECK_FALSE(fit_number(art::infinity, 20));

  art::Random random{1, "numbers"};
  for (int i = 0; i < 5000; ++i) {
    const double value = random.normal() * std::pow(10.0, 20 * random.normal());
    const int width = 9 + static_cast<int>(random.index(17));
    const std::string text = fit_number(value, static_cast<std::size_t>(width)).value_or("");
    REQUIRE(std::ssize(text) <= width);
    REQUIRE(text.find('.') != std::string::npos);
    std::array<char, 40> plain{};  // What printf fits in that width.
    std::snprintf(plain.data(), plain.size(), "%.*e", width - 8, value);
    REQUIRE(std::abs(std::stod(text) - value) <= std::abs(std::stod(plain.data()) - value));
  }
}

TEST_CASE("a template changes nothing but its spans") {
  const art::PestTemplate file{"\xEF\xBB\xBFPTF $\r\nk $ K1 $$k2$\r\n\ttext $k1  $", "a.tpl"};
  REQUIRE(file.spans().size() == 3);
  CHECK(file.fill([&](std::size_t i) { return file.spans()[i].name == "k1" ? "1.5" : "2.25"; }) ==
        "k    1.52.25\r\n\ttext    1.5");
  const auto parse = [](std::string_view text) { return art::PestTemplate{text, "a.tpl"}; };
  check_error([&] { parse("ptf ~\n\n~a~ ~b\n"); }, "a.tpl, line 3", "column 5", "~b");
  check_error([&] { parse("ptf ~\n~  ~"); }, "line 2", "names no parameter");
  check_error([&] { parse("ptf a\n"); }, "line 1", "delimiter");
  check_error([&] { parse(""); }, "a.tpl is empty");
  check_error([&] { file.fill([](std::size_t) { return "12345"; }); }, "line 2", "'k2'");
}

TEST_CASE("every instruction moves the cursor as PEST does") {
  CHECK(read("l2 w !a! w w !b!", "0\nx 1 2 3") == Values{1, 3});
  CHECK(read("L1 W w !a!", "  x\t4\r\n") == Values{4});
  CHECK(read("l1 t3 !a!", "12345 6") == Values{45});
  CHECK(read("l1 [a]1:3 [b]4:7 (c)11:12", "1.5-2.5  3.125") == Values{1.5, -2.5, 3.125});
  CHECK(read("~at~\n& ~=~ !a!\n& !b!", "at night\nat t=1 2") == Values{1, 2});
  CHECK(read("~k~ !a!\n~k~ !b!", "k 1 k 2\nk 3") == Values{1, 3});
  CHECK(read("l1 !a! ~m/s~!b!~-~ !c!", "1.5m/s-2-3") == Values{1.5, -2, 3});
  CHECK(read("l1 !a! !b! !c! !d! !e!", ".5 5. +1e+003 1.0D-3 0.1000-119") ==
        Values{0.5, 5, 1000, 1e-3, 1e-120});
  CHECK(read("l1 w !a! !b!", "x|1|2", "|") == Values{1, 2});
}

TEST_CASE("commas need no blanks, and only dum itself is discarded") {
  CHECK(read("l1 !a! !b! ~,~ !c!", "1,2,3") == Values{1, 2, 3});
  CHECK(read("l1 ~,~ !dum! ~,~ !a! ~,~", "1,,3,4") == Values{3});
  const art::PestInstructions file{"pif @\nl1 !dum! !dummy_obs! !DUM! [dum]9:9 !Dump!", "a.ins"};
  CHECK(file.names().at(0).name == "dummy_obs");
  CHECK(file.read("x 1 n/a z 2", "a.out") == Values{1, 2});
}

TEST_CASE("bad output is rejected, with both locations") {
  for (const std::string word : {"******", "NaN", "Infinity", "1e999", "1.5x", "1.5-2"}) {
    check_error([&] { read("l1\nl1 !a!", "\n " + word); }, "a.out, line 2", word, "a.ins, line 3",
                "!a!");
  }
  check_error([] { read("l3", "1\n2\n"); }, "ends too soon", "l3");
  check_error([] { read("~x~ ~y~", "x\ny\n"); }, "no line after line 0", "~x~");
  check_error([] { read("~x~ !a! ~y~", "x 1\nx 2 y"); }, "line 1", "marker is not in");
  check_error([] { read("l1 ~,~ !a!", "1,,3"); }, "is empty");
  check_error([] { read("l1 [a]3:5", " -1.5"); }, "minus sign");
  check_error([] { read("l1 [a]1:5", "1,234"); }, "1,234");
  check_error([] { read("l1 (a)2:3", "1   5"); }, "columns are empty");
  check_error([] { read("l1 [a]9:12", "1"); }, "ends in column 1");
  check_error([] { read("l1 !a! t2", "1234"); }, "already in column 4");
  check_error([] { read("l1 w", "1"); }, "no blank");
  check_error([] { read("l1 !a! !b!", "1 "); }, "ends before");
}

TEST_CASE("bad instructions are rejected with their line") {
  for (const std::string line : {"!b!", "l0", "lx", "l1 q", "l1 !b", "l1 ~x", "l1 ~~", "l1 !!",
                                 "l1 [b]5:2", "l1 (b)3", "l1 !A!", "l99999999999999999999"}) {
    check_error([&] { read("l1 !a!\n" + line, ""); }, "a.ins, line 3");
  }
  check_error([] { read("& l1", ""); }, "no line to continue");
}

const std::string classic = R"(pcf
* control data
restart estimation
 9 9 9 9 9  # all wrong
* a section of the future
 anything at all
* parameter data
K  LOG factor 1.0D+1 1 100 hk 2 3 1  trailing words
k2 tied factor 5 1 2 hk 1 0 1
r  none relative 0 -1 1 rch 1 0 1 # a comment
k2 K
* observation data
h#1 1.5 2 head the old well
++unknown(1) ++Forecasts(a, b) # ++hidden(1)
++ no option here
* model command line
run "a # b"  # not run
* model input/output
"my files\a.tpl" 'a.in'
* prior information
p1 2.0 * log(k)
& - 0.5*r = 1.25 4 prior
)";

art::PestControl parse_edited(std::string_view from, std::string_view to) {
  std::string text = classic;
  art::PestControl control =
      art::parse_pest_control(text.replace(text.find(from), from.size(), to), "a.pst");
  control.check();
  return control;
}

TEST_CASE("unknown sections, options and comments do not stop the parser") {
  const art::PestControl control = parse_edited("", "");
  REQUIRE(control.parameters.size() == 3);
  const art::PestParameter& k = control.parameters[0];
  CHECK(Values{k.initial, k.lower, k.upper, k.scale, k.offset} == Values{10, 1, 100, 2, 3});
  CHECK(k.logarithmic());
  CHECK(control.parameters[1].parent == "k");
  CHECK(control.observations.at(0).name == "h#1");
  CHECK(control.option("forecasts") == "a, b");
  CHECK(control.option("hidden").empty());
  CHECK(control.commands == std::vector<std::string>{"run \"a # b\""});
  CHECK(control.files.at(0).pest_file == "my files/a.tpl");
  const art::PestEquation& prior = control.equations.at(0);
  CHECK(Values{prior.terms.at(0).factor, prior.terms.at(1).factor, prior.value.value_or(0),
               prior.weight} == Values{2, -0.5, 1.25, 4});
}

TEST_CASE("a faulty control file is rejected with the line and the item") {
  const auto check_rejection = [](std::string_view from, std::string_view to, auto... words) {
    check_error([&] { parse_edited(from, to); }, "a.pst", words...);
  };
  for (const auto* weight : {"1.5 inf", "1.5 1e400", "1.5 1e200", "1.5 -1", "1.5 nan", "1.5 2,5"})
    check_rejection("1.5 2", weight, "line 13", "h#1", "weight");
  check_rejection("pcf", "ptf", "line 1", "'pcf'");
  check_rejection("LOG", "ln", "line 8", "'ln'");
  check_rejection("1 100", "0 100", "line 8", "positive");
  check_rejection("1 100", "20 100", "line 8", "outside its bounds");
  check_rejection("k2 K\n", "\n", "line 9", "parent");
  check_rejection("k2 K\n", "k2 q\n", "line 9", "'q'");
  check_rejection("k2 K\n", "k2 r\n", "line 9", "zero");
  check_rejection("k2 K\n", "r K\n", "line 11", "not tied");
  check_rejection("r  none", "k  none", "line 10", "twice");
  check_rejection(" rch 1 0 1", "", "line 10", "pargp");
  check_rejection("log(k)", "k", "line 21", "without log()");
  check_rejection("0.5*r", "k2", "line 21", "not adjustable");
  check_rejection("- 0.5", "0.5", "line 21", "+ or -");
  check_rejection("= 1.25", "1.25", "line 21", "no =");
  check_rejection("model command", "other", "no model command line");
}

TEST_CASE("version 2 finds its columns by name, in tables of any layout") {
  const std::map<std::string, std::string> tables{
      {"p.csv",
       "note,group,name,value,transform,upper_bound,lower_bound,partied,standard_deviation\n"
       "\"a, b\",hk,K,10,log,100,1,,0.25\n,hk,k2,5,tied,2,1,K,\n"},
      {"o1.txt", "obsnme obsval weight obgnme\nh1 -999 0 head\n"},
      {"o2.csv", "# a, b\nobsnme;obsval;weight;obgnme\r\n7;1.5;2;head"},
      {"i.csv", "equation,weight,pilbl,obgnme\n1.0 * log(k) = 1,3,p1,prior\n"}};
  const auto parse = [&](const std::string& observations) {
    return art::parse_pest_control(
        "pcf version=2\n* control data keyword\npar_sigma_range 6\n* parameter data "
        "external\np.csv\n"
        "* observation data external\no1.txt sep w missing_values -999\n" +
            observations + "\n* model command line\nrun\n* prior information external\ni.csv\n",
        "a.pst", [&](const std::string& name) { return tables.at(name); });
  };
  const art::PestControl control = parse("o2.csv");
  control.check();
  CHECK(control.parameters.at(0).sd == 0.25);
  CHECK(control.parameters.at(0).upper == 100);
  CHECK(control.parameters.at(1).parent == "k");
  CHECK_FALSE(control.observations.at(0).value);
  CHECK(control.observations.at(1).location == "o2.csv, line 3");
  CHECK(control.equations.at(0).weight == 3);
  CHECK(control.option("par_sigma_range") == "6");
  check_error([&] { parse("o1.txt"); }, "a.pst, line 8", "listed twice");
  check_error([&] { parse("o2.csv sep=,"); }, "o2.csv, line 2", "'obsnme'", "','");
}

TEST_CASE("the sample instruction files give their expected values" *
          doctest::skip(!example::find_reference_data())) {
  const auto directory = example::find_reference_data().value_or("") / "pest/formats";
  const art::Table table = art::read_table(directory / "expected_values.csv");
  std::map<std::string, std::map<std::string, double>> expected;
  for (art::Index row = 0; row < table.rows(); ++row) {
    expected[std::string{table.text(row, 0)}][std::string{table.text(row, 1)}] =
        table.number(row, 2).value_or(art::not_a_number);
  }
  CHECK(expected.size() == 14);
  for (auto& sample : expected) {
    const std::string& name = sample.first;
    CAPTURE(name);
    std::filesystem::path output = (directory / name).replace_extension();
    if (output.filename() == "out1dum.dat") output.replace_filename("out1.dat");
    std::string text = read_bytes(directory / name);
    if (name.ends_with("head5.hds.ins")) {  // Its last columns truncate 11.162 to 11.1.
      check_error(
          [&] {
            art::PestInstructions{text, name}.read(read_bytes(output), "output");
          },
          "'11.1' and '62'");
      text.replace(text.find("93:98"), 5, "93:100");
      sample.second.at("h02_10") = 11.162;
    }
    const art::PestInstructions file{text, name};
    const Values values =
        file.read(read_bytes(output), "output", name.ends_with("out3.dat.ins") ? "|" : "");
    std::map<std::string, double> actual;
    for (std::size_t i = 0; i < values.size(); ++i) actual[file.names()[i].name] = values[i];
    CHECK(actual == sample.second);
  }
}

TEST_CASE("the sample control files and templates are read" *
          doctest::skip(!example::find_reference_data())) {
  const auto directory = example::find_reference_data().value_or("") / "pest/formats";
  using Counts = std::vector<std::size_t>;
  for (const auto& sample :
       std::map<std::string, Counts>{{"pyemu/pst/main", {13, 194, 0}},
                                     {"pyemu/pst/ryan", {72, 13, 0}},
                                     {"pyemu/pst/comments_pesthp", {6, 6, 6}},
                                     {"pyemu/pst/scale_offest_test", {4, 374, 0}},
                                     {"pyemu/pst/calib1r", {104, 14, 104}},
                                     {"pyemu/pst/case1a", {41, 11, 630}},
                                     {"pyemu/pst/LPR_SS11_FINAL_BEST_JACOBIAN", {686, 100, 0}},
                                     {"pyemu/pst/pest", {601, 75, 601}},
                                     {"pestpp/markers/test", {1, 2, 0}},
                                     {"pestpp/tplins/pest", {11, 21, 0}},
                                     {"pestpp/version2/control", {11, 12, 0}}}) {
    const std::string& name = sample.first;
    CAPTURE(name);
    const art::PestControl control = art::read_pest_control(directory / (name + ".pst"));
    CHECK(Counts{control.parameters.size(), control.observations.size(),
                 control.equations.size()} == sample.second);
    if (name.ends_with("offest_test")) {
      check_error([&] { control.check(); }, "line 22", "par1", "above its upper bound");
    } else {
      CHECK_NOTHROW(control.check());
    }
    if (name.starts_with("pestpp")) CHECK_NOTHROW(art::PestFiles{control}.check());
  }

  const auto ryan = art::read_pest_control(directory / "pyemu/pst/ryan.pst").parameters;
  CHECK(std::ranges::count(ryan, Transform::fixed, &art::PestParameter::transform) == 19);
  CHECK(std::ranges::count(ryan, Transform::tied, &art::PestParameter::transform) == 9);
  CHECK(art::read_pest_control(directory / "pyemu/pst/main.pst").files.at(3).model_file ==
        "./New Scenario8/COMP2EXP.OUT");

  const art::PestControl tables = art::parse_pest_control(
      "pcf version=2\n* observation data external\ncontrol.obs_data_extra_commas.csv\n"
      "* prior information external\nfreyberg6_run_opt.pi_data.csv",
      "a.pst",
      [&](const std::string& name) { return read_bytes(directory / "pestpp/version2" / name); });
  CHECK(tables.observations.at(11).value == 0.52);
  CHECK(tables.equations.size() == 24);
  CHECK(tables.equations.at(0).terms.size() == 6);
  CHECK(art::PestInstructions{read_bytes(directory / "pestpp/version2/heads.ins"), "a"}
            .names()
            .empty());

  const auto spans = [&](const std::string& name) {
    return art::PestTemplate{read_bytes(directory / "pyemu/tpl" / name), name}.spans().size();
  };
  CHECK(spans("test1.dat.tpl") == 9);
  CHECK(spans("WEL_0000.dat.tpl") == 4);
  const std::string second = read_bytes(directory / "pyemu/tpl/test2.dat.tpl");
  CHECK(static_cast<std::ptrdiff_t>(2 * spans("test2.dat.tpl") + 1) ==
        std::ranges::count(second, '~'));
}

}  // namespace pest_formats_test
