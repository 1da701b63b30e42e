#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <artesian/analysis/block_validation.hpp>

namespace artesian::detail {

/// The rows of each block, in ascending order. No block is empty.
inline std::vector<std::vector<Index>> make_blocks(const Observations& table,
                                                   const BlockValidationOptions& options) {
  check_option(options.blocks >= 2 && options.blocks <= 10'000, "blocks", options.blocks,
               "from 2 to 10000");
  if (options.by.empty())
    fail("validation needs .by, the column of times or sites that defines the blocks");
  std::vector<Index> rows =
      options.group ? table.fitted_rows(table.group(*options.group)) : table.fitted_rows();
  const auto require_cell = [&](Index row, bool is_present) {
    if (!is_present)
      fail("observation '", table.name(row), "' has no '", options.by,
           "', which validation needs; set .group to leave its group out");
  };
  std::vector<std::vector<Index>> blocks(to_size(options.blocks));
  if (find_name(table.label_names(), options.by)) {
    const std::span<const std::string> labels = table.label(options.by);
    std::map<std::string, Index> block_by_label;
    for (const Index row : rows) {
      require_cell(row, !at(labels, row).empty());
      const Index next_block = std::ssize(block_by_label) % options.blocks;
      at(blocks, block_by_label.try_emplace(at(labels, row), next_block).first->second)
          .push_back(row);
    }
  } else {
    const std::span<const double> column = table.covariate(options.by);
    for (const Index row : rows) require_cell(row, !std::isnan(at(column, row)));
    std::ranges::stable_sort(rows, {}, [&](Index row) { return at(column, row); });
    for (Index i = 0, block = 0; i < std::ssize(rows); ++i) {
      if (i > 0 && at(column, at(rows, i)) > at(column, at(rows, i - 1)))
        block = i * options.blocks / std::ssize(rows);
      at(blocks, block).push_back(at(rows, i));
    }
    for (std::vector<Index>& block : blocks) std::ranges::sort(block);
  }
  std::erase_if(blocks, [](const std::vector<Index>& block) { return block.empty(); });
  if (blocks.size() < 2)
    fail("the fitted rows have too few distinct values of '", options.by, "' to make two blocks");
  return blocks;
}

}  // namespace artesian::detail
