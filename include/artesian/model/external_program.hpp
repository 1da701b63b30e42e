#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/support/arrays.hpp>
#include <artesian/support/error.hpp>
#include <artesian/support/os/require_linux.hpp>

namespace artesian {

/// The maximum number of files and directories that a program's directory may hold.
inline constexpr std::size_t max_program_files = 1'000'000;

/// A run that leaves a larger output file has failed.
inline constexpr std::uintmax_t max_output_bytes = 4'000'000'000;

/// A simulator that reads and writes files. With a parallel executor, `write` and `read` are called
/// from several threads at once.
struct Program {
  std::filesystem::path folder = {};  ///< Each worker gets a copy. Empty for none.
  std::string command = {};           ///< For /bin/sh, which runs it in that copy.
  /// The files that `write` fills, relative to the directory.
  std::vector<std::filesystem::path> inputs = {};
  /// The files that `read` parses, relative to the directory.
  std::vector<std::filesystem::path> outputs = {};
  /// Sets the contents of each input file.
  std::function<void(std::span<const double> theta, std::span<std::string> inputs)> write = {};
  /// Gets the contents of each output file. Whatever it throws makes the run a failure.
  std::function<void(std::span<const double> theta, std::span<const std::string> outputs,
                     std::span<double> modelled)>
      read = {};
  /// The names of `theta`. If given, parameters are matched by name.
  std::vector<std::string> parameter_names = {};
  /// The names of `modelled`. If given, rows are matched by name.
  std::vector<std::string> output_names = {};
};

/// The timeout, the convergence test and the directories of an `ExternalProgram`.
struct ProgramOptions {
  double time_limit = infinity;  ///< Seconds for one run, after which it counts as failed.
  /// Checks a run that ended with status 0, from its directory and the end of what it printed.
  std::function<bool(const std::filesystem::path& directory, std::string_view log)> converged = {};
  std::filesystem::path scratch = {};  ///< Holds the working directories. By default $TMPDIR.
  std::filesystem::path logs = {};     ///< Keeps the logs of failed runs. By default `scratch`.
};

/// A model that runs a program. Each worker has a private copy of the program's directory, which is
/// restored to its initial state before every run and holds none of the output files. Needs Linux.
class ExternalProgram {
  struct Shared;

 public:
  /// One worker's model, with a directory that its destructor removes.
  class Worker {
   public:
    /// For `ExternalProgram::make`.
    ARTESIAN_DECL explicit Worker(std::shared_ptr<const Shared> shared);

    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    /// Removes the working directory.
    ARTESIAN_DECL ~Worker();

    /// Writes the inputs, runs the command and reads the outputs. A failed run throws
    /// `std::runtime_error`.
    ARTESIAN_DECL void operator()(std::span<const double> theta, std::span<double> modelled);

   private:
    static constexpr int max_log_count = 100;
    static constexpr std::ptrdiff_t max_log_bytes = 1'000'000;

    std::filesystem::path directory() const { return root_ / "run"; }
    std::filesystem::path log() const { return root_ / "log"; }

    ARTESIAN_DECL static void write_file(const std::filesystem::path& path, std::string_view text);
    ARTESIAN_DECL void write_inputs(std::span<const double> theta) const;
    ARTESIAN_DECL std::string read_outputs(std::span<const double> theta,
                                           std::span<double> modelled) const;
    ARTESIAN_DECL std::string describe_missing_output(const std::filesystem::path& name) const;
    ARTESIAN_DECL std::string read_log_tail() const;
    ARTESIAN_DECL std::string format_last_log_line() const;

    // Returns a message suffix with the log's path.
    ARTESIAN_DECL std::string save_log(const std::string& failure, std::span<const double> theta);

    std::shared_ptr<const Shared> shared_;
    std::filesystem::path root_;
    int saved_log_count_ = 0;
  };

  /// Throws if `program` lacks `command`, `write` or `read`, or if its files are invalid.
  ARTESIAN_DECL explicit ExternalProgram(Program program, ProgramOptions options = {});

  /// Creates the model of one worker; see `ModelFactory`.
  Worker make(Index /*worker*/ = 0) const { return Worker{shared_}; }

  /// `Program::parameter_names`, which may be empty.
  ARTESIAN_DECL std::vector<std::string> parameter_names() const;

  /// `Program::output_names`, which may be empty.
  ARTESIAN_DECL std::vector<std::string> output_names() const;

 private:
  ARTESIAN_DECL static std::vector<std::filesystem::path> check_files(Program& program);
  ARTESIAN_DECL static void resolve_directories(const std::filesystem::path& original,
                                                ProgramOptions& options);

  std::shared_ptr<const Shared> shared_;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/model/external_program.ipp>
#endif
