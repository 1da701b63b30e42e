#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <artesian/support/config.hpp>

namespace artesian {

/// A sparse matrix with named rows and columns. The names are in lower case.
struct PestMatrix {
  /// One element of the matrix.
  struct Entry {
    std::int32_t row;     ///< An index into `row_names`.
    std::int32_t column;  ///< An index into `column_names`.
    double value;         ///< The element's value.
  };

  std::string source = {};                     ///< Names the file in messages.
  std::vector<std::string> row_names = {};     ///< One for each row.
  std::vector<std::string> column_names = {};  ///< One for each column.
  std::vector<Entry> entries = {};             ///< Those that are not listed are zero.
};

/// Reads the `bytes` of a matrix or an ensemble, in the format that the extension of `source`
/// names: `.jcb`, `.jco` or `.bin` for PEST's binary layout and the two of PEST++; `.csv`; and
/// otherwise PEST's text layout, as in `.cov`.
ARTESIAN_DECL PestMatrix parse_pest_matrix(std::string bytes, const std::string& source);

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/model/pest/matrix_file.ipp>
#endif
