#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include <artesian/support/error.hpp>

// One interface to the C and the C++ binding of BMI 2.0. It has only the functions that all models
// implement.
namespace artesian {

/// The struct `Bmi` of the C binding, from any copy of `bmi.h`.
template <class B>
concept BmiStruct = requires(B& bmi, const char* name, double* time) {
  { bmi.initialize(&bmi, name) } -> std::same_as<int>;
  { bmi.get_current_time(&bmi, time) } -> std::same_as<int>;
};

/// The class `bmi::Bmi` of the C++ binding, or any class with its members.
template <class B>
concept BmiClass = requires(B& bmi, const std::string& name) {
  bmi.Initialize(name);
  { bmi.GetCurrentTime() } -> std::convertible_to<double>;
};

namespace detail {

/// A function that fails throws a `std::exception`.
class BmiInstance {
 public:
  virtual ~BmiInstance() = default;
  virtual void initialize(const std::string& config_file) = 0;
  virtual void update() = 0;
  virtual void finalize() = 0;
  virtual double get_current_time() = 0;
  virtual double get_end_time() = 0;
  virtual std::string get_type(const std::string& variable) = 0;
  virtual int get_item_size(const std::string& variable) = 0;
  virtual int get_byte_count(const std::string& variable) = 0;
  virtual void get_value(const std::string& variable, void* destination) = 0;
  virtual void set_value(const std::string& variable, void* source) = 0;
};

using BmiFactory = std::function<std::unique_ptr<BmiInstance>()>;

template <BmiStruct B>
class BmiStructInstance final : public BmiInstance {
 public:
  explicit BmiStructInstance(B* (*register_model)(B*)) { register_model(&bmi_); }

  void initialize(const std::string& config_file) override {
    call(bmi_.initialize, "initialize", config_file.c_str());
  }
  void update() override { call(bmi_.update, "update"); }
  void finalize() override { call(bmi_.finalize, "finalize"); }

  double get_current_time() override {
    return query<double>(bmi_.get_current_time, "get_current_time");
  }
  double get_end_time() override { return query<double>(bmi_.get_end_time, "get_end_time"); }

  std::string get_type(const std::string& variable) override {
    constexpr std::size_t max_type_name = 2048;  // BMI_MAX_TYPE_NAME
    std::array<char, max_type_name + 1> type{};
    call(bmi_.get_var_type, "get_var_type", variable.c_str(), type.data());
    return type.data();
  }
  int get_item_size(const std::string& variable) override {
    return query<int>(bmi_.get_var_itemsize, "get_var_itemsize", variable.c_str());
  }
  int get_byte_count(const std::string& variable) override {
    return query<int>(bmi_.get_var_nbytes, "get_var_nbytes", variable.c_str());
  }

  void get_value(const std::string& variable, void* destination) override {
    call(bmi_.get_value, "get_value", variable.c_str(), destination);
  }
  void set_value(const std::string& variable, void* source) override {
    call(bmi_.set_value, "set_value", variable.c_str(), source);
  }

 private:
  template <class Function, class... Arguments>
  void call(Function* function, const char* name, Arguments... arguments) {
    if (function == nullptr) throw std::runtime_error{concat("the BMI model has no ", name)};
    if (function(&bmi_, arguments...) != 0)
      throw std::runtime_error{concat("the BMI model's ", name, " failed")};
  }

  template <class Result, class Function, class... Arguments>
  Result query(Function* function, const char* name, Arguments... arguments) {
    Result result{};
    call(function, name, arguments..., &result);
    return result;
  }

  B bmi_{};
};

template <BmiClass B>
class BmiClassInstance final : public BmiInstance {
 public:
  explicit BmiClassInstance(std::shared_ptr<B> bmi) : bmi_{std::move(bmi)} {
    if (!bmi_) fail("the factory of the BMI model returned null");
  }

  void initialize(const std::string& config_file) override { bmi_->Initialize(config_file); }
  void update() override { bmi_->Update(); }
  void finalize() override { bmi_->Finalize(); }
  double get_current_time() override { return bmi_->GetCurrentTime(); }
  double get_end_time() override { return bmi_->GetEndTime(); }
  std::string get_type(const std::string& variable) override { return bmi_->GetVarType(variable); }
  int get_item_size(const std::string& variable) override { return bmi_->GetVarItemsize(variable); }
  int get_byte_count(const std::string& variable) override { return bmi_->GetVarNbytes(variable); }
  void get_value(const std::string& variable, void* destination) override {
    bmi_->GetValue(variable, destination);
  }
  void set_value(const std::string& variable, void* source) override {
    bmi_->SetValue(variable, source);
  }

 private:
  std::shared_ptr<B> bmi_;
};

/// The memory layout of the C binding's struct, for a library whose header is not at hand.
struct BmiLayout {
  template <class... Arguments>
  using Function = int (*)(BmiLayout*, Arguments...);
  template <std::size_t Count>
  using Unused = std::array<Function<>, Count>;

  void* data;
  Function<const char*> initialize;
  Function<> update;
  Unused<1> update_until;
  Function<> finalize;
  Unused<6> names_and_grid;
  Function<const char*, char*> get_var_type;
  Unused<1> get_var_units;
  Function<const char*, int*> get_var_itemsize;
  Function<const char*, int*> get_var_nbytes;
  Unused<1> get_var_location;
  Function<double*> get_current_time;
  Unused<1> get_start_time;
  Function<double*> get_end_time;
  Unused<2> time_units_and_step;
  Function<const char*, void*> get_value;
  Unused<2> other_getters;
  Function<const char*, void*> set_value;
  Unused<64> remainder;  // 17 in the standard. A library may append functions of its own.
};

}  // namespace detail
}  // namespace artesian
