// The shared library of the BMI test model.

#include "reservoirs.hpp"

namespace {

template <class Action>
int call_model(Bmi* bmi, Action action) {
  try {
    action(*static_cast<Reservoirs*>(bmi->data));
    return 0;
  } catch (const std::exception&) {
    return 1;
  }
}

}  // namespace

extern "C" {

Bmi* register_reservoirs(Bmi* bmi) {
  bmi->initialize = [](Bmi* self, const char* config) {
    self->data = new Reservoirs;
    const int status = call_model(self, [&](Reservoirs& model) { model.Initialize(config); });
    if (status != 0) self->finalize(self);
    return status;
  };
  bmi->update = [](Bmi* self) {
    return call_model(self, [](Reservoirs& model) { model.Update(); });
  };
  bmi->finalize = [](Bmi* self) {
    return call_model(self, [](Reservoirs& model) { delete &model; });
  };
  bmi->get_var_type = [](Bmi* self, const char* name, char* type) {
    return call_model(
        self, [&](Reservoirs& model) { type[model.GetVarType(name).copy(type, 2047)] = 0; });
  };
  bmi->get_var_itemsize = [](Bmi* self, const char* name, int* size) {
    return call_model(self, [&](Reservoirs& model) { *size = model.GetVarItemsize(name); });
  };
  bmi->get_var_nbytes = [](Bmi* self, const char* name, int* size) {
    return call_model(self, [&](Reservoirs& model) { *size = model.GetVarNbytes(name); });
  };
  bmi->get_current_time = [](Bmi* self, double* time) {
    return call_model(self, [&](Reservoirs& model) { *time = model.GetCurrentTime(); });
  };
  bmi->get_value = [](Bmi* self, const char* name, void* destination) {
    return call_model(self, [&](Reservoirs& model) { model.GetValue(name, destination); });
  };
  bmi->set_value = [](Bmi* self, const char* name, void* source) {
    return call_model(self, [&](Reservoirs& model) { model.SetValue(name, source); });
  };
  return bmi;
}

Reservoirs* bmi_model_create() { return new Reservoirs; }
void bmi_model_destroy(Reservoirs* model) { delete model; }
}
