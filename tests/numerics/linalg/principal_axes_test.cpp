#include <artesian/numerics/linalg/principal_axes.hpp>

#include "numerics/normal_matrix.hpp"
#include "test_support.hpp"

namespace principal_axes_test {

TEST_CASE("principal axes are orthonormal and reconstruct the second moment") {
  art::Random random{1, "principal axes test"};
  for (const art::Index size : {1, 2, 3, 25}) {
    for (const art::Index rank : {art::Index{1}, size}) {
      const art::Matrix loadings = 1e-9 * draw_normal_matrix(rank, size, random);
      const art::Matrix samples = draw_normal_matrix(40, rank, random) * loadings;
      const auto [axes, variances] = art::detail::compute_principal_axes(samples, size);
      const art::Matrix expected = samples.transpose() * samples / 40;
      CHECK((axes.transpose() * axes).isIdentity(1e-12));
      CHECK((axes * variances.asDiagonal() * axes.transpose()).isApprox(expected, 1e-12));
      CHECK(variances[0] == variances.maxCoeff());
    }
  }
}

}  // namespace principal_axes_test
