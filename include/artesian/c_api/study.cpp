// The functions of c_api.h that describe a calibration.

#include <limits>
#include <utility>

#include <artesian/c_api/callbacks.hpp>
#include <artesian/c_api/columns.hpp>
#include <artesian/c_api/handles.hpp>
#include <artesian/io/read_observations.hpp>

using namespace artesian;
using namespace artesian::detail;

namespace {

// Far above real use, and low enough to catch an uninitialized count.
constexpr Index max_array_size = std::numeric_limits<std::int32_t>::max();

}  // namespace

const char* artesian_get_last_error() { return get_error_buffer().data(); }

int artesian_create_study(ArtesianStudy** study) {
  return call_from_c(__func__, [&] {
    ArtesianStudy*& result = dereference(study, "study");
    result = new ArtesianStudy;
  });
}

void artesian_destroy_study(ArtesianStudy* study) { delete study; }

int artesian_add_parameter(ArtesianStudy* study, const char* name, const char* distribution,
                           const double* arguments, int64_t count) {
  return call_from_c(__func__, [&] {
    Parameters& parameters = dereference(study, "study").parameters;
    const std::string parameter_name = get_text(name, "name");
    const std::string distribution_name = get_text(distribution, "distribution");
    parameters.add(
        parameter_name,
        make_named_prior(distribution_name, get_array(arguments, count, 1, 4, "arguments")));
  });
}

int artesian_add_field(ArtesianStudy* study, const char* name, const char* kernel,
                       const char* options, const double* points, int64_t point_count,
                       int64_t dimension) {
  return call_from_c(__func__, [&] {
    constexpr Index max_dimension = 100;
    Parameters& parameters = dereference(study, "study").parameters;
    get_array(points, dimension, 1, max_dimension, "a point");
    get_array(points, point_count, 1, max_array_size, "points");
    Matrix rows(point_count, dimension);
    for (Index i = 0; i < rows.size(); ++i) rows(i / dimension, i % dimension) = points[i];
    study->fields.push_back(add_field(parameters, get_text(name, "name"),
                                      get_text(kernel, "kernel"), get_text(options, "options"),
                                      std::move(rows)));
  });
}

int artesian_get_field_values(const ArtesianStudy* study, const char* name, const double* theta,
                              int64_t parameter_count, double* values, int64_t point_count) {
  return call_from_c(__func__, [&] {
    const std::vector<FieldSlice>& fields = dereference(study, "study").fields;
    const auto field = std::ranges::find(fields, get_text(name, "name"), &FieldSlice::name);
    if (field == fields.end()) fail("the study has no field '", name, "'");
    copy_to_host(
        field->get_values(get_array(theta, parameter_count, study->parameters.size(), "theta")),
        values, point_count, "values");
  });
}

int artesian_get_parameter_count(const ArtesianStudy* study, int64_t* count) {
  return call_from_c(__func__, [&] {
    dereference(count, "count") = dereference(study, "study").parameters.size();
  });
}

int artesian_set_observations(ArtesianStudy* study, const double* values, int64_t count) {
  return call_from_c(__func__, [&] {
    HostTable table;
    for (const double x : get_array(values, count, 1, max_array_size, "values"))
      table.observations.add({.value = to_optional_number(x)});
    dereference(study, "study").table = std::move(table);
  });
}

int artesian_read_observations(ArtesianStudy* study, const char* path, const char* options) {
  return call_from_c(__func__, [&] {
    HostTable& table = dereference(study, "study").table;
    table = {read_observations(get_path(path, "path"),
                               parse_table_options(get_text(options, "options")))};
  });
}

int artesian_set_column(ArtesianStudy* study, const char* name, const double* numbers,
                        int64_t count) {
  return call_from_c(__func__, [&] {
    HostTable& table = dereference(study, "study").table;
    set_numeric_column(table, get_text(name, "name"),
                       get_array(numbers, count, table.observations.size(), "numbers"));
  });
}

