#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <artesian/calibration/sensitivity/effect_sums.hpp>
#include <artesian/calibration/sensitivity/factors.hpp>
#include <artesian/core/concepts/sampler.hpp>
#include <artesian/numerics/statistics/design.hpp>

namespace artesian::detail {

/// A `SamplerRun` that changes one factor at a time, from each base point A to a second point B
/// (Saltelli et al. 2010; Campolongo et al. 2011). The points come from several independently
/// scrambled Sobol sequences, whose differences give the errors. Only sums are kept.
class RadialDesign {
 public:
  enum class Method { sobol, morris };

  struct Result {
    std::vector<EffectSums> replicates = {};
    Index done_count = 0;  ///< Of the base points, including those that had a failed run.
  };

  RadialDesign(const Parameters& parameters, std::vector<Factor> factors, Index output_count,
               Method method, std::optional<Index> max_runs, std::uint64_t seed)
      : parameters_{&parameters}, factors_{std::move(factors)}, method_{method}, seed_{seed} {
    const Index default_count = method == Method::sobol ? 1024 : 20;
    const Index runs = max_runs.value_or(default_count * runs_per_point());
    check_option(runs >= min_point_count * runs_per_point(), "runs", runs,
                 concat("at least ", min_point_count * runs_per_point(), " for ", factors_.size(),
                        " factors"));
    // A Sobol sequence is balanced at a power of 2.
    const Index affordable_count = runs / runs_per_point();
    const auto length = static_cast<Index>(
        std::bit_floor(to_size(std::max<Index>(affordable_count / min_replicate_count, 1))));
    const Index replicate_count = affordable_count / length;
    point_count_ = replicate_count * length;
    const Index entry_count = output_count * std::ssize(factors_);
    if (entry_count > max_entry_count) {
      fail("a sensitivity analysis takes at most ", max_entry_count,
           " factors times outputs, but has ", factors_.size(), " and ", output_count,
           "; group the parameters, or use fewer outputs");
    }
    result_->replicates.assign(to_size(replicate_count), {output_count, std::ssize(factors_)});
    batch_.resize(to_size(std::clamp<Index>(4 * max_entry_count / std::max<Index>(entry_count, 1),
                                            1, max_task_count)));
    for (Index r = 0; r < replicate_count && 2 * parameters.dimension() <= Sobol::max_dimensions;
         ++r)
      sequences_.emplace_back(2 * parameters.dimension(), Random{seed, "replicate", r}());
  }

  std::shared_ptr<const Result> result() const { return result_; }

  Index task_count() const {
    return std::min(std::ssize(batch_), point_count_ - result_->done_count);
  }
  bool finished() const { return task_count() == 0; }

  Status status() const {
    return {
        .phase = "sensitivity",
        .share_done = static_cast<double>(result_->done_count) / static_cast<double>(point_count_)};
  }

  /// One run, on which a resume verifies the model.
  Draws draws() const {
    Draws result;
    if (origin_.outputs.size() > 0) result.draws_with_outputs.push_back(origin_);
    return result;
  }

  SamplerTask make_task(Index task_index) {
    const Matrix unit = make_unit_points(result_->done_count + task_index);
    auto& [runs, signs] = at(batch_, task_index) = {};
    const auto add_run = [&, &list = runs](const Vector& coordinates) {
      list.push_back(
          {.point = parameters_->from_unit(coordinates), .kind = Evaluation::Kind::model_only});
    };
    for (const Factor& factor : factors_) {
      Vector mixed = unit.col(0);
      for (const Index axis : factor.axes) mixed[axis] = unit(axis, 1);
      add_run(mixed);
      signs.push_back(unit(factor.axes.front(), 1) > unit(factor.axes.front(), 0) ? 1 : -1);
    }
    if (method_ == Method::sobol) add_run(unit.col(1));
    add_run(unit.col(0));
    co_yield runs;
  }

