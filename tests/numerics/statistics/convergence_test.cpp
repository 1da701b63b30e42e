#include <cmath>
#include <cstdint>
#include <vector>

#include <artesian/numerics/statistics/convergence.hpp>

#include "test_support.hpp"

namespace convergence_test {

using art::Index;
using art::Matrix;
using doctest::Approx;

struct Series {
  Index chain_count;
  Index length;
  double autocorrelation;
  double offset;
  double rounding_step;
  art::Diagnostics arviz;

  Matrix generate_draws() const {
    Matrix result(length, chain_count);
    std::int64_t state = 1;
    for (Index chain = 0; chain < chain_count; ++chain) {
      double x = 0;
      for (double& draw : result.col(chain)) {
        state = state * 48271 % 2147483647;
        x = autocorrelation * x + static_cast<double>(state) / 2147483647 - 0.5;
        const double shift = offset * static_cast<double>(chain);
        const double y = x * (1 + shift) + shift;
        draw = rounding_step > 0 ? std::floor(y / rounding_step) : std::exp(y);
      }
    }
    return result;
  }
};

TEST_CASE("diagnostics equal ArviZ's, as printed by arviz_values.py") {
  const std::vector<Series> cases{
      {4, 1000, 0.9, 0, 0, {1.03272264711, 213.632874117, 439.637805684, 0.0643944349419}},
      {4, 501, 0.5, 0.2, 0, {1.13642607884, 21.311611648, 69.1388411155, 0.187651627117}},
      {8, 200, -0.6, 0, 0, {1.00114813296, 5126.59197225, 1477.04040077, 0.00559911557086}},
      {4, 400, 0.7, 0, 0.3, {1.00485867932, 293.684400883, 605.001287983, 0.0804944609204}},
      {4, 60, 0.999, 0, 0, {2.48505378166, 5.50530145365, 12.2543841116, 2.99154676222}},
      {5, 9, 0.1, 0, 0, {1.03683426318, 64.0823996531, 64.0823996531, 0.038561535805}},
  };
  for (const Series& series : cases) {
    CAPTURE(series.length);
    const art::Diagnostics actual = art::diagnose(series.generate_draws());
    CHECK(actual.rhat == Approx(series.arviz.rhat).epsilon(1e-9));
    CHECK(actual.ess_bulk == Approx(series.arviz.ess_bulk).epsilon(1e-9));
    CHECK(actual.ess_tail == Approx(series.arviz.ess_tail).epsilon(1e-9));
    CHECK(actual.mcse == Approx(series.arviz.mcse).epsilon(1e-9));
  }
}

TEST_CASE("constant chains are not reported as converged") {
  CHECK(std::isnan(art::diagnose(Matrix::Ones(100, 4)).rhat));
  Matrix distinct_constants = Matrix::Ones(100, 4);
  distinct_constants.col(0) *= 2;
  CHECK_FALSE(art::diagnose(distinct_constants).rhat < 2);
}

TEST_CASE("diagnose rejects a NaN draw") {
  art::Matrix chains = art::Vector::LinSpaced(40, 0, 1).reshaped(10, 4);
  chains(6, 2) = art::not_a_number;
  check_error([&] { art::diagnose(chains); }, "draw 7 of chain 3 is NaN");
}

}  // namespace convergence_test
