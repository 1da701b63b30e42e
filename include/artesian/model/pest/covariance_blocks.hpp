#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <artesian/model/name_matching.hpp>
#include <artesian/model/pest/matrix_file.hpp>
#include <artesian/numerics/linalg/covariance_factor.hpp>
#include <artesian/support/excerpt.hpp>

namespace artesian::detail {

/// The part of a covariance file that concerns some names, split into independent blocks.
struct CovarianceBlocks {
  /// A block is dense.
  static constexpr std::size_t max_block_size = 15'000;

  struct Block {
    std::vector<Index> indices;
    std::shared_ptr<const CovarianceFactor> factor;  ///< Of the correlations.
  };

  Vector sds;  ///< NaN for a name that the file lacks.
  std::vector<Block> blocks = {};

  CovarianceBlocks(PestMatrix matrix, std::span<const std::string> names)
      : sds{Vector::Constant(std::ssize(names), not_a_number)} {
    select_entries(matrix, names);
    // Each set of connected names has its smallest index as its root.
    std::vector<Index> roots = make_index_range(0, sds.size());
    const auto find_root = [&](Index i) {
      while (at(roots, i) != i) i = at(roots, i) = at(roots, at(roots, i));
      return i;
    };
    for (const auto& [row, column, value] : matrix.entries) {
      const Index a = find_root(row);
      const Index b = find_root(column);
      at(roots, std::max(a, b)) = std::min(a, b);
    }
    std::map<Index, std::vector<Index>> components;
    for (Index i = 0; i < sds.size(); ++i) components[at(roots, i) = find_root(i)].push_back(i);
    const auto get_root = [&](const PestMatrix::Entry& entry) { return at(roots, entry.row); };
    std::ranges::stable_sort(matrix.entries, {}, get_root);
    for (auto& [root, indices] : components) {
      if (indices.size() > 1)
        add_block(std::move(indices), std::ranges::equal_range(matrix.entries, root, {}, get_root),
                  names, matrix.source);
    }
  }

 private:
  // Renumbers the entries by `names`, drops the others, and sets the sds.
  void select_entries(PestMatrix& matrix, std::span<const std::string> names) {
    const std::vector<Index> rows = find_indices(matrix.row_names, names);
    const std::vector<Index> columns = find_indices(matrix.column_names, names);
    if (rows.size() != columns.size() ||
        std::ranges::count(find_indices(matrix.row_names, matrix.column_names), -1) > 0)
      fail(matrix.source, " is no covariance: its rows and columns have different names");
    for (const Index row : rows) {
      if (row < 0) continue;
      if (sds[row] == 0) fail(matrix.source, " has the name ", excerpt(at(names, row)), " twice");
      sds[row] = 0;
    }
    for (auto& [row, column, value] : matrix.entries) {
      row = static_cast<std::int32_t>(at(rows, row));
      column = static_cast<std::int32_t>(at(columns, column));
      if (row == column && row >= 0) sds[row] += value;
    }
    std::erase_if(matrix.entries, [](const PestMatrix::Entry& entry) {
      return std::min(entry.row, entry.column) < 0;
    });
    for (Index i = 0; i < sds.size(); ++i) {
      if (sds[i] <= 0 || sds[i] == infinity)
        fail(matrix.source, " gives ", excerpt(at(names, i)), " the variance ", sds[i],
             ", which must be positive and finite");
      sds[i] = std::sqrt(sds[i]);
    }
  }

  void add_block(std::vector<Index> indices, std::span<const PestMatrix::Entry> entries,
                 std::span<const std::string> names, const std::string& source) {
    if (indices.size() > max_block_size) {
      fail(source, " correlates ", indices.size(), " names with each other, but the limit is ",
           max_block_size, "; describe a larger field by a variogram");
    }
    std::vector<std::string> block_names;
    block_names.reserve(indices.size());
    for (const Index index : indices) block_names.push_back(at(names, index));
    const auto to_local = [&](Index index) {
      return std::ranges::lower_bound(indices, index) - indices.begin();
    };
    Matrix covariance = Matrix::Zero(std::ssize(indices), std::ssize(indices));
    for (const auto& [row, column, value] : entries)
      covariance(to_local(row), to_local(column)) += value;
    auto factor =
        factor_correlations(std::move(covariance), block_names,
                            source + ": the block of " + format_quoted_list(block_names, 3), true);
    blocks.push_back({std::move(indices), std::move(factor)});
  }
};

}  // namespace artesian::detail
