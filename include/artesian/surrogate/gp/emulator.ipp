#pragma once

#include <memory>
#include <utility>

#include <artesian/surrogate/gp/emulator.hpp>
#include <artesian/surrogate/gp/predictor.hpp>
#include <artesian/surrogate/gp/training.hpp>

namespace artesian {

GpEmulator GpEmulator::train(const TrainingSet& runs, const GpOptions& options, std::uint64_t seed,
                             const ExecutorRef& executor) {
  return GpEmulator{
      std::make_shared<detail::GpPredictor>(detail::train_gp(runs, options, seed, executor))};
}

GpEmulator GpEmulator::read_model(BinaryReader& reader) {
  detail::GpModel model;
  detail::BinaryArchive{reader}(model);
  return GpEmulator{std::make_shared<detail::GpPredictor>(std::move(model))};
}

Index GpEmulator::cluster_count() const {
  return static_cast<const detail::GpPredictor&>(predictor()).cluster_count();
}

Index GpEmulator::basis_size() const {
  return input_count() + static_cast<const detail::GpPredictor&>(predictor()).component_count();
}

}  // namespace artesian
