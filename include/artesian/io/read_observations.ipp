#pragma once

#include <utility>

#include <artesian/io/observation_reader.hpp>
#include <artesian/io/read_observations.hpp>

namespace artesian {

Observations read_observations(const Table& table) {
  return detail::ObservationReader{table}.read();
}

Observations read_observations(const std::filesystem::path& path, TableOptions options) {
  return read_observations(read_table(path, std::move(options)));
}

}  // namespace artesian
