#include <cmath>
#include <numbers>
#include <vector>

#ifdef ARTESIAN_HAVE_LIBSVM
#include <libsvm/svm.h>
#endif

#include <artesian/numerics/statistics/standardizer.hpp>
#include <artesian/surrogate/surrogates.hpp>
#include <artesian/surrogate/svr/emulator.hpp>

#include "surrogate/emulator_support.hpp"

namespace svr_emulator_test {

art::SvrEmulator train(const art::TrainingSet& runs, const art::SvrOptions& options = {}) {
  return art::SvrEmulator::train(runs, options, 1, art::Serial{});
}

// Friedman (1991): only the first five inputs matter.
art::TrainingSet make_friedman_runs(Index run_count, Index input_count, std::uint64_t seed) {
  art::Random random{seed, "noise"};
  const auto friedman = [&](const Vector& x, Index /*output*/) {
    return 10 * std::sin(std::numbers::pi * x[0] * x[1]) + 20 * std::pow(x[2] - 0.5, 2) +
           10 * x[3] + 5 * x[4] + random.normal();
  };
  return make_training_set(friedman, run_count, input_count, 1, seed);
}

#ifdef ARTESIAN_HAVE_LIBSVM
Vector predict_with_libsvm(const art::TrainingSet& runs, const Matrix& points, double cost,
                           double epsilon, double gamma) {
  const auto make_nodes = [](const Vector& row) {
    std::vector<svm_node> nodes;
    nodes.reserve(art::detail::to_size(row.size() + 1));
    for (int j = 0; const double value : row) nodes.push_back({++j, value});
    nodes.push_back({-1, 0});
    return nodes;
  };
  std::vector<std::vector<svm_node>> rows;
  std::vector<svm_node*> row_pointers;
  for (const auto row : runs.inputs.rowwise())
    row_pointers.push_back(rows.emplace_back(make_nodes(row)).data());
  Vector targets = runs.outputs;
  const svm_problem problem{static_cast<int>(rows.size()), targets.data(), row_pointers.data()};
  svm_parameter settings{};
  settings.svm_type = EPSILON_SVR;
  settings.kernel_type = RBF;
  settings.gamma = gamma;
  settings.C = cost;
  settings.p = epsilon;
  settings.eps = 1e-6;
  settings.cache_size = 50;
  svm_set_print_string_function([](const char*) {});
  svm_model* model = svm_train(&problem, &settings);
  Vector predictions(points.rows());
  for (Index i = 0; i < points.rows(); ++i) {
    predictions[i] = svm_predict(model, make_nodes(points.row(i)).data());
  }
  svm_free_and_destroy_model(&model);
  return predictions;
}

TEST_CASE("predictions match LIBSVM's at equal hyperparameters") {
  const auto standardize = [](const Matrix& m) {
    return art::detail::Standardizer::fit(m).apply(m);
  };
  auto runs = make_friedman_runs(500, 6, 1);
  runs = {standardize(runs.inputs), standardize(runs.outputs)};
  const Matrix points = standardize(art::latin_hypercube(200, 6, 2));
  struct Setting {
    double cost, epsilon, gamma;
  };
  for (const auto [cost, epsilon, gamma] :
       {Setting{3, 0.01, 1}, {3, 0.1, 0.1}, {0.05, 0.3, 3}, {30, 0, 0.3}, {1, 5, 1}}) {
    const Vector expected = predict_with_libsvm(runs, points, cost, epsilon, gamma / 6);
    for (const double tolerance : {1e-3, 1e-4}) {
      const auto emulator = train(runs, {.min_importance = 0,
                                         .cost = cost,
                                         .epsilons = {epsilon},
                                         .gammas = {gamma},
                                         .tolerance = tolerance});
      const double max_difference = (emulator.predict(points) - expected).cwiseAbs().maxCoeff();
      CHECK(max_difference < 10 * tolerance);
    }
  }
}
#else
TEST_CASE("predictions match LIBSVM's at equal hyperparameters" * doctest::skip()) {}
#endif

TEST_CASE("the forest finds the active inputs of Friedman's function") {
  const auto emulator = train(make_friedman_runs(1000, 20, 1));
  CHECK(emulator.settings()[0].inputs == std::vector<Index>{0, 1, 2, 3, 4});
  const Vector importance = emulator.importance().row(0);
  CHECK(importance.sum() == doctest::Approx(1));
  CHECK(importance[3] == importance.maxCoeff());
  CHECK(importance.tail(15).sum() < 0.02);
  // The noise alone is a fifth of the sd.
  CHECK(compute_max_relative_rmse(emulator, make_friedman_runs(1000, 20, 2)) < 0.24);
}

TEST_CASE("importances are the variance fractions of an additive model, also with tied inputs") {
  art::TrainingSet runs{art::latin_hypercube(3000, 3, 1)};
  runs.inputs.col(1) = runs.inputs.col(1).array().round();
  runs.outputs = runs.inputs * Vector{{3, 1, 0}};  // Variances of 3/4, 1/4 and 0.
  const auto emulator =
      train(runs, {.forest = {.input_share = 1}, .epsilons = {0.1}, .gammas = {1}});
  CHECK((emulator.importance() - Matrix{{0.75, 0.25, 0}}).cwiseAbs().maxCoeff() < 0.02);
}

TEST_CASE("cross-validation rejects poor settings") {
  const auto emulator =
      train(make_friedman_runs(400, 5, 1), {.epsilons = {2, 0.1, 4}, .gammas = {0.001, 0.5, 200}});
  CHECK(emulator.settings()[0].epsilon == 0.1);
  CHECK(emulator.settings()[0].gamma == doctest::Approx(0.5 / 5));
}

TEST_CASE("fewer runs than inputs") {
  const auto runs = make_friedman_runs(12, 30, 1);
  CHECK(compute_max_relative_rmse(train(runs), runs) < 0.7);
}

TEST_CASE("an SVR emulator is bit-identical on any number of threads") {
  check_thread_reproducibility<art::SvrEmulator>(art::SvrOptions{});
}

TEST_CASE("an SVR emulator is restored from storage, and corrupt data is detected") {
  check_storage<art::SvrEmulator>(art::SvrOptions{}, "svr_emulator");
}

TEST_CASE("constant columns, dependent inputs and repeated runs") {
  check_degenerate_runs<art::SvrEmulator>(art::SvrOptions{}, 0.05);
}

TEST_CASE("an SVR emulator rejects invalid input") {
  check_invalid_input<art::SvrEmulator>(art::SvrOptions{});
  check_error([] { art::SvrSurrogate{{}, {.folds = 1}}; }, "SvrOptions::folds is 1");
  check_error([] { train({}, {.gammas = {}}); }, "SvrOptions::gammas is 0");
  check_error([] { train({}, {.epsilons = {-1}}); }, "SvrOptions::epsilons is -1");
  check_error([] { train({}, {.forest = {.trees = 0}}); }, "ForestOptions::trees is 0");
}

TEST_CASE("every 76th head of the valley" * doctest::skip(!example::find_reference_data())) {
  const auto [inputs, outputs] = read_valley_runs();
  const Matrix heads = outputs(Eigen::indexing::all, Eigen::seq(0, 1551, 76));
  const auto emulator = train({inputs.topRows(2840), heads.topRows(2840)});
  const Matrix errors = emulator.predict(inputs.bottomRows(710)) - heads.bottomRows(710);
  CHECK(errors.norm() / std::sqrt(710 * 21) < 1.1 * 3.96);
}

}  // namespace svr_emulator_test
