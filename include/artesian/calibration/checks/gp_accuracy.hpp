#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <span>
#include <string>
#include <vector>

#include <artesian/calibration/problem.hpp>
#include <artesian/core/draws.hpp>

namespace artesian::detail {

/// The sd over some `draws` of the approximate minus the dense log-likelihood of `rows`. It
/// estimates the largest error of a posterior mean, in posterior sds.
inline double measure_gp_error(const Problem& problem, const BoundNoise& noise, GpTerm term,
                               std::span<const Index> rows, std::span<const Draw* const> draws) {
  const Observations subset = problem.table().subset(rows);
  Vector errors = Vector::Zero(std::ssize(draws));
  for (const Solver solver : {Solver::approximate, Solver::dense}) {
    term.solver = solver;
    LikelihoodEvaluator likelihood{subset, {term}, noise};
    for (Index i = 0; const Draw* draw : draws) {
      errors[i++] += (solver == Solver::dense ? -1 : 1) *
                     likelihood.log_likelihood(problem.parameters.values(draw->point),
                                               take_rows(draw->outputs, rows), {});
    }
  }
  return standardize(errors).second;
}

/// Adds a note for each GP that used the approximate solver at the posterior's `draws`.
inline void add_gp_accuracy_notes(const Problem& problem, const LikelihoodEvaluator& likelihood,
                                  const std::vector<Draw>& draws, std::vector<std::string>& notes) {
  constexpr Index draw_count = 8;
  constexpr std::size_t max_row_count = 2000;
  constexpr double max_error = 0.4;
  if (draws.size() < 2 || !likelihood.may_approximate()) return;
  const std::vector<const Draw*> sample = resample_systematic(draws, draw_count);
  LikelihoodEvaluator conditioned = likelihood;
  conditioned.log_likelihood(problem.parameters.values(sample.front()->point),
                             sample.front()->outputs, {});
  for (const GaussianResiduals::Block& block : conditioned.residuals().blocks()) {
    if (block.solver.approximate() == nullptr) continue;
    // The solver's rows are sorted along an input, so a range of them is as dense as the whole.
    const std::span<const Index> rows = block.solver.rows();
    const std::size_t count = std::min(rows.size(), max_row_count);
    // The errors of distant rows are independent.
    const double error = std::sqrt(static_cast<double>(rows.size()) / static_cast<double>(count)) *
                         measure_gp_error(problem, likelihood.noise(), block.solver.term(),
                                          rows.subspan((rows.size() - count) / 2, count), sample);
    const std::string& group = at(problem.table().groups(), block.solver.term().group);
    const std::string note = concat("The GP", group.empty() ? "" : " of group '" + group + "'",
                                    " is approximated. Against the dense solver on ", count,
                                    " rows, that moves a posterior mean by at most about ",
                                    std::setprecision(2), error, " sd.");
    notes.push_back(error <= max_error ? note
                                       : warning(note, " Use Solver::dense, or a rougher kernel."));
  }
}

}  // namespace artesian::detail
