#include <chrono>
#include <sstream>
#include <string>
#include <thread>

#include <artesian/calibrator.hpp>
#include <artesian/io/progress_printer.hpp>
#include <artesian/sampler/glue.hpp>

#include "posterior_checks.hpp"

namespace undeclared_cost_test {

const art::Parameters parameters = make_iid_parameters(1, art::Normal{0, 1});
const art::Observations table{{.value = 0.4, .sd = 0.3}};

/// Its first `slow_run_count` runs take 2 ms.
AnyModel make_model(int slow_run_count) {
  return [remaining = std::make_shared<int>(slow_run_count)](Theta x, std::span<double> outputs) {
    if ((*remaining)-- > 0) std::this_thread::sleep_for(std::chrono::milliseconds{2});
    outputs[0] = x[0];
  };
}

std::string find_note(const art::Posterior& posterior, const std::string& text) {
  for (const std::string& note : posterior.summary().notes) {
    if (note.find(text) != std::string::npos) return note;
  }
  return {};
}

TEST_CASE("a slow model without a cost gets advice in the first round, and the same draws") {
  std::ostringstream printed;
  std::string first_advice;
  const art::Observer observer = [&, printer = art::ProgressPrinter{printed},
                                  is_first = true](const art::Progress& progress) mutable {
    if (std::exchange(is_first, false)) first_advice = progress.advice;
    printer(progress);
  };
  const auto slow =
      art::BayesianCalibrator{make_model(20)}.calibrate(parameters, table, {1, observer});
  CHECK(first_advice.find("Levels{Level{model, {.cost = 0.") != std::string::npos);
  CHECK(printed.str().starts_with(first_advice));
  CHECK(printed.str().rfind(first_advice) == 0);
  CHECK(find_note(slow, "no declared cost") == first_advice);
  CHECK(slow.summary().trustworthy());

  const auto fast = art::BayesianCalibrator{make_model(0)}.calibrate(parameters, table, {1});
  CHECK(find_note(fast, "no declared cost").empty());
  CHECK((fast.draws() == slow.draws()));
}

TEST_CASE("a host that asks and tells gets the advice too") {
  const AnyModel model = make_model(100);
  auto calibration = art::BayesianCalibrator{model}.start(parameters, table);
  std::vector<double> outputs(1);
  for (int batch = 0; batch < 5; ++batch) {
    for (const art::ModelRun& run : calibration.ask()) {
      model(run.theta, outputs);
      calibration.tell(run.id, outputs);
    }
  }
  CHECK(!calibration.status().advice.empty());
}

TEST_CASE("there is no advice for a sampler that ignores costs") {
  const art::BayesianCalibrator calibrator{make_model(20), art::Glue{}};
  CHECK(find_note(calibrator.calibrate(parameters, table), "no declared cost").empty());
}

TEST_CASE("a declared cost limits the search for modes, and the summary says what it could miss") {
  const auto calibrate = [](double cost) {
    const art::Levels levels{art::Level{make_model(20), {.cost = cost}}};
    return art::BayesianCalibrator{levels}.calibrate(parameters, table);
  };
  const art::Posterior slow = calibrate(60);
  CHECK(find_note(slow, "no declared cost").empty());
  // 1 − 0.05^(1/n), for n = 16 and for n from 700 to 715.
  CHECK(find_note(slow, "tried 16 starts").ends_with("under 17 % of the prior."));
  CHECK(find_note(calibrate(1e-5), "starts").find("under 0.8") != std::string::npos);
}

}  // namespace undeclared_cost_test
