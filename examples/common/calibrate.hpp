#pragma once

#include <atomic>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <string>

#include <artesian/calibrator.hpp>
#include <artesian/execution/threads.hpp>
#include <artesian/io/progress_printer.hpp>

#include "command_line.hpp"

namespace example {

inline std::atomic<bool> interrupted = false;

/// The first Ctrl-C stops the calibration at the end of its round, and a second one immediately.
inline void install_interrupt_handler() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
}

/// Calibrates with progress on standard error. Under `--out` it writes checkpoints, and resumes
/// an existing one. `model` identifies the model's input, so that a change in it is rejected.
template <class Calibrator>
artesian::Posterior calibrate(const std::string& label, const Calibrator& calibrator,
                              const artesian::Parameters& parameters,
                              const artesian::Observations& observations,
                              const CommandLine& arguments, const std::string& model = {}) {
  const auto output_directory = arguments.create_output_directory();
  const std::filesystem::path checkpoint_directory =
      output_directory ? *output_directory / "checkpoints" / label : "";
  if (exists(checkpoint_directory))
    std::cerr << "Resuming " << checkpoint_directory.string() << "; times exclude earlier work\n";
  const auto observer = [print = artesian::ProgressPrinter{std::cerr, label}](
                            const artesian::Progress& progress) mutable {
    print(progress);
    return !interrupted;
  };
  install_interrupt_handler();
  artesian::Posterior posterior = calibrator.calibrate(
      parameters, observations,
      {arguments.seed(), observer, {.folder = checkpoint_directory, .model = model}},
      artesian::Threads{arguments.thread_count()});
  std::signal(SIGINT, SIG_DFL);
  if (!interrupted) return posterior;
  throw std::runtime_error{output_directory ? "stopped; the same command resumes from here"
                                            : "stopped; with --out DIR a run can be resumed"};
}

}  // namespace example
