#pragma once

#include <algorithm>
#include <concepts>
#include <exception>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "cpu_clock.hpp"
#include "errors.hpp"
#include "results.hpp"

// Runs one study at each site of a directory, and summarizes the scores.
namespace example {

/// Of the held-out values, without and with the error model.
struct SiteResult {
  artesian::Scores classical;
  artesian::Scores scores;
  artesian::Summary classical_summary;
  artesian::Summary summary;
};

/// The entries of `directory` for which `is_site` is true, by name.
template <std::predicate<const std::filesystem::path&> Predicate>
std::vector<std::filesystem::path> find_sites(const std::filesystem::path& directory,
                                              Predicate is_site) {
  std::vector<std::filesystem::path> sites;
  if (!is_directory(directory)) return sites;
  for (const auto& entry : std::filesystem::directory_iterator{directory}) {
    if (is_site(entry.path())) sites.push_back(entry.path());
  }
  std::ranges::sort(sites);
  return sites;
}

inline void print_site_keys(const std::vector<SiteResult>& results) {
  const auto print_mean = [&](const char* key, auto get_value) {
    double sum = 0;
    for (const SiteResult& result : results) sum += get_value(result);
    print_key(key, sum / static_cast<double>(results.size()));
  };
  std::vector<double> nse;
  std::vector<const artesian::Summary*> summaries;
  for (const SiteResult& result : results) {
    nse.push_back(result.scores.nse);
    summaries.insert(summaries.end(), {&result.classical_summary, &result.summary});
  }
  std::ranges::sort(nse);
  print_key("sites", results.size());
  print_mean("nse_classical", [](const SiteResult& r) { return r.classical.nse; });
  print_mean("nse", [](const SiteResult& r) { return r.scores.nse; });
  print_key("median_nse", (nse[nse.size() / 2] + nse[(nse.size() - 1) / 2]) / 2);
  print_key("min_nse", nse.front());
  print_mean("fraction_better_nse",
             [](const SiteResult& r) { return r.scores.nse > r.classical.nse ? 1 : 0; });
  print_mean("fraction_better_crps",
             [](const SiteResult& r) { return r.scores.crps < r.classical.crps ? 1 : 0; });
  print_mean("coverage", [](const SiteResult& r) { return r.scores.coverage; });
  print_mean("fraction_coverage_90_to_99", [](const SiteResult& r) {
    return r.scores.coverage >= 0.9 && r.scores.coverage <= 0.99 ? 1 : 0;
  });
  print_sampling_keys(summaries);
}

/// `study(path, arguments, out)` returns a site's result. A site that fails does not stop the
/// others. Under `--out`, each site has a directory of its own.
template <std::invocable<const std::filesystem::path&, const CommandLine&, std::ostream&> Study>
void score_sites(const std::vector<std::filesystem::path>& sites, const CommandLine& arguments,
                 Study study) {
  std::cout << "site                 NSE classical     NSE  coverage  CRPS classical      CRPS  "
               "R-hat  CPU s\n";
  std::vector<SiteResult> results;
  int failure_count = 0;
  for (const std::filesystem::path& site : sites) {
    const std::string name = site.filename().string();
    const auto output_directory = arguments.create_output_directory();
    std::cerr << "== " << name << " ==\n";
    std::cout << std::left << std::setw(20) << name << std::right << std::fixed << std::flush;
    try {
      const CpuClock clock;
      std::ostringstream details;
      const SiteResult result =
          study(site,
                output_directory ? arguments.with_flag("--out", (*output_directory / name).string())
                                 : arguments,
                details);
      if (result.scores.count == 0) {
        std::cout << "has no held-out value to score\n";
        continue;
      }
      results.push_back(result);
      std::cout << std::setprecision(3) << std::setw(14) << result.classical.nse << std::setw(8)
                << result.scores.nse << std::setw(10) << result.scores.coverage
                << std::setprecision(4) << std::setw(16) << result.classical.crps << std::setw(10)
                << result.scores.crps << std::setprecision(3) << std::setw(7)
                << result.summary.max_rhat() << std::setprecision(0) << std::setw(7)
                << clock.seconds() << '\n';
    } catch (const artesian::Error& error) {
      std::cout << error.what() << '\n';
      ++failure_count;
    }
  }
  std::cout << '\n';
  if (!results.empty()) print_site_keys(results);
  if (failure_count > 0)
    throw_error(failure_count, " of ", sites.size(), " sites failed; see their lines");
}

}  // namespace example
