#include <vector>

#include <artesian/checkpoint/manifest.hpp>
#include <artesian/checkpoint/run_log.hpp>
#include <artesian/io/npy_file.hpp>
#include <artesian/io/saved_posterior_format.hpp>
#include <artesian/surrogate/surrogates.hpp>

#include "fuzz.hpp"

template <class Trained>
void predict_with(art::BinaryReader& reader) {
  const auto surrogate = Trained::read(reader);
  std::vector<double> outputs(art::detail::to_size(surrogate.emulator().output_count()));
  surrogate.emulator().predict(
      std::vector<double>(art::detail::to_size(surrogate.emulator().input_count())), outputs);
}

/// A stored file. Its checksum is skipped, or no mutated input would reach the contents.
void read_stored_bytes(const std::string& bytes) {
  ignore_library_errors([&] { art::detail::NpyFile{bytes, "array"}.read_matrix(); });
  std::vector<art::detail::FinishedRun> runs;
  ignore_library_errors([&] { art::detail::parse_run_log(bytes, "log", runs); });
  const auto read_contents = [&](void (*read)(art::BinaryReader&)) {
    ignore_library_errors([&] {
      art::BinaryReader reader{bytes};
      reader.read<std::uint64_t>();  // The signature, name, version and length.
      reader.read<std::string>();
      reader.read<std::uint32_t>();
      reader.read<std::uint64_t>();
      read(reader);
    });
  };
  read_contents(predict_with<art::GpSurrogate::Trained>);
  read_contents(predict_with<art::SvrSurrogate::Trained>);
  read_contents(
      [](art::BinaryReader& reader) { art::detail::SavedPosterior::read(reader).summary(); });
  read_contents([](art::BinaryReader& reader) { reader.read<art::detail::Manifest>(); });
  read_contents([](art::BinaryReader& reader) { reader.read<art::detail::FinishedRun>(); });
}

FUZZ_WITH(read_stored_bytes)
