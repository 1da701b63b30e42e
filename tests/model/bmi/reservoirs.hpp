#pragma once

#include <array>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>

// A BMI model of two linear reservoirs, in both bindings. Each hour, storage gains gain × rain and
// then drains by the fraction `rate`. Its clock is in seconds.

/// The C binding. Only the order and the signatures of its members are fixed by the standard.
struct Bmi {
  using Unused = int (*)(Bmi*);

  void* data;
  int (*initialize)(Bmi*, const char*);
  int (*update)(Bmi*);
  Unused update_until;
  int (*finalize)(Bmi*);
  Unused get_component_name, get_input_item_count, get_output_item_count, get_input_var_names,
      get_output_var_names, get_var_grid;
  int (*get_var_type)(Bmi*, const char*, char*);
  Unused get_var_units;
  int (*get_var_itemsize)(Bmi*, const char*, int*);
  int (*get_var_nbytes)(Bmi*, const char*, int*);
  Unused get_var_location;
  int (*get_current_time)(Bmi*, double*);
  Unused get_start_time;
  int (*get_end_time)(Bmi*, double*);
  Unused get_time_units, get_time_step;
  int (*get_value)(Bmi*, const char*, void*);
  Unused get_value_ptr, get_value_at_indices;
  int (*set_value)(Bmi*, const char*, void*);
  Unused set_value_at_indices;
  std::array<Unused, 16> grid_functions;
};

extern "C" Bmi* register_reservoirs(Bmi* bmi);

// NOLINTBEGIN(readability-identifier-naming): the standard fixes these names.
/// The C++ binding. Its "configuration file" is a word that selects a fault, or an offset.
class Reservoirs {
 public:
  void Initialize(const std::string& config) {
    static bool was_initialized = false;
    if (config == "missing" || (config == "once" && std::exchange(was_initialized, true)))
      throw std::runtime_error{"cannot read " + config};
    config_ = config;
    offset_ = std::strtod(config.c_str(), nullptr);
    derived_offset_ = offset_;  // A later change of `offset` has no effect.
  }

  void Update() {
    if (gain_ > 2.5F && config_ == "exits") std::_Exit(3);
    if (gain_ > 2.5F && config_ == "fails") throw std::runtime_error{"the gain is too large"};
    for (std::size_t i = 0; i < 2; ++i) {
      storage_[i] += static_cast<double>(gain_) * rain_;
      flow_[i] = rate_[i] * storage_[i] + derived_offset_;
      storage_[i] *= 1 - rate_[i];
    }
    ++step_count_;
  }

  static void Finalize() {}
  double GetCurrentTime() const { return 3600.0 * step_count_; }
  static double GetEndTime() { return 3600.0 * 100; }
  std::string GetVarType(const std::string& name) { return find_variable(name).type; }
  int GetVarItemsize(const std::string& name) { return find_variable(name).item_size; }
  int GetVarNbytes(const std::string& name) {
    return static_cast<int>(find_variable(name).byte_count);
  }

  void GetValue(const std::string& name, void* destination) {
    const Variable variable = find_variable(name);
    std::memcpy(destination, variable.address, variable.byte_count);
  }

  void SetValue(const std::string& name, const void* source) {
    const Variable variable = find_variable(name);
    std::memcpy(variable.address, source, variable.byte_count);
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  struct Variable {
    const char* type;
    int item_size;
    std::size_t byte_count;
    void* address;
  };

  Variable find_variable(const std::string& name) {
    if (name == "flow") return {"double", 8, 16, flow_.data()};
    if (name == "rain") return {"double precision", 8, 8, &rain_};
    if (name == "rate") return {"double", 8, 16, rate_.data()};
    if (name == "gain") return {"float", 4, 4, &gain_};
    if (name == "offset") return {"double", 8, 8, &offset_};
    if (name == "step_count") return {"int", 4, 4, &step_count_};
    throw std::runtime_error{"unknown variable"};
  }

  std::string config_;
  std::array<double, 2> rate_{0.5, 0.25};
  std::array<double, 2> storage_{};
  std::array<double, 2> flow_{};
  double rain_ = 0;
  double offset_ = 0;
  double derived_offset_ = 0;
  float gain_ = 1;
  int step_count_ = 0;
};
