#pragma once

#include <atomic>
#include <concepts>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <artesian/model/bmi/instance.hpp>
#include <artesian/model/bmi/setup.hpp>

namespace artesian {
namespace detail {

struct BmiPlan;

/// A function of a shared library. It is loaded on first use, and so by the process that runs the
/// model. Copies share the address.
class LibraryFunction {
 public:
  LibraryFunction(std::filesystem::path library, std::string name)
      : library_{std::move(library)}, name_{std::move(name)} {}

  template <class Signature>
  Signature* get_pointer() const {
    return reinterpret_cast<Signature*>(get_address());
  }

 private:
  ARTESIAN_DECL void* get_address() const;

  std::filesystem::path library_;
  std::string name_;
  std::shared_ptr<std::atomic<void*>> address_ = std::make_shared<std::atomic<void*>>(nullptr);
};

}  // namespace detail

/// A shared library with the C binding of BMI.
struct BmiLibrary {
  std::filesystem::path path = {};  ///< Of the library.
  /// The function `Bmi* (Bmi*)` that fills the struct.
  std::string register_function = "register_bmi";
};

/// A shared library with the C++ binding. `B` is the `bmi::Bmi` that it was compiled against.
template <BmiClass B>
struct BmiClassLibrary {
  std::filesystem::path path = {};                     ///< Of the library.
  std::string create_function = "bmi_model_create";    ///< `extern "C" B* ()`
  std::string destroy_function = "bmi_model_destroy";  ///< `extern "C" void (B*)`
};

/// Makes a model of any implementation of the Basic Model Interface 2.0. BMI has no reset, so each
/// run creates, initializes and finalizes an instance. Use `Processes` for a model that has global
/// state or calls `exit`. Copies share their setup.
class BmiModel {
 public:
  /// The C binding, from the function that fills its struct.
  template <BmiStruct B>
  BmiModel(B* (*register_model)(B*), BmiSetup setup)
      : BmiModel{std::move(setup), [register_model] {
                   if (register_model == nullptr) detail::fail("register_model is null");
                   return std::make_unique<detail::BmiStructInstance<B>>(register_model);
                 }} {}

  /// The C++ binding, from a function that returns a `std::unique_ptr` to a new instance.
  template <std::invocable Create>
    requires BmiClass<typename std::invoke_result_t<Create>::element_type>
  BmiModel(Create create, BmiSetup setup)
      : BmiModel{std::move(setup), [create = std::move(create)] {
                   using B = typename std::invoke_result_t<Create>::element_type;
                   return std::make_unique<detail::BmiClassInstance<B>>(create());
                 }} {}

  /// The C binding. The library is loaded by the process that runs the model.
  ARTESIAN_DECL BmiModel(const BmiLibrary& library, BmiSetup setup);

  /// The C++ binding. The library is loaded by the process that runs the model.
  template <BmiClass B>
  BmiModel(const BmiClassLibrary<B>& library, BmiSetup setup)
      : BmiModel{[create = detail::LibraryFunction{library.path, library.create_function},
                  destroy = detail::LibraryFunction{library.path, library.destroy_function}] {
                   const auto create_model = create.template get_pointer<B*()>();
                   const auto destroy_model = destroy.template get_pointer<void(B*)>();
                   return std::unique_ptr<B, void (*)(B*)>{create_model(), destroy_model};
                 },
                 std::move(setup)} {}

  /// One run. `theta` is in the order of `parameter_names()`. Throws the reason of a failure.
  ARTESIAN_DECL void operator()(std::span<const double> theta, std::span<double> outputs) const;

  /// The model of one worker, whose index `BmiSetup::write_config` receives.
  BmiModel make(Index worker) const {
    BmiModel copy = *this;
    copy.worker_ = worker;
    return copy;
  }

  /// The distinct names of `BmiSetup::parameters`, by which priors are matched.
  ARTESIAN_DECL std::vector<std::string> parameter_names() const;

  /// For the library: the end of the error message for a parameter that changes no output. Empty
  /// without `BmiSetup::check_response`.
  ARTESIAN_DECL std::string no_response_advice() const;

 private:
  ARTESIAN_DECL BmiModel(BmiSetup setup, detail::BmiFactory create_instance);

  std::shared_ptr<const detail::BmiPlan> plan_;
  detail::BmiFactory create_instance_;
  Index worker_ = 0;
};

}  // namespace artesian

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/model/bmi_model.ipp>
#endif
