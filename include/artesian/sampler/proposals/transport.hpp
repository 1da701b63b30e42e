#pragma once

#include <cmath>
#include <span>

#include <artesian/numerics/cost_model.hpp>
#include <artesian/numerics/statistics/chi_squared.hpp>
#include <artesian/sampler/proposals/whitened_proposal.hpp>

namespace artesian::detail {

/// Moves the variates of the transport map, reversibly for a multivariate t distribution. The point
/// follows the map, so that one step can enter or leave a curved or heavy tail. While the posterior
/// needs no nonlinear map, the variates are the whitened coordinates.
class TransportProposal final : public WhitenedProposal {
 public:
  enum class Kind {
    redraw_all,
    redraw_one,
    local,  ///< A pCN step (Kamatani 2017) whose size is drawn from a wide range.
  };

  TransportProposal(ProposalContext& context, Kind kind) : WhitenedProposal{context}, kind_{kind} {}

  double cost() const override {
    if (context().transport.map().is_empty()) return 1;
    constexpr Index fixed_terms = 200;  // For each coordinate.
    const Index dimension = context().target->prior.dimension();
    return 1 + estimate_seconds(Operation::map_term, dimension * (dimension + fixed_terms)) /
                   context().evaluation_seconds;
  }

  /// Tails add little to the mean squared jump, but they decide the sds.
  double min_time_weight(double /*mean_squared_jump*/) const override {
    return context().transport.map().is_empty() ? 0.04 : 0.1;
  }

 private:
  static constexpr double degrees = 4;  // Of freedom.
  static constexpr double min_local_step = 0.05;

  double displace(const Step& step, const ProposalContext::Coordinates& current,
                  Vector& whitened) override {
    const TriangularMap& map = context().transport.map();
    if (map.is_empty()) return displace_variates(step.random, as_span(whitened));
    Vector variates;
    double log_ratio = -map.to_variates(current.z, variates);
    log_ratio += displace_variates(step.random, as_span(variates));
    Vector z;
    log_ratio += map.to_point(variates, z);
    whitened = context().preconditioner.whiten(z);
    return std::isfinite(squared_norm(whitened)) ? log_ratio : -infinity;
  }

  // A t distribution is a Gaussian with a random variance. A local step draws that variance given
  // the variates, and a redraw draws it afresh. Returns the log ratio of the t densities.
  double displace_variates(Random& random, std::span<double> variates) const {
    if (kind_ == Kind::redraw_one)
      variates = variates.subspan(to_size(random.index(std::ssize(variates))), 1);
    const double total_degrees = degrees + static_cast<double>(variates.size());
    const double old_sum = degrees + squared_norm(as_vector(variates));
    const bool is_local = kind_ == Kind::local;
    const double beta = is_local ? std::pow(min_local_step, random.uniform()) : 1;
    const double variance = is_local ? old_sum / draw_chi_squared(random, total_degrees)
                                     : degrees / draw_chi_squared(random, degrees);
    const double correlation = std::sqrt(1 - beta * beta);
    const double sd = beta * std::sqrt(variance);
    for (double& x : variates) x = correlation * x + sd * random.normal();
    return total_degrees / 2 * std::log((degrees + squared_norm(as_vector(variates))) / old_sum);
  }

  Kind kind_;
};

}  // namespace artesian::detail
