#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include <artesian/model/bmi/plan.hpp>
#include <artesian/model/bmi/variable.hpp>

namespace artesian::detail {

/// One run of an initialized BMI model. It advances by `update` alone, so the model's trajectory
/// does not depend on the times of the observations.
class BmiSimulation {
 public:
  BmiSimulation(const BmiPlan& plan, BmiInstance& model) : plan_{&plan}, model_{&model} {}

  void run(std::span<const double> theta, std::span<double> outputs) {
    set_parameters(theta);
    for (const BmiForcing& records : plan_->setup.forcing) add_forcing(records);
    for (const std::string& name : plan_->output_variables) current_.emplace_back(*model_, name);
    for (const BmiPlan::Reading& reading : plan_->readings)
      at(current_, reading.variable_index).require_index(reading.element);
    previous_ = current_;
    time_ = model_->get_current_time();
    check_time_range();
    for (BmiVariable& variable : current_) variable.read();

    for (const auto& [row, variable_index, element, time] : plan_->readings) {
      while (time > time_ + std::max(relative_tolerance * step_, compute_time_tolerance()))
        advance();
      double& output = at(outputs, row) = at(current_, variable_index).get(element);
      if (step_ > 0 && time < time_ - relative_tolerance * step_)
        output =
            std::lerp(output, at(previous_, variable_index).get(element), (time_ - time) / step_);
    }
  }

 private:
  // Of a time step or a record's duration. A model may accumulate its time in single precision.
  static constexpr double relative_tolerance = 1e-3;

  struct Forcing {
    const BmiForcing* records;
    BmiVariable variable;
    std::size_t record_index = 0;

    // Minus the tolerance. The index after the last gives the end of the forcing.
    double get_start(std::size_t index) const {
      const std::vector<double>& times = records->times;
      if (times.size() == 1 && index == 0) return times[0];
      if (times.size() == 1) return infinity;
      const std::size_t later = std::clamp<std::size_t>(index, 1, times.size() - 1);
      const double duration = times[later] - times[later - 1];
      return (index < times.size() ? times[index] : times.back() + duration) -
             relative_tolerance * duration;
    }
  };

  void set_parameters(std::span<const double> theta) const {
    for (std::size_t i = 0; i < plan_->assignments.size(); ++i) {
      BmiVariable variable{*model_, plan_->parameter_variables[i]};
      // Some models can set a parameter but not get it.
      const BmiPlan::Assignment& first = plan_->assignments[i].front();
      if (first.is_multiplier || (first.element && variable.size() > 1)) variable.read();
      for (const auto& [parameter_index, element, is_multiplier] : plan_->assignments[i]) {
        if (element) variable.require_index(*element);
        const Index end = element ? *element + 1 : variable.size();
        for (Index k = element.value_or(0); k < end; ++k)
          variable.set(k, at(theta, parameter_index) * (is_multiplier ? variable.get(k) : 1));
      }
      variable.write();
    }
  }

  void add_forcing(const BmiForcing& records) {
    forcing_.push_back({&records, {*model_, records.variable}});
    const Index width = std::ssize(records.values) / std::ssize(records.times);
    if (width == 1 || width == forcing_.back().variable.size()) return;
    fail("the forcing '", records.variable, "' has ", width, " values for each time, but the ",
         "variable has ", forcing_.back().variable.size(), " elements");
  }

  // Bounds the rounding error of a time that was converted to the model's clock.
  double compute_time_tolerance() const {
    const BmiSetup& setup = plan_->setup;
    return 1e-13 *
           (std::abs(setup.time_origin * setup.time_scale) + std::abs(plan_->readings.back().time));
  }

  void check_time_range() const {
    double end_time = infinity;
    try {
      end_time = model_->get_end_time();
    } catch (const std::exception&) {  // A model that its host forces may have none.
    }
    if (!(end_time > time_)) end_time = infinity;
    const double tolerance = compute_time_tolerance();
    for (const BmiPlan::Reading& reading : {plan_->readings.front(), plan_->readings.back()}) {
      if (reading.time >= time_ - tolerance && reading.time <= end_time + tolerance) continue;
      fail("BMI output ", reading.row + 1, " is at the model's time ", reading.time,
           ", outside its period from ", time_, " to ", end_time,
           "; check time_origin and time_scale");
    }
  }

  void apply_forcing(Forcing& forcing) const {
    const auto& [name, times, values] = *forcing.records;
    const std::size_t previous_index = forcing.record_index;
    while (forcing.record_index < times.size() &&
           forcing.get_start(forcing.record_index + 1) <= time_)
      ++forcing.record_index;
    if (forcing.record_index == times.size() || time_ < forcing.get_start(0))
      fail("the forcing '", name, "' has no record for the model's time ", time_);
    if (step_ > 0 && forcing.record_index > previous_index + 1) {
      fail("the model's time step of ", step_, " skips records of the forcing '", name,
           "'; aggregate them to that step");
    }
    const std::size_t width = values.size() / times.size();
    for (Index k = 0; k < forcing.variable.size(); ++k)
      forcing.variable.set(k, values[forcing.record_index * width + (width == 1 ? 0 : to_size(k))]);
    forcing.variable.write();
  }

  void advance() {
    for (Forcing& forcing : forcing_) apply_forcing(forcing);
    model_->update();
    const double start_time = std::exchange(time_, model_->get_current_time());
    step_ = time_ - start_time;
    if (!(step_ > 0))
      throw std::runtime_error{
          concat("the BMI model's update did not advance from time ", start_time)};
    // The next step's length is unknown, so an interpolation may need any step's outputs.
    std::swap(previous_, current_);
    for (BmiVariable& variable : current_) variable.read();
  }

  const BmiPlan* plan_;
  BmiInstance* model_;
  std::vector<Forcing> forcing_;
  std::vector<BmiVariable> current_;   // The output variables at `time_`.
  std::vector<BmiVariable> previous_;  // One step earlier.
  double time_ = 0;
  double step_ = 0;  // The length of the last step.
};

}  // namespace artesian::detail
