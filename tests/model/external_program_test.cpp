#include <csignal>
#include <filesystem>
#include <string>
#include <vector>

#include <artesian/calibration/ensembles.hpp>
#include <artesian/execution/threads.hpp>
#include <artesian/execution/worker_process.hpp>
#include <artesian/model/external_program.hpp>

#include "execution/descendant_monitor.hpp"
#include "model/text_files.hpp"
#include "posterior_checks.hpp"

namespace external_program_test {

namespace fs = std::filesystem;
using doctest::Contains;

// A program that reads an integer from `in` and writes one to `out`.
struct ProgramFixture {
  TemporaryDirectory directory{"external 'program' $HOME"};
  art::ProgramOptions options{.scratch = directory / "scratch", .logs = directory / "logs"};
  std::vector<double> result{0};

  ProgramFixture() {
    fs::create_directory(options.scratch);
    write_file(directory / "case/out", "-1");
    write_file(directory / "case/data/start", "10");
  }

  art::Program make_program(const std::string& command) const {
    return {
        .folder = directory / "case",
        .command = command,
        .inputs = {"in"},
        .outputs = {"out"},
        .write = [](Theta theta,
                    auto inputs) { inputs[0] = std::to_string(std::lround(theta[0])) + '\n'; },
        .read = [](Theta, auto outputs, auto simulated) { simulated[0] = std::stod(outputs[0]); }};
  }

  art::ExternalProgram make_model(const std::string& command) const {
    return art::ExternalProgram{make_program(command), options};
  }

