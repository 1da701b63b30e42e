#pragma once

#include <boost/crc.hpp>

#include <artesian/support/atomic_file.hpp>
#include <artesian/support/serialization/binary.hpp>

namespace artesian {

std::uint32_t detail::compute_checksum(std::span<const std::string_view> parts) {
  boost::crc_32_type crc;
  for (const std::string_view part : parts) crc.process_bytes(part.data(), part.size());
  return crc.checksum();
}

void BinaryWriter::save(const std::filesystem::path& path, const BinaryFormat& format,
                        std::span<const std::string_view> appendices) const {
  std::size_t size = bytes_.size();
  for (const std::string_view appendix : appendices) size += appendix.size();
  BinaryWriter header;
  header.bytes_ = detail::binary_signature;
  header.write(format);
  header.write(std::uint64_t{size});
  std::vector<std::string_view> parts{header.bytes_, bytes_};
  parts.insert(parts.end(), appendices.begin(), appendices.end());
  BinaryWriter trailer;
  trailer.write(detail::compute_checksum(parts));

  detail::AtomicFile file{path};
  for (const std::string_view part : parts) file.write(part);
  file.write(trailer.bytes_);
  file.commit();
}

BinaryReader BinaryReader::load(const std::filesystem::path& path, const BinaryFormat& format) {
  BinaryReader reader{detail::read_bytes(path), path.string()};
  if (!reader.bytes_.starts_with(detail::binary_signature)) {
    detail::fail(reader.source_, " is not a file that Artesian saved");
  }
  const std::size_t end = reader.bytes_.size() - sizeof(std::uint32_t);
  reader.require(detail::compute_checksum(std::string_view{reader.bytes_}.substr(0, end)) ==
                     detail::decode<std::uint32_t>(&reader.bytes_[end]),
                 "its checksum is wrong, so it was cut short or changed");
  reader.bytes_.resize(end);
  reader.consume(detail::binary_signature.size());
  reader.expect(format);
  const auto length = reader.read<std::uint64_t>();
  reader.require(length == reader.remaining(), "its length is wrong");
  return reader;
}

void BinaryReader::expect(const BinaryFormat& format) {
  const auto name = read<std::string>();
  if (name != format.name) {
    detail::fail(source_, " holds '", name.substr(0, 80), "', not '", format.name, "'");
  }
  version_ = read<std::uint32_t>();
  if (version_ < format.oldest_version || version_ > format.version) {
    detail::fail(source_, " holds version ", version_, " of '", name,
                 "', but this program reads version ", format.version);
  }
}

void BinaryReader::throw_damage_error(std::string_view problem) const {
  detail::fail(source_, " is damaged: ", problem);
}

}  // namespace artesian
