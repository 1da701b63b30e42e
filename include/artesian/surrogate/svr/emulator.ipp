#pragma once

#include <memory>
#include <utility>

#include <artesian/surrogate/svr/emulator.hpp>
#include <artesian/surrogate/svr/predictor.hpp>
#include <artesian/surrogate/svr/training.hpp>

namespace artesian {

SvrEmulator SvrEmulator::train(const TrainingSet& runs, const SvrOptions& options,
                               std::uint64_t seed, const ExecutorRef& executor) {
  return SvrEmulator{
      std::make_shared<detail::SvrPredictor>(detail::train_svr(runs, options, seed, executor))};
}

SvrEmulator SvrEmulator::read_model(BinaryReader& reader) {
  detail::SvrModel model;
  detail::BinaryArchive{reader}(model);
  return SvrEmulator{std::make_shared<detail::SvrPredictor>(std::move(model))};
}

const Matrix& SvrEmulator::importance() const {
  return static_cast<const detail::SvrPredictor&>(predictor()).model().importance;
}

const std::vector<SvrSettings>& SvrEmulator::settings() const {
  return static_cast<const detail::SvrPredictor&>(predictor()).model().settings;
}

}  // namespace artesian
