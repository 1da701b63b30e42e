#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <set>
#include <vector>

#include <artesian/calibration/sample.hpp>
#include <artesian/calibrator.hpp>
#include <artesian/error_model/gp_error.hpp>
#include <artesian/execution/threads.hpp>
#include <artesian/likelihood/informal.hpp>
#include <artesian/sampler/glue.hpp>
#include <artesian/sampler/ml_glue.hpp>

#include "line_problem.hpp"
#include "linear_problem.hpp"
#include "multilevel/aquifer.hpp"
#include "multilevel/regression.hpp"

namespace ml_glue_test {

using art::Index;
using art::detail::at;
using doctest::Approx;
using Outputs = std::span<double>;

constexpr auto published = art::ScreeningRule::published;

const art::MlGlueReport& get_report(const art::Posterior& posterior) {
  return posterior.details<art::MlGlueReport>();
}

double compute_lost_fraction(const art::Posterior& glue, const art::Posterior& multilevel) {
  const std::vector<Index>& all_samples = glue.details<art::GlueReport>().sample_indices;
  std::vector<Index> lost;
  std::ranges::set_difference(all_samples, get_report(multilevel).sample_indices,
                              std::back_inserter(lost));
  return static_cast<double>(lost.size()) / static_cast<double>(all_samples.size());
}

TEST_CASE("the default rule loses at most 2 % on the regression example") {
  namespace regression = example::regression;
  const auto table = regression::observations();
  const art::GlueOptions options{.samples = 50'000, .best_share = 0.002};
  const auto run = [&](auto sampler, std::uint64_t seed) {
    return art::BayesianCalibrator{regression::levels(), art::InverseErrorVariance{}, sampler}
        .calibrate(regression::parameters(), table, {.seed = seed});
  };
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const auto multilevel = run(art::MlGlue{options}, seed);
    CHECK(compute_lost_fraction(run(art::Glue{options}, seed), multilevel) <= 0.02);
    CHECK(multilevel.model_runs().runs < 2000);
    CHECK(get_report(multilevel).verdict == art::HierarchyVerdict::healthy);
    CHECK(get_report(multilevel).estimated_loss < 0.02);
  }
}

TEST_CASE("the default rule loses at most 2 % on a biased hierarchy") {
  const LineProblem line;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    for (const art::GlueOptions& options : {art::GlueOptions{.samples = 10'000},
                                            art::GlueOptions{.samples = 10'000, .threshold = -8}}) {
      const auto glue = line.calibrate(LineProblem::make_biased_levels(), seed, art::Glue{options});
      for (const bool correct : {false, true}) {
        const auto multilevel = line.calibrate(LineProblem::make_biased_levels(), seed,
                                               art::MlGlue{options, {.correct_bias = correct}});
        CHECK(compute_lost_fraction(glue, multilevel) <= 0.02);
        if (correct) CHECK(multilevel.model_runs().runs < 1500);
      }
    }
  }
}

TEST_CASE("the published rule loses many samples, and the audit estimates the loss") {
  const LineProblem line;
  const art::GlueOptions options{.samples = 20'000, .best_share = 0.02};
  const Hierarchy levels{LineProblem::make_model(0.3), LineProblem::make_model(0.1),
                         LineProblem::make_model()};
  art::ScreeningOptions rule{.rule = published, .tuning = 1000, .correct_bias = false};
  double lost = 0;
  double estimated = 0;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const auto multilevel = line.calibrate(levels, seed, art::MlGlue{options, rule});
    lost +=
        compute_lost_fraction(line.calibrate(levels, seed, art::Glue{options}), multilevel) / 10;
    estimated += get_report(multilevel).estimated_loss / 10;
  }
  CHECK(lost > 0.3);
  CHECK(std::abs(estimated - lost) < 0.08);

  // Given thresholds, with an audit of every reject.
  rule = {.rule = published, .audit = 1, .thresholds = {-15, -15, -15}};
  const auto given = line.calibrate(levels, 1, art::MlGlue{options, rule});
  const auto glue = line.calibrate(levels, 1, art::Glue{{.samples = 20'000, .threshold = -15}});
  CHECK(get_report(given).false_rejects > 0);
  CHECK(get_report(given).estimated_loss == Approx(compute_lost_fraction(glue, given)));
  CHECK(get_report(given).verdict == art::HierarchyVerdict::untested);
}

TEST_CASE("each level gets its own bias") {
  const LineProblem line;
  const Hierarchy levels{LineProblem::make_model(0.3), LineProblem::make_model(-0.1),
                         LineProblem::make_model()};
  for (const auto rule : {art::ScreeningRule::ranked, published}) {
    const auto posterior =
        line.calibrate(levels, 1, art::MlGlue{{.best_share = 0.05}, {.rule = rule, .tuning = 500}});
    const art::MlGlueReport& report = get_report(posterior);
    CHECK(report.levels[0].bias.at(5) == Approx(-0.3));
    CHECK(report.levels[1].bias.at(5) == Approx(0.1));
    CHECK(report.levels[2].bias.empty());
    // After bias correction the levels are equal, both in tuning and after it.
    for (const std::size_t level : {1U, 2U})
      CHECK(report.levels[level].difference_variance < 1e-12);
    CHECK(report.false_rejects == 0);
    for (std::size_t level = 0; level < 3; ++level)
      CHECK(report.levels[level].runs == posterior.runs().levels[level].runs);
  }
}

TEST_CASE("the level diagnostics are the moments of the tuning log-likelihoods") {
  const LineProblem line;
  const auto compute_log_likelihoods = [&](const AnyModel& model) {
    const auto all_samples = line.calibrate(Hierarchy{model, model, model}, 1,
                                            art::Glue{{.samples = 300, .best_share = 1}});
    return Eigen::ArrayXd{
        Eigen::Map<const Eigen::ArrayXd>{all_samples.log_likelihood().data(), 300}};
  };
  const auto variance = [](const Eigen::ArrayXd& x) { return (x - x.mean()).square().sum() / 299; };
  const Eigen::ArrayXd coarse = compute_log_likelihoods(LineProblem::make_model(1.5, 0.5));
  const Eigen::ArrayXd medium = compute_log_likelihoods(LineProblem::make_model(0.6, 0.8));
  const auto posterior = line.calibrate(LineProblem::make_biased_levels(), 1,
                                        art::MlGlue{{}, {.tuning = 300, .correct_bias = false}});
  const art::GlueLevel& level = get_report(posterior).levels[1];
  CHECK(level.mean == Approx(medium.mean()));
  CHECK(level.variance == Approx(variance(medium)));
  CHECK(level.difference_mean == Approx((medium - coarse).mean()));
  CHECK(level.difference_variance == Approx(variance(medium - coarse)));
  CHECK(level.correlation ==
        Approx((variance(medium) + variance(coarse) - variance(medium - coarse)) /
               (2 * std::sqrt(variance(medium) * variance(coarse)))));
}

TEST_CASE("a coarse level that fails where the fine one runs") {
  const LineProblem line;
  const AnyModel partly_failing = [](Theta theta, Outputs outputs) {
    if (theta[0] > 2) throw std::runtime_error{"the solver diverged"};
    LineProblem::make_model()(theta, outputs);
  };
  const AnyModel always_failing = [](Theta, Outputs) { throw std::runtime_error{"no licence"}; };
  const auto glue = line.calibrate(LineProblem::make_biased_levels(), 1, art::Glue{});
  for (const Hierarchy& levels :
       {Hierarchy{partly_failing, LineProblem::make_model(), LineProblem::make_model()},
        Hierarchy{partly_failing, partly_failing, LineProblem::make_model()},
        Hierarchy{always_failing, LineProblem::make_model(), LineProblem::make_model()}}) {
    const auto ranked = line.calibrate(levels, 1, art::MlGlue{});
    CHECK(compute_lost_fraction(glue, ranked) == 0);
    CHECK(has_note(ranked, "promoted unscreened"));
  }
  const art::MlGlue strict{{}, {.rule = published}};
  CHECK(
      has_note(line.calibrate(Hierarchy{partly_failing, partly_failing, LineProblem::make_model()},
                              1, strict),
               "were rejected"));
  check_error(
      [&] {
        line.calibrate(Hierarchy{always_failing, partly_failing, partly_failing}, 1, strict);
      },
      "no tuning sample");
  check_error(
      [&] {
        line.calibrate(Hierarchy{partly_failing, partly_failing, always_failing}, 1, art::MlGlue{});
      },
      "no sample is behavioural", "no licence");
}

TEST_CASE("a hierarchy in the wrong order, or a misleading one, is reported and loses no sample") {
  const LineProblem line;
  const auto check = [&](const Hierarchy& levels, Index samples, art::HierarchyVerdict verdict) {
    const art::GlueOptions options{.samples = samples, .best_share = 0.005};
    auto multilevel = line.calibrate(levels, 1, art::MlGlue{options});
    CHECK(get_report(multilevel).verdict == verdict);
    CHECK(compute_lost_fraction(line.calibrate(levels, 1, art::Glue{options}), multilevel) == 0);
    return multilevel;
  };
  const AnyModel fine = LineProblem::make_model();
  const AnyModel medium = LineProblem::make_model(0, 0.9);
  const AnyModel coarse = LineProblem::make_model(0, 0.4);
  constexpr auto disordered = art::HierarchyVerdict::disordered;
  CHECK(has_note(check(Hierarchy{fine, medium, coarse}, 10'000, disordered), "wrong order"));
  check(Hierarchy{medium, coarse, fine}, 10'000, disordered);
  check(Hierarchy{coarse, medium, fine}, 10'000, art::HierarchyVerdict::healthy);

  // So many samples that the ranking of level 0 drops some that later need promotion.
  const AnyModel noise = [&](Theta theta, Outputs outputs) {
    fine(std::vector{4 * std::sin(1e4 * theta[0]), theta[1] / 100}, outputs);
  };
  const auto restarted =
      check(Hierarchy{noise, medium, fine}, 140'000, art::HierarchyVerdict::weak);
  CHECK(has_note(restarted, "again from level 1"));
  CHECK(restarted.model_runs().runs < 14'000);
}

TEST_CASE("limits of acceptability, which rank nothing, lose nothing either") {
  const LineProblem line;
  const art::LimitsOfAcceptability limits{{.sds = 3}};
  const auto glue = line.calibrate(LineProblem::make_biased_levels(), 1, limits, art::Glue{});
  CHECK(glue.summary().min_ess() == Approx(static_cast<double>(glue.draws().shape()[1])));
  CHECK(compute_lost_fraction(glue, line.calibrate(LineProblem::make_biased_levels(), 1, limits,
                                                   art::MlGlue{})) == 0);
  const art::LimitsOfAcceptability tight{{.absolute = 0.01}};
  check_error([&] { line.calibrate(LineProblem::make_biased_levels(), 1, tight, art::Glue{}); },
              "no sample is behavioural", "none has a positive likelihood");
}

TEST_CASE("no behavioural sample, and bad options, give a message") {
  const LineProblem line;
  const art::GlueOptions high{.samples = 500, .threshold = 100};
  check_error([&] { line.calibrate(LineProblem::make_biased_levels(), 1, art::Glue{high}); },
              "no sample is behavioural", "500 runs", "threshold is 100");
  check_error([&] { line.calibrate(LineProblem::make_biased_levels(), 1, art::MlGlue{high}); },
              "threshold is 100");
  check_error(
      [&] {
        line.calibrate(LineProblem::make_biased_levels(), 1,
                       art::MlGlue{high, {.rule = published}});
      },
      "published rule");
  const art::MlGlue two{{}, {.rule = published, .thresholds = {0, 0}}};
  check_error([&] { line.calibrate(LineProblem::make_biased_levels(), 1, two); }, "thresholds is 2",
              "3, one for each");
  check_error([] { art::Glue{{.samples = 0}}; }, "samples is 0");
  check_error([] { art::Glue{{.best_share = 2}}; }, "best_share is 2");
  check_error([] { art::Glue{{.best_share = 0.1, .threshold = 0}}; }, "not both");
  check_error([] { art::MlGlue{{}, {.audit = -1}}; }, "audit is -1");
  check_error([] { art::MlGlue{{}, {.thresholds = {0, 0}}}; }, "published");
  for (const Index samples : {1, 2, 101}) {
    for (const auto rule : {art::ScreeningRule::ranked, published})
      CHECK(line.calibrate(LineProblem::make_biased_levels(), 1, art::MlGlue{{samples}, {rule}})
                .draws()
                .shape()[1] > 0);
  }
}

TEST_CASE("a stopped run gives its draws so far") {
  const LineProblem line;
  const auto stop_after = [&](auto sampler, Index evaluations) {
    const auto observer = [=](const art::Progress& now) { return now.evaluations < evaluations; };
    const auto posterior =
        art::BayesianCalibrator{LineProblem::make_biased_levels(), sampler}.calibrate(
            line.parameters, line.table, {.observer = observer});
    CHECK(posterior.ending() == art::Ending::stopped);
    CHECK(!posterior.draws_with_outputs().empty());
    return posterior.summary();
  };
  const art::Summary half = stop_after(art::Glue{}, 5000);
  CHECK(half.draws == 1 + (half.runs.model().runs - 1) / 100);
  for (const Index evaluations : {1, 5000, 10'600}) {
    CHECK(stop_after(art::MlGlue{}, evaluations).draws > 0);
    CHECK(
        stop_after(art::MlGlue{{}, {.rule = published}}, std::min<Index>(evaluations, 9000)).draws >
        0);
  }
}

TEST_CASE("with a GP error model, threads give bit-identical draws and a forecast") {
  const LinearProblem problem;
  const AnyModel fine = std::cref(problem);
  const AnyModel coarse = [&](Theta theta, Outputs outputs) {
    problem(std::vector{theta[0] + 0.2, 0.9 * theta[1], theta[2]}, outputs);
  };
  const art::GlueOptions options{.samples = 3000, .best_share = 0.05};
  const auto run = [&](auto sampler) {
    const art::BayesianCalibrator calibrator{
        Hierarchy{coarse, coarse, fine}, art::GpError{art::SquaredExponential{}, {.inputs = {"t"}}},
        sampler};
    auto serial = calibrator.calibrate(problem.parameters, problem.table);
    const auto threaded =
        calibrator.calibrate(problem.parameters, problem.table, {}, art::Threads{3});
    CHECK(serial.names().size() > 3);
    CHECK(serial.draws().storage() == threaded.draws().storage());
    CHECK(serial.weights().storage() == threaded.weights().storage());
    CHECK(serial.model_runs().runs == threaded.model_runs().runs);
    CHECK(calibrator.predict(serial).scores().coverage > 0.7);
    return serial;
  };
  CHECK(compute_lost_fraction(run(art::Glue{options}), run(art::MlGlue{options})) <= 0.02);
  run(art::MlGlue{options, {.rule = published}});
}

TEST_CASE("the example's aquifer is exact for uniform flow, and converges in second order") {
  namespace aquifer = example::aquifer;
  const auto table = aquifer::observations();
  const auto compute_heads = [&](auto model, Theta theta) {
    art::Vector result(table.size());
    model(theta, art::detail::as_span(result));
    return result;
  };
  std::vector<double> theta(51, aquifer::mean_log_conductivity);
  theta.back() = 200;
  const art::Vector uniform = compute_heads(aquifer::Model<64>{table, {.pumping = 0}}, theta);
  for (Index row = 0; row < table.size(); ++row) {
    const double x = at(table.covariate("x"), row);
    const double mound = 1e-3 * x * (1000 - x) / (2 * 10 * std::exp(2.3));
    CHECK(std::abs(uniform[row] - (10 - x / 100 + mound)) < 5e-4);
  }
  for (std::size_t i = 0; i < 50; ++i) theta[i] += 0.5 * std::sin(static_cast<double>(i));
  const art::Vector medium = compute_heads(aquifer::Model<32>{table}, theta);
  const double ratio = (compute_heads(aquifer::Model<16>{table}, theta) - medium).norm() /
                       (medium - compute_heads(aquifer::Model<64>{table}, theta)).norm();
  CHECK((ratio > 3 && ratio < 5));
  // Kriging passes through the pilot points.
  CHECK(aquifer::kriging_weights<10, 10>(400).isIdentity(1e-9));
}

}  // namespace ml_glue_test