  std::string get_failure(const std::string& command) {
    auto worker = make_model(command).make();
    return run_and_capture_failure(worker, {1}, result);
  }
};

TEST_CASE_FIXTURE(ProgramFixture,
                  "each run starts from the user's directory, which never changes") {
  write_file(directory / "elsewhere/linked", "100");
  fs::create_symlink("../elsewhere/linked", directory / "case/link");
  fs::create_directory_symlink("../elsewhere", directory / "case/shared");
  fs::permissions(directory / "case/data/start", fs::perms::owner_read);
  const auto before =
      std::pair{read_all_files(directory / "case"), read_all_files(directory / "elsewhere")};
  {
    auto worker = make_model(
                      "test ! -e litter && echo $(($(cat in) + $(cat data/start) + $(cat link) + "
                      "$(cat shared/linked))) > out && printf 77 > data/start && echo 0 > link && "
                      "rm -r shared && ln -s ../../../elsewhere shared && mkdir -p litter/deep")
                      .make();
    for (const double x : {1, 2, 3}) {
      CHECK(run_and_capture_failure(worker, {x}, result) == "");
      CHECK(result[0] == x + 210);
    }
  }
  CHECK(before.first == read_all_files(directory / "case"));
  CHECK(before.second == read_all_files(directory / "elsewhere"));
  CHECK(fs::is_empty(options.scratch));
  CHECK_FALSE(fs::exists(options.logs));
}

TEST_CASE_FIXTURE(ProgramFixture, "an old output is never read as a new result") {
  auto worker = make_model("read x < in; [ $x = 2 ] || echo $x > out").make();
  for (const double x : {2, 1, 2}) {
    CHECK(run_and_capture_failure(worker, {x}, result).starts_with("the program wrote no out") ==
          (x == 2));
  }
}

TEST_CASE_FIXTURE(ProgramFixture, "a failure has its reason, and its log is kept") {
  CHECK(get_failure("echo first; echo ' matrix is singular' >&2; exit 3").c_str() ==
        Contains{"status 3, after printing 'matrix is singular' (see "});
  const auto logs = read_all_files(options.logs);
  REQUIRE(logs.size() == 1);
  CHECK(logs.begin()->second.ends_with("parameters: 1\n\nfirst\n matrix is singular\n"));

  CHECK(get_failure("sh -c 'kill -s SEGV $$'").c_str() == Contains{"(signal 11)"});
  CHECK(get_failure("no_such_simulator").c_str() == Contains{"status 127"});
  CHECK(get_failure("echo '****' > out").c_str() == Contains{"unreadable"});
  CHECK(get_failure("mkfifo out").c_str() == Contains{"wrote no out"});
  CHECK(get_failure("cat; echo 1 > out # a remark") == "");

  options.converged = [](const fs::path& working_directory, std::string_view log) {
    return fs::exists(working_directory / "in") && log != "diverged\n";
  };
  CHECK(get_failure("echo 1 > out") == "");
  CHECK(get_failure("echo 1 > out; echo diverged").starts_with("the run did not converge"));
}

TEST_CASE_FIXTURE(ProgramFixture,
                  "a fifth of the runs crash, hang or write garbage, and all are counted") {
  options.time_limit = 1;
  const art::ExternalProgram unreliable_model = make_model(
      "read x < in; case $((x % 20)) in 0) sh -c 'kill -s SEGV $$';; 1) sleep 100 & sleep 100;; "
      "2) echo junk > out;; 3) echo nan > out;; 4) echo $x > out; sleep 100 & ;; "
      "*) echo $x > out;; esac");
  DescendantMonitor monitor;
  const art::Parameters parameters{{"x", art::Uniform{0, 1e6}}};
  const art::Ensemble runs =
      art::run_design(unreliable_model, parameters, {{.value = 0}}, 120, {}, {}, art::Threads{6});
  const auto failures = std::ranges::count_if(
      art::Design{}.points(parameters, 120, 1),
      [](const art::Vector& point) { return std::lround(point[0]) % 20 < 4; });
  CHECK(runs.size() == 120 - failures);
  CHECK((runs.outputs().array() == runs.values().array().round()).all());
  CHECK(failures >= 15);
  CHECK(runs.run_statistics().failures == failures);
  CHECK(std::ssize(read_all_files(options.logs)) == failures);
  CHECK(fs::is_empty(options.scratch));
  CHECK(has_no_child_processes());
  CHECK(monitor.wait_until_all_exited());
}

TEST_CASE_FIXTURE(ProgramFixture,
                  "a program that is being copied is not held open by another worker's run") {
  write_file(directory / "case/simulate",
             "#!/bin/sh\necho 1 > out\nexit\n" + std::string(500'000, '#'));
  fs::permissions(directory / "case/simulate", fs::perms::owner_all);
  const art::Ensemble runs =
      art::run_design(make_model("./simulate && rm simulate"), {{"x", art::Uniform{0, 9}}},
                      {{.value = 0}}, 200, {}, {}, art::Threads{8});
  CHECK(runs.run_statistics().first_failure == "");
}

TEST_CASE_FIXTURE(ProgramFixture, "a program ends when the host is killed") {
  DescendantMonitor monitor;
  const auto child = art::detail::fork_child([&](art::detail::SocketChannel&) {
    get_failure("touch ../../started; sleep 100 & sleep 100");
  });
  while (!fs::exists(options.scratch / "started") && !child.second.wait_readable(0.01)) {
  }
  CHECK(fs::exists(options.scratch / "started"));
  ::kill(child.first, SIGKILL);
  art::detail::reap_child(child.first);
  CHECK(monitor.wait_until_all_exited());
}

TEST_CASE_FIXTURE(ProgramFixture, "paths that leave the working directory are rejected") {
  const auto make = [&](const art::Program& modified) {
    return art::ExternalProgram{modified, options};
  };
  for (const std::string path : {"../out", "data/../../out", "/out", "", ".", "data/"}) {
    art::Program modified = make_program("true");
    modified.outputs = {path};
    check_error([&] { make(modified); }, "output file '" + path + "'", "working directory");
    std::swap(modified.inputs, modified.outputs);
    check_error([&] { make(modified); }, "input file '" + path + "'");
  }
  art::Program modified = make_program("true");
  modified.outputs = {"./in"};
  check_error([&] { make(modified); }, "both input and output");
  modified.outputs = {"data"};
  check_error([&] { make(modified); }, "is a directory");
  modified = make_program("true");
  modified.folder = directory / "absent";
  check_error([&] { make(modified); }, "absent");

  fs::create_directory_symlink("..", directory / "case/data/up");
  check_error([&] { make_model("true"); }, "data/up", "link");
  options.scratch = directory / "case/data";
  check_error([&] { make_model("true"); }, "inside the model's directory");
}

}  // namespace external_program_test
