// Counts the seeds in which the default sampler and published DREAM-ZS are wrong or flagged.

#include <cstdint>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "accuracy/densities.hpp"
#include "accuracy/held_out.hpp"
#include "accuracy/multilevel.hpp"
#include "accuracy/poisson.hpp"
#include "accuracy/posteriordb.hpp"
#include "accuracy/problem_flag.hpp"
#include "accuracy/ridges.hpp"
#include "common/command_line.hpp"
#include "common/cpu_clock.hpp"
#include "common/errors.hpp"
#include "common/reference_data.hpp"

namespace {

namespace art = artesian;
using accuracy::Problem;
using art::Index;

std::vector<Problem> make_problems() {
  using namespace accuracy;
  std::vector<Problem> problems{
      make_twisted_gaussian(), make_funnel(),     make_narrow_mode(), make_twin_modes(),
      make_product(),          make_rosenbrock(), make_tide()};
  if (const auto data = example::find_reference_data()) {
    problems.push_back(make_lynx_hare(*data / "posteriordb"));
    problems.push_back(make_one_compartment(*data / "posteriordb"));
  }
  for (Problem& problem : make_held_out_problems()) problems.push_back(std::move(problem));
  return problems;
}

template <art::Sampler S>
void print_row(const Problem& problem, const std::string& label, const S& sampler,
               std::uint64_t first_seed, std::uint64_t seed_count) {
  const example::CpuClock clock;
  const accuracy::Outcome outcome = accuracy::run_seeds(problem, sampler, first_seed, seed_count);
  std::cout << std::left << std::setw(18) << problem.name << std::setw(8) << label << std::right
            << std::setw(6) << outcome.wrong_count << std::setw(8) << outcome.flagged_count
            << std::setw(10) << outcome.run_count / outcome.seed_count << std::setw(9)
            << clock.seconds() / static_cast<double>(seed_count) << std::setw(10)
            << outcome.compute_rms_error() << std::setw(11) << outcome.unreliable_count;
  for (std::size_t i = 0; i < problem.expectations.size(); ++i) {
    std::cout << "  " << problem.expectations[i].name << ' '
              << outcome.expectations[i].get_moments().mean / problem.expectations[i].truth;
  }
  std::cout << '\n' << std::flush;
}

void print_multilevel(std::uint64_t first_seed, std::uint64_t seed_count) {
  const example::CpuClock clock;
  const auto outcome = accuracy::run_multilevel_seeds(first_seed, seed_count);
  const accuracy::Moments errors = outcome.standardized_errors.get_moments();
  std::cout << "mlda, " << seed_count << " seeds: " << outcome.miss_count << " intervals miss, "
            << outcome.flagged_count << " flagged, error/mcse " << errors.mean << " ± " << errors.sd
            << ", sd ratio " << outcome.sd_ratios.get_moments().mean << ", "
            << outcome.run_count / static_cast<Index>(seed_count) << " fine runs, "
            << clock.seconds() / static_cast<double>(seed_count) << " s\n";
}

void print_poisson(const example::CommandLine& arguments) {
  const auto data = example::find_reference_data();
  if (!data) example::throw_error("the Poisson benchmark needs ARTESIAN_REFERENCE_DATA");
  art::Stopping stop;
  if (arguments.has("--runs"))  // An R-hat that is never reached, so that all runs are made.
    stop = {.rhat = 1 + 1e-9, .max_evaluations = arguments.get_integer<Index>("--runs", 0, 1000)};
  const example::CpuClock clock;
  const art::Posterior posterior = accuracy::calibrate_poisson(
      *data / "poisson_benchmark",
      arguments.has("--smc") ? accuracy::AnySampler::erase(art::Smc{})
                             : accuracy::AnySampler::erase(art::DreamZs{{.stop = stop}}),
      arguments.seed());
  const art::Summary summary = posterior.summary();
  const accuracy::PoissonOutcome outcome{*data / "poisson_benchmark", summary};
  std::cout << summary << "poisson: e^2 " << outcome.squared_error << " after "
            << posterior.model_runs().runs << " runs and " << clock.seconds() << " s; "
            << outcome.unreliable_count << " means unreliable; " << outcome.distant_count
            << " over 5 errors from the reference, of which " << outcome.unmarked_count
            << " are called reliable\n";
}

void run(const example::CommandLine& arguments) {
  const std::optional<std::string> name = arguments.get_text("--problem");
  const auto seed_count = arguments.get_integer<std::uint64_t>("--seeds", 20, 1, 100'000);
  std::cout << std::fixed << std::setprecision(3);
  if (name == "poisson") return print_poisson(arguments);
  if (name == "mlda") return print_multilevel(arguments.seed(), 5 * seed_count);

  std::vector<Problem> problems = make_problems();
  accuracy::check_problem_name(name, problems, {"mlda", "poisson"});
  if (name) std::erase_if(problems, [&](const Problem& problem) { return problem.name != *name; });
  std::cout << "problem           sampler  wrong flagged      runs  CPU (s) error/mcse unreliable"
               "  estimate / truth\n";
  for (const Problem& problem : problems) {
    if (arguments.has("--smc")) {
      print_row(problem, "smc", art::Smc{}, arguments.seed(), seed_count);
      continue;
    }
    print_row(problem, "default", art::DreamZs{}, arguments.seed(), seed_count);
    if (!arguments.has("--default-only"))
      print_row(problem, "plain", art::DreamZs::plain(), arguments.seed(), seed_count);
  }
  if (!name && !arguments.has("--smc")) print_multilevel(arguments.seed(), 5 * seed_count);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_program(
      {.program = "posterior_accuracy",
       .purpose = "Compares the samplers with known posteriors, over consecutive seeds.",
       .flags = {{"--problem", "NAME", "one problem (default: all but poisson)"},
                 {"--seeds", "N", "number of seeds (default 20); mlda takes five times as many"},
                 {"--runs", "N", "for poisson: make this many runs, converged or not"},
                 {"--default-only", "", "skip DreamZs::plain()"},
                 {"--smc", "", "use Smc in place of DreamZs"}}},
      argc, argv, run);
}
