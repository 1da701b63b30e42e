#pragma once

#include <artesian/io/saved_posterior.hpp>
#include <artesian/io/saved_posterior_format.hpp>

namespace artesian {

void save_posterior(const Posterior& posterior, const std::filesystem::path& path) {
  const detail::FloatingPointGuard guard;
  BinaryWriter writer;
  detail::SavedPosterior::write(writer, posterior);
  writer.save(path, detail::SavedPosterior::format);
}

Posterior load_posterior(const std::filesystem::path& path) {
  const detail::FloatingPointGuard guard;
  BinaryReader reader = BinaryReader::load(path, detail::SavedPosterior::format);
  Posterior posterior = detail::SavedPosterior::read(reader);
  reader.finish();
  return posterior;
}

}  // namespace artesian
