#pragma once

#include <filesystem>
#include <string>

#include <artesian/support/config.hpp>

namespace artesian {

/// Where and how often a run saves its state, so that it can resume.
struct CheckpointOptions {
  /// The directory in which work is saved, and from which it resumes. Empty disables checkpoints.
  std::filesystem::path folder = {};
  /// The interval between saved states. It grows if saving would take over 5 % of the time; zero
  /// saves after every round.
  double seconds = 30;
  double slow_run = 0.01;  ///< A model run that lasts this many seconds is stored immediately.
  /// Identifies the model's version or input; a resume with another value throws. The model is
  /// also checked by repeating stored runs.
  std::string model = {};
};

}  // namespace artesian
