// The errors of the C interface, for invalid text and invalid arguments.

#include <array>
#include <map>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "line_study.hpp"

namespace c_interface_test {

TEST_CASE("bad text is an error that names its cause") {
  const Study study;
  const auto check = [&](auto function, const std::string& text, const std::string& words) {
    check_status(function(study.handle, text.c_str()), ARTESIAN_ERROR, words);
  };
  check(artesian_set_sampler, "Nuts", "'DreamZs', 'Mlda'");
  check(artesian_set_sampler, "DreamZs(chain=8)", "no option 'chain'; its options are 'chains'");
  check(artesian_set_sampler, "DreamZs(8)", "no unnamed option '8'");
  check(artesian_set_sampler, "DreamZs(chains=8.5)", "in the option 'chains': expected an integer");
  check(artesian_set_sampler, "DreamZs(chains=2)", "chains is 2, but must be from 4");
  check(artesian_set_sampler, "DreamZs(chains=8, chains=9)", "given twice");
  check(artesian_set_sampler, "DreamZs(chains=8", "at character 17");
  check(artesian_set_sampler, "DreamZs + Smc", "expected one of");
  check(artesian_set_sampler, "DreamZs, chains=8", "in parentheses");
  check(artesian_set_sampler, std::string(100'000, '['), "less nesting");
  check(artesian_set_likelihood, "BoxCox(NashSutcliffe)", "but got 'NashSutcliffe'");
  check(artesian_set_likelihood, "StudentT(degrees=Uniform(3))", "takes 2 argument(s)");
  check(artesian_set_executor, "Serial(2)", "no unnamed option");

  ArtesianPosterior* posterior = nullptr;
  require_ok(artesian_set_sampler(study.handle, "Mlda"));
  check_status(artesian_calibrate(study.handle, run_line, nullptr, &posterior), ARTESIAN_ERROR,
               "cheaper level");
  require_ok(artesian_set_sampler(study.handle, ""));
  require_ok(artesian_set_likelihood(study.handle, "Laplace"));
  require_ok(artesian_add_gp_error(study.handle, "Matern12", "inputs=day"));
  check_status(artesian_calibrate(study.handle, run_line, nullptr, &posterior), ARTESIAN_ERROR,
               "Gaussian noise");
  CHECK(posterior == nullptr);
}

TEST_CASE("mutated policy text is accepted or gives an error") {
  const Study study;
  const std::string likelihood =
      "GroupLikelihoods(a=BoxCox(StudentT(memory=Memory(order=2)), power=Uniform(0, 1e+0)))";
  const std::string kernel = "Matern32(inputs=[x(2), 'y z'], sd=1) + Linear * Periodic(period=7)";
  art::Random random{1, "mutations"};
  const auto mutate = [&](std::string text) {
    const auto draw_index = [&] {
      return static_cast<std::size_t>(random.index(std::ssize(text)));
    };
    for (art::Index count = random.index(3); count >= 0; --count) {
      const std::size_t index = draw_index();
      const char character = text[draw_index()];
      text.replace(index, static_cast<std::size_t>(random.index(4)), 1, character);
    }
    return text;
  };
  std::map<int, int> status_counts;
  for (int i = 0; i < 3000; ++i) {
    ++status_counts[artesian_set_likelihood(study.handle, mutate(likelihood).c_str())];
    ++status_counts[artesian_add_gp_error(study.handle, mutate(kernel).c_str(), "")];
  }
  CHECK(status_counts[ARTESIAN_OK] > 0);
  CHECK(status_counts[ARTESIAN_OK] + status_counts[ARTESIAN_ERROR] == 6000);
}

/// Calls `function` with each pointer argument null in turn.
template <class... Parameters>
void check_null_arguments(int (*function)(Parameters...),
                          std::type_identity_t<Parameters>... arguments) {
  for (std::size_t null_index = 0; null_index < sizeof...(Parameters); ++null_index) {
    std::size_t index = 0;
    bool has_null = false;
    const auto select = [&]<class Parameter>(Parameter argument) {
      const bool is_null =
          index++ == null_index && std::is_pointer_v<Parameter> && !std::same_as<Parameter, void*>;
      has_null |= is_null;
      return is_null ? Parameter{} : argument;
    };
    const std::tuple<Parameters...> call{select(arguments)...};
    if (has_null) check_status(std::apply(function, call), ARTESIAN_INVALID_ARGUMENT, "is null");
  }
}

TEST_CASE("every null pointer and wrong count is an error") {
  const Study study;
  ArtesianStudy* s = study.handle;
  const Owner<ArtesianPosterior> posterior = study.calibrate();
  ArtesianPosterior* p = posterior.get();
  ArtesianForecast* f = nullptr;
  ArtesianCalibration* c = nullptr;
  require_ok(artesian_predict(p, "", &f));
  require_ok(artesian_start(s, &c));
  const Owner<ArtesianForecast> forecast{f, artesian_destroy_forecast};
  const Owner<ArtesianCalibration> calibration{c, artesian_destroy_calibration};
  std::vector<double> numbers = get_draws(p);
  double* x = numbers.data();
  const std::vector<const char*> texts(row_count, "a");
  std::array<std::int64_t, 4> integers{};
  int level = 0;
  const char* text = nullptr;
  ArtesianProgress progress{};
  ArtesianSummary summary{};
  ArtesianEstimate estimate{};
  ArtesianScores scores{};

  check_null_arguments(artesian_create_study, &s);
  check_null_arguments(artesian_add_parameter, s, "a", "Fixed", x, 1);
  check_null_arguments(artesian_add_field, s, "k", "Matern12(sd=1, length=1)", "", x, 1, 1);
  check_null_arguments(artesian_get_parameter_count, s, integers.data());
  check_null_arguments(artesian_set_observations, s, x, 2);
  check_null_arguments(artesian_set_column, s, "a", x, row_count);
  check_null_arguments(artesian_set_text_column, s, "a", texts.data(), row_count);
  check_null_arguments(artesian_get_row_count, s, integers.data());
  check_null_arguments(artesian_get_column, s, "day", x, row_count);
  for (const auto function : {artesian_set_sampler, artesian_set_surrogate, artesian_set_likelihood,
                              artesian_set_model_options, artesian_set_executor})
    check_null_arguments(function, s, "");
  check_null_arguments(artesian_read_observations, s, "a", "");
  check_null_arguments(artesian_set_checkpoint, s, "a", "");
  check_null_arguments(artesian_add_gp_error, s, "", "");
  check_null_arguments(artesian_set_seed, s, 1);
  check_null_arguments(
      artesian_set_observer, s, [](const ArtesianProgress*, void*) { return 0; }, nullptr);
  check_null_arguments(artesian_calibrate, s, run_line, nullptr, &p);
  check_null_arguments(artesian_start, s, &c);
  check_null_arguments(artesian_ask, c, integers.data(), &level, x, 2);
  check_null_arguments(artesian_tell, c, 0, x, row_count);
  check_null_arguments(artesian_tell_failure, c, 0, "a");
  check_null_arguments(artesian_get_progress, c, &progress);
  check_null_arguments(artesian_get_posterior, c, &p);
  check_null_arguments(artesian_get_summary, p, &summary);
  check_null_arguments(artesian_get_summary_text, p, &text);
  check_null_arguments(artesian_get_parameter_name, p, 0, &text);
  check_null_arguments(artesian_get_estimate, p, 0, &estimate);
  check_null_arguments(artesian_get_draws, p, x, std::ssize(numbers));
  check_null_arguments(artesian_get_weights, p, x, std::ssize(numbers) / 2);
  check_null_arguments(artesian_write_draws, p, "a");
  check_null_arguments(artesian_write_report, p, "a", "");
  check_null_arguments(artesian_save_posterior, p, "a");
  check_null_arguments(artesian_load_posterior, s, "a", &p);
  check_null_arguments(artesian_predict, p, "", &f);
  check_null_arguments(artesian_predict_scenario, p, s, run_line, nullptr, "", &f);
  check_null_arguments(artesian_get_forecast_size, f, integers.data());
  check_null_arguments(artesian_get_forecast_rows, f, integers.data(), 4);
  check_null_arguments(artesian_get_forecast_mean, f, x, 4);
  check_null_arguments(artesian_get_forecast_quantile, f, 0.5, x, 4);
  check_null_arguments(artesian_get_scores, f, "", &scores);
  check_null_arguments(artesian_write_forecast, f, "a");

  check_status(artesian_set_observations(s, x, -1), ARTESIAN_INVALID_ARGUMENT, "-1 elements");
  check_status(artesian_set_column(s, "sd", x, 23), ARTESIAN_INVALID_ARGUMENT,
               "artesian_set_column: numbers has 23 elements, but must have 24");
  check_status(artesian_get_draws(p, x, 5), ARTESIAN_INVALID_ARGUMENT, "draws has 5");
  CHECK((get_draws(study.calibrate().get()) == get_draws(p)));  // No error has changed the study.
}

}  // namespace c_interface_test
