#pragma once

#include <utility>

#include <artesian/checkpoint/mcmc_migration.hpp>
#include <artesian/checkpoint/state_file.hpp>

namespace artesian::detail {

StateNode load_state(const std::filesystem::path& path) {
  BinaryReader contents = BinaryReader::load(path, state_format);
  if (contents.version() == state_format.version) return StateNode::read(contents);
  if (McmcMigration::is_applicable(contents)) return McmcMigration{contents}.run();
  // The other samplers, users' own included, still list their fields in the order of those
  // versions.
  return StateNode::make_positional(std::move(contents));
}

}  // namespace artesian::detail
