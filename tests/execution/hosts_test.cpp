// Hosts that trap floating-point exceptions, restrict CPU affinity or lack file locks.

#include <atomic>
#include <cfenv>
#include <sstream>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <artesian/calibration/gather_results.hpp>
#include <artesian/io/report.hpp>
#include <artesian/io/saved_posterior.hpp>

#include "calibration/resumable.hpp"
#include "child_process.hpp"

namespace hosts_test {

constexpr int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;

void require(bool condition) {
  if (!condition) throw std::logic_error{"a check failed in the child process"};
}

TEST_CASE("a host that traps floating-point exceptions calibrates, and keeps its settings") {
  const TemporaryDirectory directory{"traps"};
  const LinearProblem problem;
  const auto samplers = make_all_resumables();
  const art::Posterior expected = samplers.at("screened")({}, 1);
  CHECK(run_in_child([&] {
          std::feclearexcept(FE_ALL_EXCEPT);
          feenableexcept(traps);
          for (const auto& [name, calibrate] : samplers) {
            std::ostringstream text;
            const art::Posterior posterior =
                calibrate({1, art::ProgressPrinter{text, "", 0}, {directory / name}}, 2);
            const art::Summary summary = posterior.summary();
            text << summary << summary.max_rhat() << summary.min_ess();
            require(name != "screened" || posterior.draws() == expected.draws());
          }

          std::atomic<bool> saw_traps = true;
          const AnyModel model = [&](Theta theta, std::span<double> outputs) {
            if (fegetexcept() != traps) saw_traps = false;
            problem(std::vector{theta[0], theta[1], 0.0}, outputs);
          };
          art::Observations table =
              problem.table.subset(problem.table.rows([](art::Index row) { return row > 0; }));
          table.add({.name = "forecast", .covariates = {{"t", 2}}});
          const art::Parameters parameters{{"a", art::LogNormal{0, 1}},
                                           {"b", art::Truncated{art::Normal{0, 1}, 0}}};
          const art::GpError error{art::SquaredExponential{}, {.inputs = {"t"}}};
          const art::BayesianCalibrator calibrator{
              model, error, art::DreamZs{{.stop = {.rhat = 1.1, .ess = 100}}}};
          const auto posterior = calibrator.calibrate(parameters, table, {}, art::Threads{2});
          const art::Forecast forecast =
              calibrator.predict(posterior, model, table, {}, art::Threads{2});
          std::ostringstream{} << forecast.scores()
                               << art::leave_one_out(calibrator.pointwise(posterior))
                               << forecast.interval()[0].lower
                               << forecast.variance_decomposition()[0].structure;
          art::write_csv(forecast, directory / "forecast.csv");
          art::write_report(art::gather_results(calibrator, posterior), directory / "report.html");
          art::save_posterior(posterior, directory / "posterior");
          art::load_posterior(directory / "posterior").summary();
          art::train(art::GpSurrogate{}, parameters, art::run_design(model, parameters, table, 40));
          require(saw_traps && fegetexcept() == traps && std::fetestexcept(traps) == 0);
        }) == 0);
}

TEST_CASE("the default worker count follows CPU affinity") {
  CHECK(run_in_child([] {
          cpu_set_t mask;
          CPU_ZERO(&mask);
          CPU_SET(static_cast<std::size_t>(sched_getcpu()), &mask);
          require(sched_setaffinity(0, sizeof(mask), &mask) == 0 && art::Threads{}.workers() == 1);
        }) == 0);
}

/// Makes `flock` return ENOSYS in this process, as it does on Lustre mounted `noflock`.
void disable_flock() {
  std::array<sock_filter, 4> filter{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                     BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_flock, 0, 1),
                                     BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
                                     BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog program{filter.size(), filter.data()};
  require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
  require(flock(0, LOCK_UN) == -1 && errno == ENOSYS);
}

TEST_CASE("checkpoints work, and exclude a second process, where flock is unsupported") {
  const TemporaryDirectory directory{"noflock"};
  const Resumable calibrate = make_all_resumables().at("plain");
  CHECK(run_in_child([&] {
          disable_flock();
          const auto resume = [&] { return calibrate({.checkpoint = {directory / "run"}}, 1); };
          const art::Observer stop = [&](const art::Progress&) {
            require(run_in_child(resume) == 1);
            return false;
          };
          calibrate({1, stop, {directory / "run"}}, 1);
          require(run_in_child(resume) == 0 && resume().draws() == calibrate({}, 1).draws());
        }) == 0);
}

}  // namespace hosts_test
