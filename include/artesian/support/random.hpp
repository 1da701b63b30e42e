#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <utility>

#include <boost/random/normal_distribution.hpp>

#include <artesian/support/arrays.hpp>

namespace artesian {

/// A random stream, keyed by seed, purpose and index (of a chain, a sample, a tree).
///
/// Work that takes its stream from its key gives the same result on any worker and in any order.
/// The generator is xoshiro256++ (Blackman and Vigna 2021), which starts in a few nanoseconds.
class Random {
 public:
  /// As `std::uniform_random_bit_generator` requires.
  using result_type = std::uint64_t;

  /// Equal arguments give the same stream.
  Random(std::uint64_t seed, std::string_view purpose, Index stream_index = 0) {
    std::uint64_t key = scramble(seed);
    for (const char character : purpose)
      key = scramble(key ^ static_cast<unsigned char>(character));
    key ^= static_cast<std::uint64_t>(stream_index);
    for (std::uint64_t& word : state_) word = key = scramble(key);
  }

  /// The smallest result of `operator()`.
  static constexpr result_type min() { return 0; }

  /// The largest result of `operator()`.
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

  /// The next 64 random bits.
  result_type operator()() {
    auto& [a, b, c, d] = state_;
    const std::uint64_t result = std::rotl(a + d, 23) + a;
    const std::uint64_t shifted = b << 17U;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

  /// Uniform on the open interval (0, 1), so that logarithms and quantiles of it are finite.
  double uniform() {
    return (static_cast<double>(static_cast<std::int64_t>((*this)() >> 12U)) + 0.5) * 0x1p-52;
  }

  /// Uniform between `lower` and `upper`.
  double uniform(double lower, double upper) { return lower + (upper - lower) * uniform(); }

  /// Uniform on 0, ..., count - 1.
  Index index(Index count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }

  /// A standard normal variate.
  double normal() { return boost::random::normal_distribution<double>{}(*this); }

  /// Unlike `std::shuffle`, gives the same order with every standard library.
  template <class Element>
  void shuffle(std::span<Element> elements) {
    for (Index last = std::ssize(elements) - 1; last > 0; --last) {
      std::swap(detail::at(elements, last), detail::at(elements, index(last + 1)));
    }
  }

  /// For checkpoints; see `StateArchive`.
  template <class Archive>
  void serialize(Archive& archive) {
    for (std::uint64_t& word : state_) archive("words", word);
  }

 private:
  // One step of SplitMix64: a bijection that spreads each bit of the key over all 64.
  static constexpr std::uint64_t scramble(std::uint64_t x) {
    x += 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31U);
  }

  std::array<std::uint64_t, 4> state_{};
};

}  // namespace artesian