int artesian_set_text_column(ArtesianStudy* study, const char* name, const char* const* texts,
                             int64_t count) {
  return call_from_c(__func__, [&] {
    HostTable& table = dereference(study, "study").table;
    const std::span<const char* const> cells =
        get_array(texts, count, table.observations.size(), "texts");
    for (const char* cell : cells) dereference(cell, "an element of texts");
    set_text_column(table, get_text(name, "name"), cells);
  });
}

int artesian_get_row_count(const ArtesianStudy* study, int64_t* count) {
  return call_from_c(__func__, [&] {
    dereference(count, "count") = dereference(study, "study").table.observations.size();
  });
}

int artesian_get_column(const ArtesianStudy* study, const char* name, double* numbers,
                        int64_t count) {
  return call_from_c(__func__, [&] {
    const Observations& table = dereference(study, "study").table.observations;
    get_numeric_column(table, get_text(name, "name"),
                       get_array(numbers, count, table.size(), "numbers"));
  });
}

int artesian_set_sampler(ArtesianStudy* study, const char* sampler) {
  return call_from_c(__func__, [&] {
    dereference(study, "study").sampler =
        decode_sampler(parse_policy(get_text(sampler, "sampler"), "DreamZs"));
  });
}

int artesian_set_surrogate(ArtesianStudy* study, const char* surrogate) {
  return call_from_c(__func__, [&] {
    dereference(study, "study").surrogate =
        decode_surrogate(parse_policy(get_text(surrogate, "surrogate"), "NoSurrogate"));
  });
}

int artesian_add_gp_error(ArtesianStudy* study, const char* kernel, const char* options) {
  return call_from_c(__func__, [&] {
    dereference(study, "study")
        .policies.error_model.add(get_text(kernel, "kernel"), get_text(options, "options"));
  });
}

int artesian_set_likelihood(ArtesianStudy* study, const char* likelihood) {
  return call_from_c(__func__, [&] {
    dereference(study, "study").policies.likelihood =
        decode_likelihood(parse_policy(get_text(likelihood, "likelihood"), "GaussianLikelihood"));
  });
}

int artesian_set_model_options(ArtesianStudy* study, const char* options) {
  return call_from_c(__func__, [&] {
    std::vector<double> costs;
    bool is_stochastic = false;
    read_options(get_text(options, "options"), [&](OptionReader& read) {
      read("costs", costs);
      read("stochastic", is_stochastic);
    });
    dereference(study, "study").costs = std::move(costs);
    study->is_stochastic = is_stochastic;
  });
}

int artesian_set_executor(ArtesianStudy* study, const char* executor) {
  return call_from_c(__func__, [&] {
    dereference(study, "study").policies.with_executor =
        decode_executor(parse_policy(get_text(executor, "executor"), "Serial"));
  });
}

int artesian_set_seed(ArtesianStudy* study, uint64_t seed) {
  return call_from_c(__func__, [&] { dereference(study, "study").options.seed = seed; });
}

int artesian_set_checkpoint(ArtesianStudy* study, const char* directory, const char* options) {
  return call_from_c(__func__, [&] {
    CheckpointOptions checkpoint{get_path(directory, "directory")};
    read_options(get_text(options, "options"), [&](OptionReader& read) {
      read("seconds", checkpoint.seconds);
      read("slow_run", checkpoint.slow_run);
      read("model", checkpoint.model);
    });
    dereference(study, "study").options.checkpoint = std::move(checkpoint);
  });
}

int artesian_set_observer(ArtesianStudy* study, ArtesianObserver observer, void* user_data) {
  return call_from_c(__func__, [&] {
    dereference(observer, "observer");
    dereference(study, "study").options.observer = [observer, user_data](const Progress& progress) {
      const ArtesianProgress converted = to_c_progress(progress);
      return observer(&converted, user_data) == 0;
    };
  });
}
