#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <artesian/analysis/resample.hpp>
#include <artesian/io/write_npy.hpp>
#include <artesian/support/atomic_file.hpp>
#include <artesian/support/serialization/binary.hpp>

namespace artesian {
namespace detail {

void write_npy(std::span<const double> values, std::span<const std::size_t> shape,
               bool is_column_major, const std::filesystem::path& path) {
  std::string header = concat(
      "{'descr': '<f8', 'fortran_order': ", is_column_major ? "True" : "False", ", 'shape': (");
  for (const std::size_t size : shape) header += concat(size, ", ");
  header += ")}";
  header.append(63 - (10 + header.size()) % 64, ' ')
      .append("\n");  // The data start at a multiple of 64.
  BinaryWriter header_length;
  header_length.write(static_cast<std::uint16_t>(header.size()));
  BinaryWriter data;
  for (const double value : values) data.write(value);

  AtomicFile file{path};
  file.write(std::string{"\x93NUMPY\x01"} + '\0' + header_length.bytes() + header);
  file.write(data.bytes());
  file.commit();
}

}  // namespace detail

void write_npy(const Matrix& matrix, const std::filesystem::path& path) {
  const std::vector shape{detail::to_size(matrix.rows()), detail::to_size(matrix.cols())};
  detail::write_npy(detail::as_span(matrix), shape, true, path);
}

void write_npy(const Posterior& posterior, const std::filesystem::path& path) {
  const detail::FloatingPointGuard guard;
  std::vector<double> values;
  for (const std::size_t draw : detail::select_exported_draws(posterior)) {
    for (Index p = 0; p < posterior.parameters().size(); ++p)
      values.push_back(detail::get_draw_value(posterior, draw, p));
  }
  detail::write_npy(values, posterior.draws().shape(), false, path);
}

}  // namespace artesian
