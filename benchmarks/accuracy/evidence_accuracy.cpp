// Compares the estimates of the evidence with exact values, over consecutive seeds.

#include <cstdint>
#include <iomanip>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/evidence.hpp"
#include "accuracy/problem_flag.hpp"
#include "common/command_line.hpp"
#include "common/cpu_clock.hpp"

namespace {

namespace art = artesian;
using accuracy::AnySampler;
using accuracy::EvidenceOutcome;

void print_row(const std::string& problem, const char* method, const EvidenceOutcome& outcome,
               std::uint64_t seed_count, double seconds) {
  const auto count = static_cast<double>(seed_count);
  std::cout << std::left << std::setw(20) << problem << std::setw(10) << method << std::right
            << std::setw(8) << outcome.covered_count << std::setw(11) << outcome.unreliable_count;
  for (const double x : {outcome.errors.get_moments().mean, outcome.compute_rms_error(),
                         outcome.reported_errors.get_moments().mean, seconds / count})
    std::cout << std::setw(9) << x;
  std::cout << std::setw(9) << outcome.run_count / static_cast<art::Index>(seed_count)
            << std::setw(9) << outcome.max_run_count << '\n'
            << std::flush;
}

void compare_estimates(const accuracy::Problem& problem, const art::Smc& sampler,
                       std::uint64_t first_seed, std::uint64_t seed_count) {
  EvidenceOutcome smc;
  const example::CpuClock smc_clock;
  for (std::uint64_t seed = first_seed; seed < first_seed + seed_count; ++seed) {
    const art::Posterior posterior = problem.calibrate(AnySampler::erase(sampler), seed);
    smc.add(posterior.details<art::SmcReport>().evidence, problem.log_evidence,
            posterior.model_runs().runs);
  }
  print_row(problem.name, "smc", smc, seed_count, smc_clock.seconds());

  EvidenceOutcome bridge;
  const example::CpuClock bridge_clock;
  for (std::uint64_t seed = first_seed; seed < first_seed + seed_count; ++seed) {
    const art::Posterior posterior = problem.calibrate(AnySampler::erase(art::DreamZs{}), seed);
    const art::Evidence evidence = problem.estimate_evidence(posterior, seed);
    bridge.add(evidence, problem.log_evidence, posterior.model_runs().runs + evidence.runs);
  }
  print_row(problem.name, "dream_zs", bridge, seed_count, bridge_clock.seconds());
}

void run(const example::CommandLine& arguments) {
  const std::optional<std::string> name = arguments.get_text("--problem");
  const std::vector<accuracy::Problem> problems = accuracy::make_evidence_problems();
  accuracy::check_problem_name(name, problems);
  art::SmcOptions options;
  options.stop.ess = arguments.get_integer<int>("--ess", 400, 1, 1'000'000);
  options.find_modes = !arguments.has("--no-search");
  const art::Smc sampler{options};
  std::cout << std::fixed << std::setprecision(3)
            << "problem             method     covered unreliable     bias     rmse reported  CPU "
               "(s)     runs max runs\n";
  for (const accuracy::Problem& problem : problems) {
    if (name.value_or(problem.name) == problem.name)
      compare_estimates(problem, sampler, arguments.seed(),
                        arguments.get_integer<std::uint64_t>("--seeds", 20, 1, 100'000));
  }
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_program(
      {.program = "evidence_accuracy",
       .purpose = "Compares the estimates of the evidence with exact values.",
       .flags = {{"--problem", "NAME", "one problem (default: all)"},
                 {"--seeds", "N", "number of seeds (default 20)"},
                 {"--ess", "N", "Smc's target ESS (default 400)"},
                 {"--no-search", "", "skip Smc's search for modes"}}},
      argc, argv, run);
}
