// The example hosts, which trap floating-point exceptions, against the same calibration in C++.

#include <array>
#include <csignal>
#include <cstdio>
#include <string>

#include <sys/wait.h>

#include <artesian/calibrator.hpp>
#include <artesian/io/write_csv.hpp>
#include <artesian/support/read_bytes.hpp>

#include "hosts/strip_aquifer.h"
#include "test_support.hpp"

namespace c_hosts_test {

using art::detail::read_bytes;

art::Posterior calibrate_strip(std::uint64_t seed) {
  std::array<double, DAY_COUNT> heads{};
  measure_strip(0.02, heads.data());
  art::Observations table;
  for (const double head : heads)
    table.add({.value = head, .sd = 0.02, .held_out = table.size() >= FITTED_DAY_COUNT});
  const auto model = [](std::span<const double> theta, std::span<double> outputs) {
    return simulate_strip(theta[0], theta[1], outputs.data()) == 0;
  };
  return art::BayesianCalibrator{model, art::DreamZs{{.stop = {.ess = 1000}}}}.calibrate(
      {{"conductivity", art::LogUniform{0.1, 1e3}}, {"yield", art::Uniform{0.01, 0.4}}}, table,
      {.seed = seed});
}

struct HostRun {
  std::string output;
  int status = 0;

  double get_value(const std::string& key) const {
    REQUIRE_MESSAGE(output.find(key) != std::string::npos, output);
    return std::stod(output.substr(output.find(key) + key.size() + 1));
  }
};

/// Kills the host once it prints the line `kill_at`.
HostRun run_host(const std::string& host, const std::filesystem::path& directory,
                 const std::string& options, const std::string& kill_at = "") {
  const std::string command =
      "echo $$; exec '" + host + "' " + directory.string() + " '" + options + "' 2>&1";
  std::FILE* pipe = popen(command.c_str(), "r");
  HostRun run;
  for (std::array<char, 1024> line{}; std::fgets(line.data(), line.size(), pipe) != nullptr;) {
    run.output += line.data();
    if (!kill_at.empty() && line.data() == kill_at + '\n') kill(std::stoi(run.output), SIGKILL);
  }
  run.status = pclose(pipe);
  return run;
}

TEST_CASE("C, C++17 and Fortran hosts give the draws of C++, also after a kill") {
  const TemporaryDirectory directory{"c_hosts"};
  art::write_csv(calibrate_strip(1), directory / "expected.csv");
  art::write_csv(calibrate_strip(2), directory / "other_seed.csv");
  const std::string expected = read_bytes(directory / "expected.csv");
  REQUIRE((expected != read_bytes(directory / "other_seed.csv")));

  for (const std::string host : {ARTESIAN_HOSTS}) {
    CAPTURE(host);
    const TemporaryDirectory output{"c_host_output"};
    const HostRun whole = run_host(host, output / "whole", "");
    REQUIRE_MESSAGE(whole.status == 0, whole.output);
    CHECK((read_bytes(output / "whole/draws.csv") == expected));
    CHECK(whole.get_value("largest_error_in_sds") < 2);
    CHECK(whole.get_value("coverage") > 0.9);
    CHECK(read_bytes(output / "whole/report.html").find("conductivity") != std::string::npos);

    // A state after each round leaves the kill many rounds in which to arrive.
    const HostRun killed = run_host(host, output / "resumed", "seconds=0", "warm-up");
    CHECK(WIFSIGNALED(killed.status));
    CHECK(!exists(output / "resumed/draws.csv"));
    const HostRun resumed = run_host(host, output / "resumed", "");
    REQUIRE_MESSAGE(resumed.status == 0, resumed.output);
    CHECK((read_bytes(output / "resumed/draws.csv") == expected));
    CHECK(resumed.get_value("new_runs") < whole.get_value("new_runs") - 100);
  }
}

}  // namespace c_hosts_test
