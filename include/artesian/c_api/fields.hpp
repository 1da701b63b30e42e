#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <artesian/c_api/kernels.hpp>
#include <artesian/prior/gaussian_field.hpp>

namespace artesian::detail {

/// `[point=[100, 80], value=12, sd=0.1]`
template <>
struct ExpressionDecoder<FieldCondition> {
  static FieldCondition decode(const Expression& expression) {
    FieldCondition condition{.value = not_a_number};
    OptionReader::read_all(expression, [&](OptionReader& read) {
      read("point", condition.point);
      read("value", condition.value);
      read("sd", condition.sd);
    });
    return condition;
  }
};

/// A list of rows.
template <>
struct ExpressionDecoder<Matrix> {
  static Matrix decode(const Expression& expression) {
    const auto rows = decode_expression<std::vector<std::vector<double>>>(expression);
    Matrix matrix(std::ssize(rows), rows.empty() ? 0 : std::ssize(rows.front()));
    for (Index i = 0; const std::vector<double>& row : rows) {
      if (std::ssize(row) != matrix.cols())
        fail("row ", i + 1, " has ", row.size(), " numbers, but the first has ", matrix.cols());
      for (Index j = 0; const double x : row) matrix(i, j++) = x;
      ++i;
    }
    return matrix;
  }
};

/// The parameters of one field, within a model's `theta`.
struct FieldSlice {
  std::string name;
  Index first_index = 0;
  Index point_count = 0;
  std::optional<ReducedField> reduced = {};

  Vector get_values(std::span<const double> theta) const {
    theta = theta.subspan(to_size(first_index));
    return reduced ? reduced->values(theta) : Vector{as_vector(theta.first(to_size(point_count)))};
  }
};

inline FieldSlice add_field(Parameters& parameters, const std::string& name,
                            std::string_view kernel_text, std::string_view options_text,
                            Matrix points) {
  FieldOptions options{.name = name, .points = std::move(points)};
  std::optional<Index> term_count;
  std::optional<Matrix> pilot_points;
  read_options(options_text, [&](OptionReader& read) {
    read("coordinates", options.coordinates);
    read("mean", options.mean);
    read("logarithmic", options.logarithmic);
    read("bounds", options.bounds);
    read("anisotropy.angle", options.anisotropy.angle);
    read("anisotropy.ratio", options.anisotropy.ratio);
    read("conditions", options.conditions);
    read("truncate", term_count);
    read("pilot_points", pilot_points);
  });
  if (term_count && pilot_points) fail("a field takes either truncate or pilot_points");

  std::optional<AnyKernel> kernel;
  for (const KernelSum::Summand& summand : parse_kernel(kernel_text).summands)
    kernel = kernel ? AnyKernel::wrap(*kernel + AnyKernel{summand.bind}) : AnyKernel{summand.bind};
  const GaussianField field{kernel.value(), std::move(options)};
  FieldSlice slice{.name = name, .point_count = field.size()};
  if (term_count) slice.reduced = field.truncate(*term_count);
  if (pilot_points) slice.reduced = field.make_pilot_points(*pilot_points);
  slice.first_index = slice.reduced ? parameters.add(*slice.reduced) : parameters.add(field);
  return slice;
}

}  // namespace artesian::detail
