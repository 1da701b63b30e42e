#include <cmath>
#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

#include <Eigen/Cholesky>

#include <artesian/artesian.hpp>
#include <artesian/io/pest_files.hpp>

#include "pest_sample.hpp"

namespace pest_ensembles_test {

using art::Index;
using art::Matrix;
using art::Vector;

// The outputs are h1 = a, h2 = b and cap = a + b, observed as 2, 3 and 5 with weights of 1.
struct Sample : PestSample {
  Sample() : PestSample{"mean_column"} {
    write(
        "par.csv",
        "parnme,partrans,parval1,parlbnd,parubnd,pargp\na,none,2,-200,200,p\nb,log,3,1e-9,1e9,p\n");
  }

  void set_option(const std::string& key, const std::string& file,
                  const std::string& contents) const {
    replace("c.pst", "pestmode estimation", "pestmode estimation\n" + key + ' ' + file);
    write(file, contents);
  }
};

// Of a, and of the common logarithm of b.
Matrix compute_prior_covariance(const art::PestCase& pest) {
  Matrix factor(2, 2);
  for (Index j = 0; j < 2; ++j) {
    factor.col(j) = pest.parameters().from_standard_normal(Vector::Unit(2, j)) -
                    pest.parameters().from_standard_normal(Vector::Zero(2));
  }
  factor.row(1) /= std::log(10.0);
  return factor * factor.transpose();
}

enum class Layout { classic, extended, dense };

std::string make_binary(const Matrix& matrix, const std::vector<std::string>& rows,
                        const std::vector<std::string>& columns, Layout layout) {
  art::BinaryWriter out;
  const auto write_integers = [&](auto... values) {
    (out.write(static_cast<std::int32_t>(values)), ...);
  };
  if (layout == Layout::dense) {
    write_integers(0, -matrix.cols(), -matrix.cols());
    for (const std::string& name : columns) write_integers(name.size());
    for (const std::string& name : columns) out.write_bytes(name);
    for (Index i = 0; const std::string& name : rows) {
      write_integers(name.size());
      out.write_bytes(name);
      for (const double x : matrix.row(i++)) out.write(x);
    }
    return out.bytes();
  }
  const bool is_classic = layout == Layout::classic;
  write_integers(is_classic ? -matrix.cols() : matrix.cols(),
                 is_classic ? -matrix.rows() : matrix.rows(), matrix.size());
  for (Index k = 0; k < matrix.size(); ++k) {
    is_classic ? write_integers(k + 1) : write_integers(k % matrix.rows(), k / matrix.rows());
    out.write(matrix(k));
  }
  for (const std::string& name : columns)
    out.write_bytes(name + std::string((is_classic ? 12 : 200) - name.size(), ' '));
  for (const std::string& name : rows)
    out.write_bytes(name + std::string((is_classic ? 20 : 200) - name.size(), ' '));
  return out.bytes();
}

const std::string text_covariance =
    "2 2 1\r\n 2.5D-01 -0.6\r\n -0.6\r\n 4\r\n* row and column names\r\nB\r\nA\r\n";

TEST_CASE("parcov gives the same prior in every format") {
  const Matrix reordered{{0.25, -0.6}, {-0.6, 4}};
  const std::vector<std::string> names{"B", "A"};
  const std::vector<std::pair<std::string, std::string>> files{
      {"p.cov", text_covariance},
      {"p.mat", "2 2 2\n-0.6 0.25 4 -0.6\n* row names\nb\na\n* column names\na\nb\n"},
      {"p.csv", ",b,a\nb,0.25,-0.6\na,-0.6,4\n"},
      {"p.csv", "b;a;Name;remark\n0,25;-0,6;b;ok\n-0,6;4;a;ok\n"},
      {"p.jco", make_binary(reordered, names, names, Layout::classic)},
      {"p.jcb", make_binary(reordered, names, names, Layout::extended)},
      {"p.bin", make_binary(reordered, names, names, Layout::dense)},
      {"p.unc",
       "# prior\nSTART COVARIANCE_MATRIX\n file \"half.cov\"\n variance_multiplier 2\n "
       "first_parameter A\n last_parameter b\nEND COVARIANCE_MATRIX\n"}};
  for (const auto& file : files) {
    CAPTURE(file.first);
    const Sample sample;
    sample.write("half.cov", "2 2 1\n2 -0.3 -0.3 0.125\n* row and column names\nx\ny\n");
    sample.set_option("parcov", file.first, file.second);
    CHECK(compute_prior_covariance(sample.load()).isApprox(Matrix{{4, -0.6}, {-0.6, 0.25}}, 1e-5));
    CHECK(sample.join_notes().empty());
  }
  for (const auto& [name, contents] :
       {std::pair{"p.unc",
                  "start standard_deviation\na 1\nstd_multiplier 2\nb .25\nend standard_deviation"},
        {"p.cov", "2 2 -1\n4\n.25\n* row and column names\na\nb"}}) {
    const Sample sample;
    sample.set_option("parcov", name, contents);
    CHECK(compute_prior_covariance(sample.load()).isApprox(Matrix{{4, 0}, {0, 0.25}}, 1e-5));
  }
}

TEST_CASE("an invalid matrix file names its cause") {
  const auto check_rejected = [](const std::string& key, const std::string& file,
                                 const std::string& contents, const auto&... words) {
    const Sample sample;
    sample.set_option(key, file, contents);
    check_error([&] { sample.load(); }, file, words...);
  };
  const std::string names = "\n* row and column names\na\nb\n";
  check_rejected("parcov", "p.cov", "2 2 1\n1 2 2 1" + names, "not positive semi-definite");
  check_rejected("parcov", "p.cov", "2 2 1\n1 0.5 0 1" + names, "not symmetric");
  check_rejected("parcov", "p.cov", "2 2 1\n1 0 0 -1" + names, "'b'", "variance -1");
  check_rejected("parcov", "p.cov", "2 2 1\n1 0 0" + names, "has 3 values");
  check_rejected("parcov", "p.cov", "2 2 1\n1 0 x 1" + names, "line 2", "'x'");
  check_rejected("parcov", "p.csv", ",a,c\na,1,0\nc,0,1\n", "lacks 1 adjustable parameters: 'b'");
  check_rejected("parcov", "p.unc", "start standard_deviation\na 1\nb 1\n", "no END");
  check_rejected("obscov", "o.cov", "1 1 -1\n1\n* row and column names\nh1\n",
                 "lacks 2 weighted observations");
  check_rejected("ies_par_en", "e.csv", "real_name,a,b\n0,1,1\n1,2,2\nbase,2,3\n", "is 2",
                 "at least 5");
  check_rejected("ies_par_en", "e.csv", "real_name,a,b\n0,1,1\n1,2,2\n2,3,-3\n3,4,4\n4,5,5\n",
                 "'b'", "realization '2'");
  for (const Layout layout : {Layout::classic, Layout::extended, Layout::dense}) {
    const std::string bytes = make_binary(Matrix::Identity(2, 2), {"a", "b"}, {"a", "b"}, layout);
    for (std::size_t size = 0; size < bytes.size(); size += 7)
      check_rejected("parcov", "p.jcb", bytes.substr(0, size));
  }
  const Sample singular;
  singular.set_option("parcov", "p.cov", "2 2 1\n1 1 1 1" + names);
  CHECK(compute_prior_covariance(singular.load()).isApprox(Matrix::Ones(2, 2), 1e-5));
}

TEST_CASE("obscov gives phi its correlations") {
  const Sample sample;
  const Matrix covariance{{1, 0, 0.6}, {0, 0.25, 0}, {0.6, 0, 4}};
  sample.set_option(
      "obscov", "o.jcb",
      make_binary(covariance, {"h1", "h2", "cap"}, {"h1", "h2", "cap"}, Layout::extended));
  const Vector residuals{{-1, -2, -3}};
  CHECK(sample.load().phi(sample.run({3, 5})).chi_square ==
        doctest::Approx(residuals.dot(covariance.llt().solve(residuals))).epsilon(1e-5));
  CHECK(sample.load().observations().fitted_rows().size() == 3);
}

TEST_CASE("coordinates join a case's rows, and a variogram correlates its group") {
  const Sample sample;
  const art::Table coordinates = art::parse_table(
      "Name,X,Y,date,site\nA,0,0,,\nb,30,40,,\nH1,5,6,1970-01-03,north\n", "xy.csv");
  const art::Matern12 kernel{{.sd = art::Fixed{7}, .length = art::Fixed{100}}};
  sample.set_option("parcov", "p.cov", text_covariance);
  const art::PestCase pest =
      sample.load({.coordinates = coordinates, .variograms = {{"P*", kernel}}});
  CHECK(compute_prior_covariance(pest).isApprox(Matrix{{4, std::exp(-0.5)}, {std::exp(-0.5), 0.25}},
                                                1e-5));
  CHECK(pest.observations().covariate("y")[0] == 6);
  CHECK(pest.observations().covariate("date")[0] == 2);
  CHECK(pest.observations().label("site")[0] == "north");
  check_error(
      [&] { sample.load({.coordinates = art::parse_table("date,name\n43907,h1\n", "xy.csv")}); },
      "serial number");
  check_error(
      [&] {
        sample.load({.coordinates = coordinates, .variograms = {{"q", kernel}}});
      },
      "'q'", "matches no group");
  check_error(
      [&] {
        sample.load({.coordinates = coordinates, .variograms = {{"p", kernel, {"z"}}}});
      },
      "xy.csv", "'z'", "'a'");
  check_error([&] { sample.load({.coordinates = art::parse_table("name,x\nc,1\n", "xy.csv")}); },
              "xy.csv, line 2", "no parameter or observation");
}

TEST_CASE("the smoother starts from ies_par_en, and writes ensembles that are read back") {
  art::Random random{1, "members"};
  const Matrix members = Matrix::NullaryExpr(12, 2, [&] { return random.uniform(1, 5); });
  std::vector<std::string> ids;
  ids.reserve(12);
  for (int i = 0; i < 12; ++i) ids.push_back(i == 11 ? "BASE" : std::to_string(i));
  for (const bool is_transposed : {false, true}) {
    const Sample sample;
    sample.set_option("ies_par_en", "e.jcb",
                      is_transposed
                          ? make_binary(members.transpose(), {"a", "b"}, ids, Layout::extended)
                          : make_binary(members, ids, {"a", "b"}, Layout::extended));
    const art::PestCase pest = sample.load();
    const art::BayesianCalibrator calibrator{pest.model(sample.options),
                                             art::EnsembleSmoother{{.runs = 33}}};
    const auto runs = calibrator.start(pest.parameters(), pest.observations()).ask();
    for (Index i = 0; const art::ModelRun& run : runs)
      CHECK(art::detail::as_vector(run.theta).isApprox(members.row(i++).transpose(), 1e-12));
    CHECK(runs.size() == 11);
    if (is_transposed) continue;

    const art::Posterior posterior = calibrator.calibrate(pest.parameters(), pest.observations());
    art::write_pest_ensembles(pest, posterior, sample.get_path("p.csv"), sample.get_path("o.csv"));
    const art::Ensemble written = art::read_ensemble(
        sample.get_path("p.csv"), sample.get_path("o.csv"), pest.parameters(), pest.observations());
    REQUIRE(written.size() == 11);
    CHECK(written.values()(10, 1) == posterior.draws()(0, 10, 1));
    CHECK(written.outputs()(10, 2) == posterior.draws_with_outputs()[10].outputs[2]);
  }
}

TEST_CASE("parameter and residual files have PEST's columns") {
  const Sample sample;
  const art::PestCase pest = sample.load();
  art::write_pest_parameters(pest, std::vector{2.5, 4.0}, sample.get_path("c.par"));
  art::write_pest_residuals(pest, std::vector{2.5, 4.0, 6.5}, sample.get_path("c.rei"));
  const auto read_words = [&](const std::string& file) {
    std::istringstream text{art::detail::read_bytes(sample.get_path(file))};
    std::string words;
    for (std::string word; text >> word;) words += word + ' ';
    return words;
  };
  CHECK(read_words("c.par") == "single point a 2.5 1 0 b 4 1 0 ");
  CHECK(
      read_words("c.rei").ends_with("Name Group Measured Modelled Residual Weight h1 heads 2 2.5 "
                                    "-0.5 1 h2 heads 3 4 -1 1 cap heads 5 6.5 -1.5 1 "));
}

}  // namespace pest_ensembles_test
