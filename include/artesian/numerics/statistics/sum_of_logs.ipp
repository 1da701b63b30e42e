#pragma once

#include <artesian/numerics/statistics/sum_of_logs.hpp>

namespace artesian::detail {

double sum_of_logs(const Eigen::Ref<const Eigen::ArrayXd>& x) {
  const Index size = x.size() / 8;
  // The eighth powers of these bounds are normal doubles.
  const bool is_in_range = size > 0 && x.minCoeff() > 1e-38 && x.maxCoeff() < 1e38;
  if (!is_in_range) return x.log().sum();
  const auto slice = [&](Index k) { return x.segment(k * size, size); };
  return (slice(0) * slice(1) * (slice(2) * slice(3)) *
          (slice(4) * slice(5) * (slice(6) * slice(7))))
             .log()
             .sum() +
         x.tail(x.size() % 8).log().sum();
}

}  // namespace artesian::detail
