#include <algorithm>
#include <fstream>
#include <string>

#include <artesian/io/npy.hpp>
#include <artesian/support/serialization/binary.hpp>

#include "test_support.hpp"

namespace npy_test {

using art::Matrix;

// The numbers 1 to 6.
template <class Number>
std::string encode_numbers() {
  art::BinaryWriter writer;
  for (int k = 1; k <= 6; ++k) writer.write(static_cast<Number>(k));
  return writer.bytes();
}

// A file as numpy.save writes it, with a header of more than 128 bytes.
std::string make_npy_bytes(const std::string& type, const std::string& fortran,
                           const std::string& shape, const std::string& data, char version = 1) {
  std::string header =
      "{'descr': " + type + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }";
  header.resize(version == 1 ? 181 : 179, ' ');
  header += '\n';
  return std::string{"\x93NUMPY"} + version + '\0' + static_cast<char>(header.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + header + data;
}

Matrix read(const std::string& bytes) {
  const TemporaryDirectory directory{"npy"};
  std::ofstream{directory / "array.npy", std::ios::binary} << bytes;
  return art::read_npy(directory / "array.npy");
}

TEST_CASE("types, orders, shapes and versions") {
  const Matrix by_row{{1, 2, 3}, {4, 5, 6}};
  CHECK(read(make_npy_bytes("'<f8'", "False", "(2, 3)", encode_numbers<double>())) == by_row);
  CHECK(read(make_npy_bytes("'<f4'", "False", "(2, 3)", encode_numbers<float>(), 2)) == by_row);
  CHECK(read(make_npy_bytes("'<f4'", "True", "(3, 2)", encode_numbers<float>(), 3)) ==
        by_row.transpose());
  CHECK(read(make_npy_bytes("'<f8'", "False", "(6,)", encode_numbers<double>())) ==
        art::Vector::LinSpaced(6, 1, 6));
  CHECK(read(make_npy_bytes("'<f8'", "False", "(0, 4)", "")).cols() == 4);

  std::string reversed = encode_numbers<double>();
  std::ranges::reverse(reversed);
  CHECK(read(make_npy_bytes("'>f8'", "False", "(2, 3)", reversed)) == by_row.reverse());
}

TEST_CASE("what cannot be read is named") {
  const auto check_rejected = [](const std::string& type, const std::string& fortran,
                                 const std::string& shape, const char* cause) {
    check_error([&] { read(make_npy_bytes(type, fortran, shape, encode_numbers<double>())); },
                cause);
  };
  check_rejected("'<i8'", "False", "(6,)", "'<i8', not float64 or float32");
  check_rejected("[('a', '<f8')]", "False", "(6,)", "'descr'");
  check_rejected("'<f8'", "Maybe", "(6,)", "fortran_order");
  check_rejected("'<f8'", "False", "(1, 2, 3)", "3 dimensions");
  check_rejected("'<f8'", "False", "()", "0 dimensions");
  check_rejected("'<f8'", "False", "(-2, -3)", "not a list of sizes");
  check_rejected("'<f8'", "False", "(99999999999999999999,)", "not a list of sizes");
  check_rejected("'<f8'", "False", "(4294967296, 4294967296)", "48 bytes");
  check_rejected("'<f8'", "False", "(5,)", "48 bytes");
  check_error([] { read("name,value\nwell,1.5\n"); }, "not a .npy file");
  check_error([] { art::read_npy("no such file.npy"); }, "cannot read no such file.npy");
}

TEST_CASE("every truncation is rejected") {
  const std::string bytes = make_npy_bytes("'<f8'", "False", "(2, 3)", encode_numbers<double>());
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    check_error([&] { read(bytes.substr(0, size)); }, "cannot read");
  }
}

TEST_CASE("files that NumPy wrote" * doctest::skip(!example::find_reference_data())) {
  const auto directory = example::find_reference_data().value_or("") / "valley";
  const Matrix design = art::read_npy(directory / "design.npy");
  CHECK(design.rows() == 3550);
  // The last parameter is a specific yield.
  CHECK(design.col(37).minCoeff() >= 0.1);
  CHECK(design.col(37).maxCoeff() <= 0.3);
  CHECK(art::read_npy(directory / "outputs.npy").cols() == 2370);
}

}  // namespace npy_test
