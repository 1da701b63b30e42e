#pragma once

#include <Eigen/Core>

namespace example {

/// A degree-day snowpack in bands of equal area. Rain turns to snow, and melt sets in, smoothly
/// over four degrees.
template <int BandCount>
class Snowpack {
 public:
  using Bands = Eigen::Array<double, BandCount, 1>;

  /// The water that reaches the ground in a step that is `excess_degrees` above melting in each
  /// band.
  double step(double precipitation, const Bands& excess_degrees, double melt_rate) {
    const Bands thaw = (excess_degrees + 2).max(0).min(4);
    const Bands snowfall = precipitation * (1 - thaw * 0.25);
    const Bands degree_days = thaw * thaw * 0.125 + (excess_degrees - 2).max(0);
    const Bands before = snow_;
    snow_ = (snow_ + (snowfall - melt_rate * degree_days)).max(0);
    return precipitation + (before - snow_).mean();
  }

 private:
  Bands snow_ = Bands::Zero();
};

}  // namespace example
