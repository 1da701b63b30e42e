#pragma once

#ifdef __linux__

#include <iomanip>
#include <vector>

#include <artesian/io/csv_writer.hpp>
#include <artesian/io/pest_files.hpp>

namespace artesian {

void write_pest_ensembles(const PestCase& pest, const Posterior& posterior,
                          const std::filesystem::path& parameter_path,
                          const std::filesystem::path& observation_path) {
  const detail::FloatingPointGuard guard;
  const CalibrationData& data = posterior.calibration_data();
  const std::vector<Draw>& draws = posterior.draws_with_outputs();
  if (data.model_parameters.names() != pest.parameters().names() ||
      data.observations.names() != pest.observations().names())
    detail::fail("cannot write ", parameter_path.string(),
                 ": the posterior has other parameters or observations than ",
                 pest.control().source);
  if (draws.empty())
    detail::fail("cannot write ", parameter_path.string(), ": the posterior has no draws");
  CsvWriter parameters{parameter_path};
  CsvWriter observations{observation_path};
  parameters.cells("real_name");
  observations.cells("real_name");
  for (const PestParameter& entry : pest.control().parameters) parameters.cells(entry.name);
  for (const PestObservation& entry : pest.control().observations) observations.cells(entry.name);
  for (Index index = 0; const Draw* draw : detail::resample_systematic(draws, std::ssize(draws))) {
    for (CsvWriter* csv : {&parameters, &observations}) {
      csv->end_row();
      csv->cells(index);
    }
    ++index;
    const Vector theta = posterior.parameters().values(draw->point);
    for (const double x : pest.values(detail::as_span(theta).first(pest.initial().size())))
      parameters.cells(x);
    for (const double x : detail::as_span(draw->outputs).first(pest.control().observations.size()))
      observations.cells(x);
  }
  for (CsvWriter* csv : {&parameters, &observations}) {
    csv->end_row();
    csv->close();
  }
}

void write_pest_parameters(const PestCase& pest, std::span<const double> theta,
                           const std::filesystem::path& path) {
  const detail::FloatingPointGuard guard;
  const std::vector<double> values = pest.values(theta);
  detail::AtomicFile file{path};
  file.write("single point\n");
  for (std::size_t i = 0; const PestParameter& entry : pest.control().parameters) {
    file.write(detail::concat(std::left, std::setprecision(17), std::setw(20), entry.name, ' ',
                              std::setw(24), values[i++], ' ', entry.scale, ' ', entry.offset,
                              '\n'));
  }
  file.commit();
}

void write_pest_residuals(const PestCase& pest, std::span<const double> modelled,
                          const std::filesystem::path& path) {
  const detail::FloatingPointGuard guard;
  if (std::ssize(modelled) != pest.observations().size())
    detail::fail("the PEST case has ", pest.observations().size(), " rows, not ", modelled.size());
  detail::AtomicFile file{path};
  const auto write_row = [&](const auto&... cells) {
    file.write((detail::concat(' ', std::left, std::setprecision(13), std::setw(20), cells) + ...) +
               '\n');
  };
  file.write(" MODEL OUTPUTS AT END OF OPTIMISATION ITERATION NO. 0:-\n\n\n");
  write_row("Name", "Group", "Measured", "Modelled", "Residual", "Weight");
  for (std::size_t i = 0; const PestObservation& entry : pest.control().observations) {
    const double output = modelled[i++];
    const double measured = entry.value.value_or(output);
    write_row(entry.name, entry.group, measured, output, measured - output, entry.weight);
  }
  file.commit();
}

}  // namespace artesian

#endif
