#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <span>
#include <string>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/core/parameters.hpp>

#include "flow_solver.hpp"

namespace example {

/// A property that varies in space, as a function of x and y in metres.
using Pattern = std::function<double(double x, double y)>;

struct ValleyOptions {
  Index cells_across = 16;  ///< There are three times as many along the valley.
  Index zones_along = 3;
  Index zones_across = 2;
  Pattern conductivity = [](double, double) { return 1.0; };  ///< Multiplies the zones' values.
  Pattern recharge = [](double, double) { return 1.0; };
};

/// A valley aquifer, 12 km by 4 km, in metres and days. It has zones of conductivity, a winding
/// river of two reaches, a lake at its lower end and three well fields. It starts steady and runs
/// in monthly steps. The fourth year is dry, with more pumping.
///
/// It fills a table with the covariates `x`, `y` and `month`, whose groups are `head` and
/// `gain`: the river's gain along the reach at `x`.
class Valley {
 public:
  static constexpr double length = 12'000;
  static constexpr double width = 4'000;
  static constexpr int month_count = 48;
  static constexpr int first_dry_month = 37;

  Valley(const ValleyOptions& options, const artesian::Observations& table)
      : row_count_{options.cells_across},
        column_count_{3 * row_count_},
        cell_size_{width / static_cast<double>(row_count_)},
        zone_count_{options.zones_along * options.zones_across},
        zone_{sample([&](double x, double y) {
                const auto along = static_cast<double>(options.zones_along);
                const auto across = static_cast<double>(options.zones_across);
                return std::floor(x / length * along) * across + std::floor(y / width * across);
              }).cast<Index>()},
        thickness_{50 * sample(options.conductivity)},
        recharge_{6e-4 * cell_size_ * cell_size_ * sample(options.recharge)},
        stage_{sample([](double x, double) { return 100 + 0.002 * x; })} {
    for (Index c = 0; c < column_count_; ++c) {
      const double x = centre(c);
      const double y = width * (0.5 + 0.25 * std::sin(x / 1500));
      add_point_source(river_.at(find_reach(x)), x, y, cell_size_);
    }
    for (const auto& [x, y] : {std::pair{3000.0, 900.0}, {6500.0, 3300.0}, {9500.0, 800.0}}) {
      add_point_source(pumping_, x, y, 2500);
    }
    lake_.col(0) = 0.5 * cell_size_;
    for (Index row = 0; row < table.size(); ++row) add_probe(table, row);
  }

  /// Conductivities by zone (m/d), river conductances by reach (m/d), specific yield, and a factor
  /// on recharge.
  artesian::Parameters parameters() const {
    artesian::Parameters priors;
    for (Index z = 1; z <= zone_count_; ++z)
      priors.add("k" + std::to_string(z), artesian::LogUniform{2, 200});
    priors.add("river_lower", artesian::LogUniform{0.1, 10});
    priors.add("river_upper", artesian::LogUniform{0.1, 10});
    priors.add("specific_yield", artesian::Uniform{0.05, 0.3});
    priors.add("recharge", artesian::Uniform{0.5, 1.5});
    return priors;
  }

  void operator()(std::span<const double> theta, std::span<double> simulated) const {
    const auto coefficients = theta.last(4);
    const Field transmissivity =
        thickness_ * zone_.unaryExpr([&](Index z) { return theta[static_cast<std::size_t>(z)]; });
    const Field river = coefficients[0] * river_[0] + coefficients[1] * river_[1];
    const Field boundaries = river * stage_ + lake_ * 100;
    const double storage = coefficients[2] * cell_size_ * cell_size_ / 30.4;

    Field heads = boundaries + coefficients[3] * recharge_ - pumping_;
    FlowSolver{transmissivity, river + lake_}.solve(heads);
    const FlowSolver step{transmissivity, river + lake_ + storage};
    for (int month = 1; month <= month_count; ++month) {
      const bool is_dry = month >= first_dry_month;
      const double winter = std::cos(2 * std::numbers::pi * month / 12);
      const double flood = (is_dry ? 0.3 : 0.6) * std::sin(2 * std::numbers::pi * month / 12);
      heads = storage * heads + boundaries + flood * river +
              coefficients[3] * (is_dry ? 0.6 : 1) * (1 + winter) * recharge_ -
              (is_dry ? 1.3 : 1) * (1 - 0.6 * winter) * pumping_;
      step.solve(heads);
      for (const Probe& probe : probes_.at(static_cast<std::size_t>(month))) {
        simulated[probe.row] = probe.is_gain
                                   ? coefficients[probe.reach] *
                                         (river_.at(probe.reach) * (heads - stage_ - flood)).sum()
                                   : interpolate(heads, probe.stencil);
      }
    }
  }

 private:
  // The four cells around a point, with bilinear weights.
  struct Stencil {
    Index row;
    Index column;
    Eigen::Array22d weights;
  };

  struct Probe {
    std::size_t row;
    bool is_gain;
    std::size_t reach;
    Stencil stencil;
  };

  static std::size_t find_reach(double x) { return x < length / 2 ? 0 : 1; }
  double centre(Index cell) const { return (static_cast<double>(cell) + 0.5) * cell_size_; }
  Field make_zero_field() const { return Field::Zero(row_count_, column_count_); }

  Field sample(const Pattern& pattern) const {
    return Field::NullaryExpr(row_count_, column_count_,
                              [&](Index r, Index c) { return pattern(centre(c), centre(r)); });
  }

  Stencil make_stencil(double x, double y) const {
    const auto locate = [&](double position, Index cells) {
      const Index first =
          std::clamp<Index>(static_cast<Index>(position / cell_size_ - 0.5), 0, cells - 2);
      return std::pair{first, std::clamp((position - centre(first)) / cell_size_, 0.0, 1.0)};
    };
    const auto [row, v] = locate(y, row_count_);
    const auto [column, u] = locate(x, column_count_);
    return {row, column, Eigen::Array22d{{(1 - v) * (1 - u), (1 - v) * u}, {v * (1 - u), v * u}}};
  }

  static double interpolate(const Field& field, const Stencil& stencil) {
    return (field.block<2, 2>(stencil.row, stencil.column) * stencil.weights).sum();
  }

  void add_point_source(Field& field, double x, double y, double amount) const {
    const Stencil stencil = make_stencil(x, y);
    field.block<2, 2>(stencil.row, stencil.column) += amount * stencil.weights;
  }

  void add_probe(const artesian::Observations& table, Index row) {
    const auto i = static_cast<std::size_t>(row);
    const double x = table.covariate("x")[i];
    probes_.at(static_cast<std::size_t>(table.covariate("month")[i]))
        .push_back({i, table.group_name(row) == "gain", find_reach(x),
                    make_stencil(x, table.covariate("y")[i])});
  }

  Index row_count_;
  Index column_count_;
  double cell_size_;
  Index zone_count_;
  Eigen::Array<Index, Eigen::Dynamic, Eigen::Dynamic> zone_;
  Field thickness_;
  Field recharge_;
  Field stage_;
  // Each reach's length in each cell.
  std::array<Field, 2> river_{make_zero_field(), make_zero_field()};
  Field pumping_ = make_zero_field();
  Field lake_ = make_zero_field();
  std::array<std::vector<Probe>, month_count + 1> probes_;
};

}  // namespace example
