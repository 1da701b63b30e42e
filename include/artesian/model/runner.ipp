#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include <artesian/model/name_matching.hpp>
#include <artesian/model/runner.hpp>

namespace artesian::detail {

std::string validate_outputs(std::span<const double> simulated, const Observations& table,
                             Vector& outputs) {
  if (std::ssize(simulated) != table.size()) {
    fail("the model gave ", simulated.size(), " outputs, but the observations have ", table.size(),
         " rows");
  }
  outputs = as_vector(simulated);
  if (!std::isnan((outputs * 0).sum())) return {};
  Index row = 0;
  while (std::isfinite(outputs[row])) ++row;
  return concat("the model gave ", std::isnan(outputs[row]) ? "NaN" : "infinity",
                " for observation '", table.name(row), "'");
}

/// Maps a model's outputs to the rows of a table.
struct OutputLayout {
  const Observations* table;
  Index output_count;
  std::vector<Index> output_indices;  ///< For each row. Empty for the identity.

  std::span<const double> select_rows(std::span<const double> outputs, Vector& selected) const {
    if (output_indices.empty()) return outputs;
    if (std::ssize(outputs) != output_count)
      fail("the model gave ", outputs.size(), " outputs, but names ", output_count);
    selected.resize(table->size());
    for (Index row = 0; const Index index : output_indices) selected[row++] = at(outputs, index);
    return as_span(selected);
  }
};

/// The `Runner` of one model instance.
class ModelRunner {
 public:
  ModelRunner(ModelInstance model, OutputLayout layout, const HostEnvironment& host)
      : model_{std::move(model)},
        layout_{std::move(layout)},
        host_{host},
        buffer_(2 * layout_.output_count + min_padding) {}

  std::string operator()(std::span<const double> theta, Vector& outputs) {
    return invoke_and_capture_failure([&] {
      return model_.fill ? run_filling_model(theta, outputs) : run_returning_model(theta, outputs);
    });
  }

 private:
  // The buffer's padding absorbs the writes of a model that overruns its outputs.
  static constexpr Index min_padding = 1024;
  // A NaN payload that arithmetic does not produce. It marks the outputs that are not yet written.
  static constexpr std::uint64_t unset_bits = 0x7ff8'a57e'51a4'0001;

  static bool is_unset(double x) { return std::bit_cast<std::uint64_t>(x) == unset_bits; }

  std::string run_filling_model(std::span<const double> theta, Vector& outputs) {
    const Index count = layout_.output_count;
    const std::span<double> filled{buffer_.data(), to_size(count)};
    buffer_.head(count + 1).setConstant(std::bit_cast<double>(unset_bits));
    if (!host_.invoke([&] { return model_.fill(theta, filled); }))
      return "the model returned false";
    if (!is_unset(buffer_[count]))
      fail("the model wrote past its ", count, " outputs, one for each observation");
    const std::span<const double> rows = layout_.select_rows(filled, selected_);
    std::string failure = validate_outputs(rows, *layout_.table, outputs);
    if (!failure.empty()) require_all_set(rows);
    return failure;
  }

  std::string run_returning_model(std::span<const double> theta, Vector& outputs) {
    host_.invoke([&] { model_.compute(theta, buffer_); });
    return validate_outputs(layout_.select_rows(as_span(buffer_), selected_), *layout_.table,
                            outputs);
  }

  // A model may signal failure with one NaN, and leave the other outputs unset.
  void require_all_set(std::span<const double> rows) const {
    if (std::ranges::any_of(rows, [](double x) { return !std::isfinite(x) && !is_unset(x); }))
      return;
    const Index row = std::ranges::find_if(rows, is_unset) - rows.begin();
    fail("the model did not set output ", row + 1, " of ", rows.size(), " (observation '",
         layout_.table->name(row),
         "'); it must assign every output, or fail by throwing or giving NaN");
  }

  ModelInstance model_;
  OutputLayout layout_;
  HostEnvironment host_;
  Vector buffer_;
  Vector selected_;
};

Recipe make_recipe(const ModelRef& model, const Observations& table, const HostEnvironment& host) {
  const std::vector<std::string>& names = model.traits.output_names;
  std::vector<Index> indices = match_outputs(names, table);
  const OutputLayout layout{&table, indices.empty() ? table.size() : std::ssize(names),
                            std::move(indices)};
  return {[make_instance = model.make_instance, layout, host](Index worker) -> Runner {
            return ModelRunner{host.invoke([&] { return make_instance(worker); }), layout, host};
          },
          table.names()};
}

}  // namespace artesian::detail
