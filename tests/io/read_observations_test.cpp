#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <artesian/io/read_observations.hpp>

#include "support/table/table_support.hpp"

namespace read_observations_test {

using namespace table_support;
using Strings = std::vector<std::string>;
using Indices = std::vector<art::Index>;

art::Observations read_text(const std::string& text, art::TableOptions options = {}) {
  return art::read_observations(parse(text, std::move(options)));
}

art::Observations read_file(const std::string& name, art::TableOptions options = {}) {
  return art::read_observations(get_case_path(name), std::move(options));
}

TEST_CASE("codes among values, sds and covariates are errors") {
  check_error([] { read_file("missing_code.csv"); }, "line 4", "'999999999'", "code");
  check_error([] { read_file("covariate_code.csv"); }, "line 3, column 'x'", "'-9999'", "code");
  check_error([] { read_file("covariate_code.csv", {.missing_codes = {"-9999"}}); },
              "line 3, column 'sd'", "'9999'", "code");
  const auto observations = read_file("covariate_code.csv", {.missing_codes = {"-9999", "9999"}});
  CHECK(std::isnan(observations.covariate("x")[1]));
  CHECK(std::isnan(observations.sd(1)));
  check_error([] { read_text("value,sd\n1,0.1\n2,-9999\n"); }, "line 3", "code");
  CHECK(read_text("value,stn,well_id\n1,999,1\n2,999,9999\n").covariate("stn")[1] == 999);
}

TEST_CASE("dates among observations are days") {
  CHECK(std::ranges::equal(read_file("compact_dates.csv").covariate("date"),
                           std::vector{19721, 19722, 19723, 19753, 19754}));
  CHECK(read_text("t,value\n20200310,1\n20200311,2\n").covariate("t")[0] == march_10);
  CHECK(read_text("sample_id,value\n20200310,1\n20200311,2\n").covariate("sample_id")[0] ==
        20200310);
  CHECK(read_text("date,time,value\n2020-03-10,06:00,1\n").covariate("date")[0] == march_10 + 0.25);
  CHECK(read_text("y,m,d,value\n2020,3,10,1\n", {.date_columns = {"y", "m", "d"}})
            .covariate("date")[0] == march_10);
  check_error([] { read_text("date,value\n43900,1\n"); }, "line 2", "'43900'", "serial");
  CHECK(read_text("date,value\n18331,1\n").covariate("date")[0] == march_10);
  CHECK(read_text("plot,value\n10-11-12,1\n").label("plot")[0] == "10-11-12");
}

TEST_CASE("covariates are in the order that adding the rows gives, which checkpoints store") {
  const art::Observations table = read_text("value,y,a,x,well,kind\n1,2,,3,p,q\n4,5,6,7,r,s\n");
  CHECK(table.covariate_names() == std::vector<std::string>{"x", "y", "a"});
  CHECK(table.label_names() == std::vector<std::string>{"kind", "well"});
  CHECK(table.subset(table.fitted_rows()).covariate_names() == table.covariate_names());
  check_error([] { read_text("value,t,T\n1,2,3\n"); }, "'t' and 'T'", "letter case");
}

TEST_CASE("a row that summarizes other rows is an error") {
  check_error([] { read_file("total_row.csv"); }, "line 4", "'Total'", "last_line");
  CHECK(read_file("total_row.csv", {.last_line = 3}).size() == 2);
  const std::string rows = "name,value\na,1.5\nb,1.7\n";
  for (const char* row :
       {"TOTAL:,9", "Sum,3.2", "Grand Total,3.2", "Totaal,3.2", "Summe,3.2", "Average,1.6",
        "Total (2 wells),3.2", "Max,1.7", ",3.2", "Subtotal,3.2\nc,1", "Total,"}) {
    check_error([&] { read_text(rows + row); }, "line 4", "summary");
  }
  check_error([] { read_text("value,site\n1,a\n2,b\n3,Total\n"); }, "line 4", "'Total'");
  for (const char* row : {"total_flow,3.2", "Summerfield,3.2", "Total nitrogen,7", "max,9", ",4",
                          "mean,", "total flow,"}) {
    CHECK(read_text(rows + row).size() == 3);
  }
  const std::string grouped = "name,group,value\na,head,1\nb,head,2\n";
  check_error([&] { read_text(grouped + ",Total,3\nc,flow,1\n"); }, "line 4", "'Total'");
  CHECK(read_text(grouped + "c,total,7\n").size() == 3);
  CHECK(read_text("group,value\ntotal,1\ntotal,2\nbase,1\n").size() == 3);
}

TEST_CASE("columns of limits make rows inequalities") {
  const auto observations = read_text("value,at_least,at_most\n1,1,\n5,,5\n3,,\n");
  CHECK(observations.at_least(0) == 1);
  CHECK(observations.at_most(1) == 5);
  CHECK(!observations.is_inequality(2));
}

TEST_CASE("synonyms take a column's role") {
  const auto observations = read_file("column_synonyms.csv");
  CHECK(observations.sd(0) == 0.1);
  CHECK(observations.fitted_rows() == Indices{0});
  const auto other = read_text("value,Std. Dev,Held-out,obgnme\n1,0.5,no,head\n2,0.5,yes,head\n");
  CHECK(other.sd(1) == 0.5);
  CHECK(other.fitted_rows() == Indices{0});
  CHECK(other.groups() == Strings{"head"});
  check_error([] { read_text("value,std,stdev\n1,2,3\n"); }, "'std'", "'stdev'", "'sd'");
}

TEST_CASE("a column that may have a vacant role is an error") {
  for (const std::string name : {"sigma", "uncertainty", "sd (cm)", "value_sd", "weight"}) {
    check_error([&] { read_text("value," + name + "\n1,2\n"); }, name, "name it 'sd'");
    CHECK(read_text("value," + name + ",sd\n1,2,\n").covariate(name)[0] == 2);
  }
  check_error([] { read_text("value,split\n1,train\n2,test\n"); }, "'split'", "'period'");
  check_error([] { read_text("value,is_test\n1,0\n2,1\n"); }, "'is_test'", "'held_out'");
  CHECK(read_text("value,split,held_out\n1,train,\n2,test,\n").fitted_rows() == Indices{0, 1});
}

TEST_CASE("names may start with a hash") {
  const auto observations = read_file("hash_names.csv");
  CHECK(observations.names() == Strings{"MW-1", "#2", "#3", "MW-4"});
  CHECK(observations.value(2) == 98.1);
  CHECK(read_text("name,value\n#1,1\n#2,2\n").names() == Strings{"#1", "#2"});
  CHECK(read_text("name,value\n#1,1\nb,2\n# c,3\n#dry since May\n").names() == Strings{"#1", "b"});
  CHECK(read_text("t,value\n1,1\n#2,2\n3,3\n").size() == 2);
  CHECK(read_text("date,value\n2020-03-10,1\n#2020-03-11,2\n").size() == 1);
  const std::string text = "name,value\na,1\n#B,2\n";
  check_error([&] { read_text(text); }, "line 3", "'#B,2' is ambiguous", "hash_comments");
  CHECK(read_text(text, {.hash_comments = true}).names() == Strings{"a"});
  CHECK(read_text(text, {.hash_comments = false}).names() == Strings{"a", "#B"});
}

}  // namespace read_observations_test
