#pragma once

#include <exception>
#include <memory>
#include <utility>

#include <artesian/model/bmi/simulation.hpp>
#include <artesian/model/bmi_model.hpp>
#include <artesian/support/os/shared_library.hpp>

namespace artesian {

// Threads that load at the same time store the same address.
void* detail::LibraryFunction::get_address() const {
  if (address_->load() == nullptr) address_->store(load_symbol(library_, name_));
  return address_->load();
}

BmiModel::BmiModel(BmiSetup setup, detail::BmiFactory create_instance)
    : create_instance_{std::move(create_instance)} {
  const detail::FloatingPointGuard guard;
  plan_ = std::make_shared<const detail::BmiPlan>(std::move(setup));
}

BmiModel::BmiModel(const BmiLibrary& library, BmiSetup setup)
    : BmiModel{std::move(setup),
               [register_model = detail::LibraryFunction{library.path, library.register_function}] {
                 using Layout = detail::BmiLayout;
                 return std::make_unique<detail::BmiStructInstance<Layout>>(
                     register_model.get_pointer<Layout*(Layout*)>());
               }} {}

void BmiModel::operator()(std::span<const double> theta, std::span<double> outputs) const {
  const BmiSetup& setup = plan_->setup;
  if (theta.size() != plan_->parameter_names.size() || outputs.size() != setup.outputs.size()) {
    detail::fail("the BMI model has ", plan_->parameter_names.size(), " parameters and ",
                 setup.outputs.size(), " outputs, but got ", theta.size(), " and ", outputs.size());
  }
  const std::unique_ptr<detail::BmiInstance> model = create_instance_();
  try {
    model->initialize(setup.write_config ? setup.write_config(theta, worker_) : setup.config_file);
  } catch (const std::exception& error) {
    if (setup.write_config) throw;  // The cause may be the parameters.
    detail::fail("cannot initialize the BMI model from '", setup.config_file, "': ", error.what());
  }
  try {
    detail::BmiSimulation{*plan_, *model}.run(theta, outputs);
  } catch (...) {
    try {
      model->finalize();
    } catch (const std::exception&) {  // The first error is the cause.
    }
    throw;
  }
  model->finalize();
}

std::vector<std::string> BmiModel::parameter_names() const { return plan_->parameter_names; }

std::string BmiModel::no_response_advice() const {
  if (!plan_->setup.check_response) return {};
  return "A BMI model may derive its values in initialize, before they are set; pass such a "
         "parameter through BmiSetup::write_config. If it has no effect in this period, make it "
         "Fixed, or set check_response to false";
}

}  // namespace artesian
