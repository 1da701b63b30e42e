#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <type_traits>

#include <artesian/support/arrays.hpp>

// Every distinct Eigen expression is compiled anew in each program, which is slow. Each of
// these functions has one, and serves all vectors, matrices, columns and segments.

namespace artesian::detail {

/// Dense storage of doubles with unit stride.
template <class Dense, class Plain = std::remove_cvref_t<Dense>>
concept Contiguous = std::same_as<typename Plain::Scalar, double> &&
                     (std::same_as<Plain, Matrix> ||
                      (Plain::ColsAtCompileTime == 1 && Plain::InnerStrideAtCompileTime == 1));

template <Contiguous Dense>
Eigen::Map<const Eigen::ArrayXd> entries(const Dense& x) {
  return {x.data(), x.size()};
}

template <Contiguous Dense>
Eigen::Map<Eigen::ArrayXd> mutable_entries(Dense& x) {
  return {x.data(), x.size()};
}

double dot(const Contiguous auto& a, const Contiguous auto& b) {
  return (entries(a) * entries(b)).sum();
}

double squared_norm(const Contiguous auto& x) { return dot(x, x); }

double squared_distance(const Contiguous auto& a, const Contiguous auto& b) {
  return (entries(a) - entries(b)).square().sum();
}

double compute_mean(const Contiguous auto& x) {
  return entries(x).sum() / static_cast<double>(x.size());
}

bool equal(const Contiguous auto& a, const Contiguous auto& b) {
  return a.size() == b.size() && (entries(a) == entries(b)).all();
}

bool is_constant(const Contiguous auto& x) {
  return std::all_of(x.data(), x.data() + x.size(),
                     [&](double entry) { return entry == *x.data(); });
}

void assign(Contiguous auto&& to, const Contiguous auto& from) {
  std::copy_n(from.data(), from.size(), to.data());
}

/// sum += factor × term.
void add_scaled(Contiguous auto&& sum, double factor, const Contiguous auto& term) {
  mutable_entries(sum) += factor * entries(term);
}

void shift(Contiguous auto&& x, double amount) { mutable_entries(x) += amount; }

void scale(Contiguous auto&& x, double factor) { mutable_entries(x) *= factor; }

/// Entry by entry.
void multiply(Contiguous auto&& x, const Contiguous auto& factors) {
  mutable_entries(x) *= entries(factors);
}

double compute_sum(const Contiguous auto& x) { return entries(x).sum(); }

void divide(Contiguous auto&& x, double divisor) { mutable_entries(x) /= divisor; }

/// Scales `x` to unit length, unless it is zero.
void normalize(Contiguous auto&& x) {
  const double square = squared_norm(x);
  if (square > 0) divide(x, std::sqrt(square));
}

/// Subtracts each column's mean, and returns the means.
inline Vector centre_columns(Matrix& samples) {
  Vector means(samples.cols());
  for (Index j = 0; j < samples.cols(); ++j) {
    means[j] = compute_mean(samples.col(j));
    shift(samples.col(j), -means[j]);
  }
  return means;
}

inline Matrix transposed(const Matrix& a) { return a.transpose(); }

inline Vector get_row(const Matrix& matrix, Index i) {
  Vector row(matrix.cols());
  for (Index j = 0; j < matrix.cols(); ++j) row[j] = matrix(i, j);
  return row;
}

inline void set_row(Matrix& matrix, Index i, const Vector& row) {
  for (Index j = 0; j < matrix.cols(); ++j) matrix(i, j) = row[j];
}

}  // namespace artesian::detail
