#pragma once

#include <artesian/support/random.hpp>

/// Independent standard normal entries, drawn column by column.
inline artesian::Matrix draw_normal_matrix(artesian::Index row_count, artesian::Index column_count,
                                           artesian::Random& random) {
  artesian::Matrix values(row_count, column_count);
  for (double& value : artesian::detail::as_span(values)) value = random.normal();
  return values;
}
