#pragma once

#include <cmath>
#include <cstdint>
#include <string>

#include <artesian/execution/serial.hpp>
#include <artesian/execution/threads.hpp>
#include <artesian/io/npy.hpp>
#include <artesian/numerics/statistics/design.hpp>
#include <artesian/surrogate/training_set.hpp>

#include "test_support.hpp"

using art::Index;
using art::Matrix;
using art::Vector;
using art::detail::as_span;

/// Runs of `model(point, output)` on a Latin hypercube in the unit cube.
template <class Model>
art::TrainingSet make_training_set(Model model, Index run_count, Index input_count,
                                   Index output_count, std::uint64_t seed) {
  art::TrainingSet runs{art::latin_hypercube(run_count, input_count, seed),
                        Matrix(run_count, output_count)};
  for (Index i = 0; i < run_count; ++i) {
    const Vector point = runs.inputs.row(i);
    for (Index j = 0; j < output_count; ++j) runs.outputs(i, j) = model(point, j);
  }
  return runs;
}

/// The steady head in each zone of a one-dimensional aquifer, with log conductivities `x`.
inline double compute_strip_head(const Vector& x, Index output) {
  const Vector resistance = (-x).array().exp();
  const Index zone = output % x.size();
  const Index scenario = output / x.size();
  const double fraction = (resistance.head(zone).sum() + resistance[zone] / 2) / resistance.sum();
  return 100 + 10 * fraction + std::sin(static_cast<double>(scenario) * fraction / 4);
}

/// The largest RMSE of any output, relative to that output's sd.
template <class Emulator>
double compute_max_relative_rmse(const Emulator& emulator, const art::TrainingSet& test) {
  const Matrix errors = emulator.predict(test.inputs) - test.outputs;
  const Matrix centred = test.outputs.rowwise() - test.outputs.colwise().mean();
  return errors.colwise().norm().cwiseQuotient(centred.colwise().norm()).maxCoeff();
}

/// The valley's ensemble, with logarithms of the parameters.
inline art::TrainingSet read_valley_runs() {
  const auto directory = example::find_reference_data().value_or("") / "valley";
  return {art::read_npy(directory / "design.npy").array().log(),
          art::read_npy(directory / "outputs.npy")};
}

template <class Emulator, class Options>
void check_thread_reproducibility(const Options& options) {
  const auto runs = make_training_set(compute_strip_head, 150, 4, 9, 1);
  const Matrix expected = Emulator::train(runs, options, 7, art::Serial{}).predict(runs.inputs);
  const art::Threads threads{3};
  const auto emulator = Emulator::train(runs, options, 7, threads);
  // Columns of odd length start at every alignment.
  const Matrix points = runs.inputs.transpose();
  Matrix actual(9, 150);
  threads.for_each(150, [&](Index i, Index /*worker*/) {
    emulator.predict(as_span(points.col(i)), as_span(actual.col(i)));
  });
  CHECK(actual.transpose() == expected);
}

template <class Emulator, class Options>
void check_storage(const Options& options, const std::string& name) {
  const auto runs = make_training_set(compute_strip_head, 12, 2, 2, 1);
  const auto emulator = Emulator::train(runs, options, 1, art::Serial{});
  const TemporaryDirectory directory{name};
  emulator.save(directory / "emulator");
  CHECK(Emulator::load(directory / "emulator").predict(runs.inputs) ==
        emulator.predict(runs.inputs));

  art::BinaryWriter writer;
  writer.write(emulator);
  writer.write(42);
  art::BinaryReader intact_reader{writer.bytes()};
  CHECK(intact_reader.read<Emulator>().predict(runs.inputs) == emulator.predict(runs.inputs));
  CHECK(intact_reader.read<int>() == 42);

  // Even without the checksum, a changed byte gives an error or an emulator that is safe to call.
  Index rejected_count = 0;
  for (std::size_t offset = 0; offset < writer.bytes().size(); ++offset) {
    std::string bytes = writer.bytes();
    bytes[offset] = static_cast<char>(bytes[offset] ^ 0x55);
    art::BinaryReader reader{bytes};
    try {
      reader.read<Emulator>().predict(runs.inputs);
    } catch (const art::Error&) {
      ++rejected_count;
    }
  }
  CHECK(rejected_count > 100);
}

template <class Emulator, class Options>
void check_degenerate_runs(const Options& options, double tolerance) {
  const auto model = [](const Vector& x, Index j) {
    return j == 1 ? 0.1 : compute_strip_head(x.head(2), j);
  };
  const auto make_degenerate_runs = [&](Index count, std::uint64_t seed) {
    auto runs = make_training_set(model, count, 4, 3, seed);
    runs.inputs.col(2).setConstant(0.3);
    runs.inputs.col(3) = 2 * runs.inputs.col(0);
    return runs;
  };
  const auto runs = make_degenerate_runs(200, 1);
  const auto emulator = Emulator::train({runs.inputs.replicate(3, 1), runs.outputs.replicate(3, 1)},
                                        options, 1, art::Serial{});
  const auto test = make_degenerate_runs(50, 2);
  const Matrix errors = emulator.predict(test.inputs) - test.outputs;
  CHECK(errors.col(1).isZero(0));
  CHECK(errors.cwiseAbs().maxCoeff() < tolerance);
}

template <class Emulator, class Options>
void check_invalid_input(const Options& options) {
  const auto train = [&](const art::TrainingSet& runs) {
    return Emulator::train(runs, options, 1, art::Serial{});
  };
  auto runs = make_training_set(compute_strip_head, 20, 3, 2, 1);
  const auto emulator = train(runs);
  Vector two_values = Vector::Zero(2);
  Vector three_values = Vector::Constant(3, art::not_a_number);
  check_error([&] { emulator.predict(as_span(two_values), as_span(two_values)); }, "needs 3 inputs",
              "given 2");
  check_error([&] { emulator.predict(as_span(three_values), as_span(three_values)); }, "needs 2",
              "given 3");
  emulator.predict(as_span(three_values), as_span(two_values));
  CHECK(two_values.array().isNaN().all());

  check_error([&] { train({}); }, "no runs");
  check_error([&] { train({runs.inputs, Matrix(20, 0)}); }, "no outputs");
  check_error([&] { train({runs.inputs, runs.outputs.topRows(19)}); }, "20 runs", "19");
  check_error(
      [&] {
        train({runs.inputs.topRows(2), runs.outputs.topRows(2)});
      },
      "at least 5 distinct runs", "has 2");
  runs.outputs(7, 1) = art::not_a_number;
  check_error([&] { train(runs); }, "output 1 of run 7", "finite");
}
