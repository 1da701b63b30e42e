#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <unistd.h>

#include <artesian/model/pest/case.hpp>

#include "model/text_files.hpp"
#include "test_support.hpp"

/// An editable copy of a case in tests/cases/pest. Most have the outputs h1 = a, h2 = b and
/// cap = a + b, with a = 2 and b = 3 initially.
struct PestSample {
  // Test files run in parallel processes.
  TemporaryDirectory directory{"pest_sample_" + std::to_string(::getpid())};
  art::ProgramOptions options{.scratch = directory / "", .logs = directory / "logs"};

  explicit PestSample(const std::string& name) {
    std::filesystem::copy(std::filesystem::path{ARTESIAN_TEST_DIR} / "cases/pest" / name,
                          directory / "case");
  }

  std::filesystem::path get_path(const std::string& file) const {
    return directory / "case" / file;
  }

  void write(const std::string& file, std::string_view text) const {
    write_file(get_path(file), text);
  }

  void append(const std::string& file, const std::string& text) const {
    write(file, art::detail::read_bytes(get_path(file)) + text);
  }

  void replace(const std::string& file, std::string_view from, std::string_view to) const {
    std::string text = art::detail::read_bytes(get_path(file));
    write(file, text.replace(text.find(from), from.size(), to));
  }

  art::PestCase load(art::PestOptions pest_options = {}) const {
    return art::PestCase{get_path("c.pst"), std::move(pest_options)};
  }

  std::vector<double> run(const std::vector<double>& theta) const {
    const art::PestCase pest = load();
    std::vector<double> outputs(pest.observations().names().size());
    pest.model(options).make()(theta, outputs);
    return outputs;
  }

  double compute_initial_phi() const {
    const art::PestCase pest = load();
    return pest.phi(run(pest.initial())).total;
  }

  std::string join_notes() const {
    const art::PestCase pest = load();
    std::string text;
    for (const std::string& note : pest.control().notes) text += note + '\n';
    return text;
  }
};
