#pragma once

#ifdef __linux__

#include <cmath>
#include <utility>

#include <artesian/model/pest/case.hpp>
#include <artesian/model/pest/entries.hpp>
#include <artesian/model/pest/observation_rows.hpp>
#include <artesian/model/pest/parameter_map.hpp>

namespace artesian {

Matrix pest_basis(const PestControl& control, const Table& table) {
  if (table.columns() < 2) detail::fail(table.source(), " needs names and at least one direction");
  detail::NameIndex unread = detail::index_names(control.parameters);
  Matrix basis = Matrix::Zero(std::ssize(control.parameters), table.columns() - 1);
  for (Index row = 0; row < table.rows(); ++row) {
    const auto found = unread.extract(detail::to_lower(table.text(row, 0)));
    if (!found) table.throw_cell_error(row, 0, "is no parameter of the case, or has a row already");
    for (Index j = 0; j < basis.cols(); ++j) {
      const auto value = table.number(row, j + 1);
      if (!value) table.throw_cell_error(row, j + 1, "is missing; write 0 for no change");
      basis(static_cast<Index>(found.mapped()), j) = *value;
    }
  }
  return basis;
}

struct PestCase::State {
  PestControl control;
  PestFiles files;
  detail::PestParameterMap map;
  detail::PestObservationRows rows;

  void check_size(std::span<const double> modelled) const {
    if (std::ssize(modelled) == rows.table().size()) return;
    detail::fail("the PEST case has ", rows.table().size(), " rows, not ", modelled.size());
  }

  void read(std::span<const double> theta, std::span<const std::string> texts,
            std::span<double> modelled) const {
    check_size(modelled);
    files.read(texts, modelled);
    rows.whiten(modelled);
    if (rows.has_equations())
      rows.evaluate_equations(control.parameters, map.values(theta), modelled);
  }
};

PestCase::PestCase(const std::filesystem::path& control_file, PestOptions options)
    : PestCase{read_pest_control(control_file), std::move(options)} {}

PestCase::PestCase(PestControl control, PestOptions options) {
  control.check();
  PestFiles files{control};
  files.check();
  for (const std::string& note : files.notes()) control.add_note(note);
  detail::note_unapplied_options(control, options.by_group || options.basis.size() > 0);
  const detail::FloatingPointGuard guard;
  const detail::PestCoordinates coordinates{control, options.coordinates};
  detail::PestParameterMap map{control, options.by_group, std::move(options.basis),
                               options.variograms, coordinates};
  detail::PestObservationRows rows{control, options.regularisation, coordinates};
  state_ = std::make_shared<State>(
      State{std::move(control), std::move(files), std::move(map), std::move(rows)});
}

const PestControl& PestCase::control() const { return state_->control; }

const Parameters& PestCase::parameters() const { return state_->map.parameters(); }

const std::vector<double>& PestCase::initial() const { return state_->map.initial(); }

const std::vector<std::string>& PestCase::warnings() const { return state_->map.warnings(); }

std::vector<double> PestCase::values(std::span<const double> theta) const {
  return state_->map.values(theta);
}

const Observations& PestCase::observations() const { return state_->rows.table(); }

const std::vector<Index>& PestCase::forecast_rows() const { return state_->rows.forecast_rows(); }

ExternalProgram PestCase::model(ProgramOptions options) const {
  std::string command;
  for (const std::string& line : control().commands) {
    command += control().commands.size() == 1 ? line : "( " + line + "\n) || exit\n";
  }
  return ExternalProgram{
      {.folder = control().directory,
       .command = command,
       .inputs = state_->files.inputs(),
       .outputs = state_->files.outputs(),
       .write = [state = state_](
                    auto theta,
                    auto texts) { state->files.write(state->map.values(theta), texts); },
       .read = [state = state_](auto theta, auto texts,
                                auto modelled) { state->read(theta, texts, modelled); },
       .parameter_names = parameters().names(),
       .output_names = observations().names()},
      std::move(options)};
}

Phi PestCase::phi(std::span<const double> modelled) const {
  state_->check_size(modelled);
  const Observations& table = observations();
  Phi result{.groups = std::vector<Phi::Part>(table.groups().size())};
  for (const Index row : table.fitted_rows()) {
    const double residual = table.residual(row, detail::at(modelled, row));
    const double term = state_->rows.weight(row) * residual;
    result.chi_square += std::pow(residual / table.sd(row), 2);
    Phi::Part& part = detail::at(result.groups, table.get_group_index(row));
    part = {table.group_name(row), part.count + 1, part.value + term * term};
    result.total += term * term;
  }
  std::erase_if(result.groups, [](const Phi::Part& part) { return part.count == 0; });
  return result;
}

}  // namespace artesian

#endif
