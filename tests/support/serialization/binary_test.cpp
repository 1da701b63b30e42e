#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <artesian/support/serialization/binary.hpp>

#include "test_support.hpp"

namespace binary_test {

constexpr art::BinaryFormat format{.name = "sample", .version = 3};

art::BinaryWriter write_sample() {
  art::BinaryWriter writer;
  writer.write(true);
  writer.write("head");
  writer.write(std::vector<std::vector<art::Index>>{{-1, 2}, {}});
  writer.write(art::Matrix{{1, 2, 3}, {4, 5, art::infinity}});
  writer.write(0.1F);
  return writer;
}

TEST_CASE("numbers are little-endian, and the checksum is CRC-32") {
  art::BinaryWriter writer;
  writer.write(std::uint32_t{0x64636261});
  writer.write(-2.0);
  CHECK(writer.bytes() == "abcd" + std::string(7, '\0') + "\xc0");
  CHECK(art::detail::compute_checksum(std::array<std::string_view, 2>{"1234", "56789"}) ==
        0xcbf43926);
}

TEST_CASE("values round-trip through a file, which replaces the old one") {
  const TemporaryDirectory directory{"binary"};
  const auto path = directory / "sample";
  std::ofstream{path} << "old";
  write_sample().save(path, format);
  CHECK(!std::filesystem::exists(path.string() + ".partial"));
  auto reader = art::BinaryReader::load(path, format);
  CHECK(reader.read<bool>());
  CHECK(reader.read<std::string>() == "head");
  CHECK(reader.read<std::vector<std::vector<art::Index>>>() ==
        std::vector<std::vector<art::Index>>{{-1, 2}, {}});
  CHECK(reader.read<art::Matrix>() == art::Matrix{{1, 2, 3}, {4, 5, art::infinity}});
  check_error([&] { reader.finish(); }, "past its end");
  CHECK(reader.read<float>() == 0.1F);
  reader.finish();
  check_error([&] { reader.read<char>(); }, "ends too soon");
}

TEST_CASE("every truncation, extension and changed byte is detected") {
  const TemporaryDirectory directory{"binary"};
  const auto path = directory / "sample";
  write_sample().save(path, format);
  const std::string bytes = art::detail::read_bytes(path);
  const auto check_rejected = [&](const std::string& contents) {
    std::ofstream{path, std::ios::binary} << contents;
    check_error([&] { art::BinaryReader::load(path, format); }, path.string());
  };
  check_rejected(bytes + '\0');
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    check_rejected(bytes.substr(0, index));
    std::string changed = bytes;
    changed[index] = static_cast<char>(changed[index] ^ (1 << (index % 8)));
    check_rejected(changed);
  }
}

TEST_CASE("a corrupt size allocates nothing") {
  art::BinaryWriter writer;
  writer.write(std::int64_t{1} << 40);
  writer.write(std::int64_t{1} << 40);
  const auto reader = [&] { return art::BinaryReader{writer.bytes()}; };
  check_error([&] { reader().read<std::string>(); }, "ends too soon");
  check_error([&] { reader().read<std::vector<double>>(); }, "ends too soon");
  check_error([&] { reader().read<art::Matrix>(); }, "ends too soon");
  check_error([&] { reader().read<art::Vector>(); }, "wrong shape");
}

TEST_CASE("wrong formats and paths are named") {
  const TemporaryDirectory directory{"binary"};
  const auto path = directory / "sample";
  check_error([&] { art::BinaryReader::load(path, format); }, "cannot read");
  check_error([&] { write_sample().save(path / "below", format); }, "cannot write");
  write_sample().save(path, format);
  check_error([&] { art::BinaryReader::load(path, {"other", 3}); }, "'sample', not 'other'");
  check_error([&] { art::BinaryReader::load(path, {"sample", 2}); }, "version 3", "version 2");
}

}  // namespace binary_test
