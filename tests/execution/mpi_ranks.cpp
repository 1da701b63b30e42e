// Every rank runs these tests, so they are a program of their own.

#define DOCTEST_CONFIG_IMPLEMENT

#include <chrono>
#include <thread>

#include <artesian/execution/mpi.hpp>

#include "execution/studies.hpp"

namespace {

using studies::make_observations;
using studies::make_parameters;

int get_world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

void report_rank(Theta /*theta*/, std::span<double> simulated) {
  std::ranges::fill(simulated, get_world_rank());
}

TEST_CASE("every sampler and phase gives the same bits as one thread") {
  const art::Mpi mpi{MPI_COMM_WORLD};
  REQUIRE(mpi.workers() == 2);
  studies::for_each_study([&](const auto& calibrator, const auto& simulator) {
    if (mpi.leads()) {
      studies::check_identical(
          calibrator.calibrate(make_parameters(), make_observations(), {.seed = 3}, mpi),
          calibrator.calibrate(make_parameters(), make_observations(), {.seed = 3}));
    } else {
      CHECK(mpi.serve(simulator, make_observations()));
    }
  });
  if (mpi.leads()) {
    CHECK(studies::compute_forecast(studies::make_decay_model(1), mpi) ==
          studies::compute_forecast(studies::make_decay_model(1), art::Serial{}));
  } else {
    CHECK(mpi.serve(studies::make_decay_model(1), make_observations()));
    CHECK_FALSE(mpi.serve(studies::make_decay_model(), make_observations()));
  }
}

TEST_CASE("a slow rank gets fewer runs") {
  const studies::Model model = [](Theta theta, std::span<double> simulated) {
    if (get_world_rank() == 1) std::this_thread::sleep_for(std::chrono::milliseconds{500});
    report_rank(theta, simulated);
  };
  const art::Mpi mpi{MPI_COMM_WORLD};
  if (mpi.leads()) {
    const art::Ensemble runs = studies::evaluate_design(model, 60, mpi);
    CHECK((runs.outputs().col(0).array() == 2).count() > 45);
    CHECK((runs.outputs().col(0).array() == 0).count() == 0);
  } else {
    CHECK(mpi.serve(model, make_observations()));
  }
}

TEST_CASE("the communicator may be a subset of MPI_COMM_WORLD, or one rank") {
  MPI_Comm subcommunicator = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, get_world_rank() == 0 ? 0 : 1, 0, &subcommunicator);
  const art::Mpi mpi{subcommunicator};
  MPI_Comm_free(&subcommunicator);
  if (mpi.leads()) {
    const art::Ensemble runs = studies::evaluate_design(report_rank, 5, mpi);
    CHECK((runs.outputs().array() == 2 * get_world_rank()).all());
  } else {
    CHECK(mpi.serve(studies::Model{report_rank}, make_observations()));
  }
}

TEST_CASE("programming errors reach rank 0, and no rank hangs") {
  const art::Mpi mpi{MPI_COMM_WORLD};
  const auto design = [&] { studies::evaluate_design(studies::make_decay_model(), 8, mpi); };
  if (mpi.leads()) {
    check_error([&] { mpi.serve(studies::make_decay_model(), make_observations()); },
                "cannot serve");
    check_error(design, "did not set output 1");
    check_error(design, "rank 1 serves other observations");
    check_error(design, "another number of levels");
    check_error(design, "rank 1 has ended");
  } else {
    check_error(design, "must call serve");
    CHECK(mpi.serve(studies::Model{[](Theta, std::span<double>) {}}, make_observations()));
    CHECK(mpi.serve(studies::make_decay_model(), {{.name = "other"}}));
    CHECK(mpi.serve(art::Levels{studies::make_decay_model(1), studies::make_decay_model()},
                    make_observations()));
  }
}

}  // namespace

// Returns zero if the executor rejects an MPI without thread support.
int start_without_threads() {
  MPI_Init(nullptr, nullptr);
  bool is_rejected = false;
  try {
    const art::Mpi mpi{MPI_COMM_WORLD};
  } catch (const art::Error& error) {
    is_rejected = std::string_view{error.what()}.find("MPI_THREAD_FUNNELED") != std::string::npos;
  }
  MPI_Finalize();
  return is_rejected ? 0 : 1;
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc == 2 && std::string_view{argv[1]} == "--without-threads") return start_without_threads();
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int status = doctest::Context{argc, argv}.run();

  // An executor that outlives MPI must still shut its ranks down.
  const art::Mpi late{MPI_COMM_WORLD};
  const bool served = !late.leads() && late.serve(studies::make_decay_model(), make_observations());
  MPI_Finalize();
  return served ? 1 : status;
}