  void synchronize(const ExecutorRef& /*executor*/) {
    for (const Point& point : std::span{batch_}.first(to_size(task_count()))) {
      EffectSums& sums =
          at(result_->replicates, result_->done_count++ % std::ssize(result_->replicates));
      if (std::ranges::all_of(point.runs,
                              [](const Evaluation& run) { return run.failure.empty(); }))
        add_effects(point, sums);
    }
  }

  void serialize(StateArchive& archive) {
    archive.require_unchanged("the method", method_);
    archive.require_unchanged("the number of factors", factors_.size());
    archive.require_unchanged("the number of base points", point_count_);
    archive.section("radial_design", 1, [&](StateArchive& fields) {
      fields("done_count", result_->done_count);
      fields("replicates", result_->replicates);
      fields("origin", origin_);
    });
    std::ignore = archive.optional_section("factors", 1, [&](StateArchive& fields) {
      fields.require_unchanged("the checksum of the parameters' grouping", hash_grouping());
    });
  }

 private:
  static constexpr Index min_point_count = 4;
  static constexpr Index min_replicate_count = 16;
  static constexpr Index max_task_count = 256;
  static constexpr Index max_entry_count = 4'000'000;  // The sums then take up to 3 GB.

  struct Point {
    std::vector<Evaluation> runs;  // One for each factor, then B if it runs, and A.
    std::vector<double> signs;     // Of each factor's step.
  };

  Index runs_per_point() const { return std::ssize(factors_) + (method_ == Method::sobol ? 2 : 1); }

  std::uint32_t hash_grouping() const {
    std::string text;
    for (const Factor& factor : factors_) {
      for (const Index axis : factor.axes) text += std::to_string(axis) + ' ';
      text += '\n';
    }
    return compute_checksum(text);
  }

  // A and B, as two columns in the unit cube.
  Matrix make_unit_points(Index index) const {
    const Index replicate_count = std::ssize(result_->replicates);
    Matrix unit(parameters_->dimension(), 2);
    if (sequences_.empty()) {
      Random random{seed_, "base point", index};
      for (double& x : as_span(unit)) x = random.uniform();
    } else {
      at(sequences_, index % replicate_count).point(index / replicate_count, as_span(unit));
    }
    for (Index axis = 0; axis < unit.rows() && method_ == Method::morris; ++axis)
      unit(axis, 1) = unit(axis, 0) + (unit(axis, 0) < 0.5 ? 0.5 : -0.5);
    return unit;
  }

  void add_effects(const Point& point, EffectSums& sums) {
    const Evaluation& base = point.runs.back();
    if (origin_.outputs.size() == 0) origin_ = {.point = base.point, .outputs = base.outputs};
    const bool is_sobol = method_ == Method::sobol;
    const Vector& other = at(point.runs, std::ssize(factors_)).outputs;
    sums.count += 1;
    for (Index row = 0; row < other.size(); ++row) {
      for (const double output : {base.outputs[row], other[row]}) {
        sums.outputs(row, 0) += (output - origin_.outputs[row]) / 2;
        sums.outputs(row, 1) += std::pow(output - origin_.outputs[row], 2) / 2;
      }
    }
    for (Index j = 0; j < std::ssize(factors_); ++j) {
      const double multiple = is_sobol ? 1 : 2 * at(point.signs, j);
      for (Index row = 0; row < other.size(); ++row) {
        const double effect = multiple * (at(point.runs, j).outputs[row] - base.outputs[row]);
        sums.effects(row, j) += effect;
        sums.squared_effects(row, j) += effect * effect;
        sums.products(row, j) +=
            is_sobol ? effect * (other[row] - origin_.outputs[row]) : std::abs(effect);
      }
    }
  }

  const Parameters* parameters_;
  std::vector<Factor> factors_;
  Method method_;
  std::uint64_t seed_;
  Index point_count_ = 0;
  std::vector<Sobol> sequences_;  // Empty if there are too many coordinates.
  std::vector<Point> batch_;
  Draw origin_;
  std::shared_ptr<Result> result_ = std::make_shared<Result>();
};

}  // namespace artesian::detail
