#pragma once

#ifdef __linux__

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <set>
#include <stdexcept>
#include <utility>

#include <artesian/model/external/letter_case.hpp>
#include <artesian/model/external/working_copy.hpp>
#include <artesian/model/external_program.hpp>
#include <artesian/support/excerpt.hpp>
#include <artesian/support/os/linux/shell.hpp>
#include <artesian/support/os/linux/temporary_directory.hpp>
#include <artesian/support/read_bytes.hpp>

namespace artesian {

struct ExternalProgram::Shared {
  Program program;
  ProgramOptions options;
  detail::WorkingCopy copy;
};

ExternalProgram::Worker::Worker(std::shared_ptr<const Shared> shared) : shared_{std::move(shared)} {
  root_ = detail::create_temporary_directory(shared_->options.scratch);
}

ExternalProgram::Worker::~Worker() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

void ExternalProgram::Worker::operator()(std::span<const double> theta,
                                         std::span<double> modelled) {
  write_inputs(theta);
  std::string failure =
      detail::run_shell(shared_->program.command, directory(), log(), shared_->options.time_limit);
  failure = failure.empty() ? read_outputs(theta, modelled) : failure + format_last_log_line();
  if (!failure.empty()) throw std::runtime_error{failure + save_log(failure, theta)};
  // The caller reports which output is not finite.
  if (!detail::as_vector(modelled).allFinite()) save_log("an output is not finite", theta);
}

void ExternalProgram::Worker::write_file(const std::filesystem::path& path, std::string_view text) {
  if (!std::ofstream{path, std::ios::binary}.write(text.data(), std::ssize(text)).flush()) {
    detail::throw_system_error("write " + path.string());
  }
}

// A full disk is unrelated to the parameters, so it must not count as a failed run.
void ExternalProgram::Worker::write_inputs(std::span<const double> theta) const {
  const Program& program = shared_->program;
  try {
    std::filesystem::remove(log());
    shared_->copy.restore(directory());
  } catch (const std::filesystem::filesystem_error& error) {
    detail::fail("cannot prepare a working directory: ", error.what());
  }
  std::vector<std::string> texts(program.inputs.size());
  program.write(theta, texts);
  for (std::size_t i = 0; i < texts.size(); ++i)
    write_file(directory() / program.inputs[i], texts[i]);
}

std::string ExternalProgram::Worker::read_outputs(std::span<const double> theta,
                                                  std::span<double> modelled) const {
  const auto& converged = shared_->options.converged;
  try {
    if (converged && !converged(directory(), read_log_tail())) return "the run did not converge";
    std::vector<std::string> texts;
    for (const std::filesystem::path& name : shared_->program.outputs) {
      const std::filesystem::path path = directory() / name;
      if (!is_regular_file(path)) return describe_missing_output(name);
      if (file_size(path) > max_output_bytes) {
        return detail::concat(name.string(), " has more than ", max_output_bytes, " bytes");
      }
      texts.push_back(detail::read_bytes(path));
    }
    shared_->program.read(theta, texts, modelled);
    return {};
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return std::string{"the outputs are unreadable: "} + error.what();
  }
}

std::string ExternalProgram::Worker::describe_missing_output(
    const std::filesystem::path& name) const {
  auto matches = detail::CaseInsensitiveLookup{directory()}.find_matches(name);
  std::erase(matches, name.string());
  return "the program wrote no " + name.string() +
         (matches.empty()
              ? format_last_log_line()
              : ", but " + detail::format_quoted_list(matches) + " differs only in letter case");
}

std::string ExternalProgram::Worker::read_log_tail() const {
  std::ifstream file{log(), std::ios::binary | std::ios::ate};
  const auto size = std::clamp<std::streamoff>(file.tellg(), 0, max_log_bytes);
  std::string text(static_cast<std::size_t>(size), '\0');
  file.seekg(-size, std::ios::end).read(text.data(), size);
  return text;
}

std::string ExternalProgram::Worker::format_last_log_line() const {
  std::string text = read_log_tail();
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  text.erase(0, text.find_last_of("\r\n") + 1);
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, ' ');
  return text.empty() ? "" : ", after printing " + detail::excerpt(detail::trim(text));
}

std::string ExternalProgram::Worker::save_log(const std::string& failure,
                                              std::span<const double> theta) {
  if (saved_log_count_ == max_log_count) return {};
  std::string text = failure + "\nparameters:";
  for (const double value : theta) text += detail::concat(' ', std::setprecision(17), value);
  std::error_code ignored;  // The write reports it.
  create_directories(shared_->options.logs, ignored);
  const std::filesystem::path path =
      shared_->options.logs /
      detail::concat(root_.filename().string(), '-', ++saved_log_count_, ".log");
  write_file(path, text + "\n\n" + read_log_tail());
  return " (see " + path.string() + ')';
}

ExternalProgram::ExternalProgram(Program program, ProgramOptions options) {
  if (program.command.empty() || !program.write || !program.read) {
    detail::fail("an external program needs a command, and both write and read");
  }
  detail::check_time_limit(options.time_limit);
  const std::vector<std::filesystem::path> generated = check_files(program);
  try {
    resolve_directories(program.folder, options);
    detail::WorkingCopy copy{program.folder, generated, max_program_files};
    shared_ =
        std::make_shared<Shared>(Shared{std::move(program), std::move(options), std::move(copy)});
  } catch (const std::filesystem::filesystem_error& error) {
    detail::fail("cannot use the directory ", error.path1().string(), ": ", error.code().message());
  }
}

std::vector<std::string> ExternalProgram::parameter_names() const {
  return shared_->program.parameter_names;
}

std::vector<std::string> ExternalProgram::output_names() const {
  return shared_->program.output_names;
}

std::vector<std::filesystem::path> ExternalProgram::check_files(Program& program) {
  std::set<std::filesystem::path> written;
  for (auto& path : program.inputs) {
    path = detail::normalize_relative_path(path, "the input file");
    if (!written.insert(path).second) detail::fail("'", path.string(), "' is an input twice");
  }
  std::vector<std::filesystem::path> generated = program.inputs;
  for (auto& path : program.outputs) {
    generated.push_back(path = detail::normalize_relative_path(path, "the output file"));
    if (written.contains(path)) detail::fail("'", path.string(), "' is both input and output");
  }
  return generated;
}

void ExternalProgram::resolve_directories(const std::filesystem::path& original,
                                          ProgramOptions& options) {
  options.scratch =
      canonical(options.scratch.empty() ? std::filesystem::temp_directory_path() : options.scratch);
  options.logs = options.logs.empty() ? options.scratch : absolute(options.logs);
  if (!original.empty() && detail::is_inside(options.scratch, canonical(original))) {
    detail::fail("the scratch directory ", options.scratch.string(),
                 " is inside the model's directory, which must not change; set scratch or TMPDIR");
  }
}

}  // namespace artesian

#endif
