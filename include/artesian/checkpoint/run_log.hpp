#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/support/serialization/binary.hpp>

// An append-only file of finished runs. Each record has its length, the length's
// checksum, the run and the run's checksum, so truncation is distinguishable from corruption.

namespace artesian::detail {

struct FinishedRun {
  std::pair<Index, Index> stage_and_round = {};  ///< The stage and the round that requested it.
  Index level = 0;
  Vector theta = {};
  Vector outputs = {};  ///< Empty after a failure.
  std::string failure = {};

  void write(BinaryWriter& writer) const {
    for (const std::int64_t index : {stage_and_round.first, stage_and_round.second, level})
      writer.write(index);
    writer.write(theta);
    writer.write(outputs);
    writer.write(failure);
  }

  static FinishedRun read(BinaryReader& reader) {
    return {{reader.read<std::int64_t>(), reader.read<std::int64_t>()},
            reader.read<std::int64_t>(),
            reader.read<Vector>(),
            reader.read<Vector>(),
            reader.read<std::string>()};
  }
};

inline constexpr BinaryFormat run_log_format{.name = "run log", .version = 1};

inline std::string encode_run_log_header() {
  BinaryWriter writer;
  writer.write(run_log_format);
  return std::string{binary_signature} + writer.bytes();
}

inline std::string encode_run_log_record(const FinishedRun& run) {
  const auto encode_with_checksum = [](const auto& value) {
    BinaryWriter writer;
    writer.write(value);
    writer.write(compute_checksum(writer.bytes()));
    return writer.bytes();
  };
  const std::string body = encode_with_checksum(run);
  return encode_with_checksum(static_cast<std::uint64_t>(body.size())) + body;
}

/// Adds the log's complete records to `runs`, and returns the number of bytes up to their end.
inline std::size_t parse_run_log(std::string_view bytes, const std::string& source,
                                 std::vector<FinishedRun>& runs) {
  if (!bytes.starts_with(binary_signature)) fail(source, " is not a file that Artesian saved");
  std::size_t end = encode_run_log_header().size();
  BinaryReader header{std::string{bytes.substr(0, end).substr(binary_signature.size())}, source};
  header.expect(run_log_format);
  const auto verify_checksum = [&](std::string_view field) {
    const std::size_t size = field.size() - sizeof(std::uint32_t);
    header.require(
        field.size() >= sizeof(std::uint32_t) &&
            compute_checksum(field.substr(0, size)) == decode<std::uint32_t>(&field[size]),
        concat("the record at byte ", end, " has a wrong checksum"));
    return BinaryReader{std::string{field.substr(0, size)}, source};
  };
  constexpr std::size_t prefix_size = sizeof(std::uint64_t) + sizeof(std::uint32_t);
  while (bytes.size() - end >= prefix_size) {
    const auto length = verify_checksum(bytes.substr(end, prefix_size)).read<std::uint64_t>();
    if (length > bytes.size() - end - prefix_size) break;
    runs.push_back(verify_checksum(bytes.substr(end + prefix_size, length)).read<FinishedRun>());
    end += prefix_size + length;
  }
  return end;
}

}  // namespace artesian::detail
