#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <artesian/support/serialization/state_tree.hpp>

namespace artesian::detail {

/// Converts the state of `DreamZs` or `Mlda` from versions 1 and 2, which list unnamed values, to
/// named fields. It describes those layouts in full, so it depends on no sampler class.
class McmcMigration {
 public:
  static bool is_applicable(const BinaryReader& contents) {
    BinaryWriter dream_zs;
    BinaryWriter mlda;
    dream_zs.write("DreamZs");
    mlda.write("Mlda");
    return contents.peek().starts_with(dream_zs.bytes()) ||
           contents.peek().starts_with(mlda.bytes());
  }

  explicit McmcMigration(BinaryReader& contents) : in_{&contents} {}

  StateNode run() {
    StateNode root;
    StateNode& sampler = child(root, "sampler");
    copy_text(sampler, "the sampler");
    copy_text(sampler, "chains");
    const bool has_warm_start = copy_text(sampler, "warm_start") == "true";
    copy_schedule(section(sampler, "schedule"));
    copy_chains(section(sampler, "chain_states"));
    const std::string moves = copy_text(sampler, "moves");
    for (const char* name : {"screening", "level_error", "randomise", "the use of a quantity"})
      copy_text(sampler, name);

    StateNode& adaptation = section(sampler, "adaptation");
    StateNode& kernel = child(adaptation, "kernel");
    copy_trainer(child(adaptation, "trainer"));
    copy_level_errors(child(kernel, "level_errors"));
    copy_subchains(kernel);
    copy_dream(sampler, adaptation);
    copy_mixture(adaptation, moves);
    copy_coarse_states(child(child(sampler, "chain_states"), "chains"), kernel);
    if (has_warm_start) copy_mode_search(child(section(sampler, "warm_start_search"), "search"));

    copy_text(root, "the surrogate");
    copy(root, "was_finished:b round:n");
    copy_sequence(root, "level_statistics", "runs:n failures:n first_failure:t");
    in_->finish();
    root.begin_reading(in_->source());
    return root;
  }

 private:
  // A layout lists `path:type`. The types are b for a flag, n for an 8-byte number, t for text, m
  // for a matrix of doubles and f for one of floats. An empty path is the field itself.
  static constexpr std::string_view random_layout = "words:n words:n words:n words:n";
  static constexpr std::string_view draw_layout = "point:m log_likelihood:n weight:n outputs:m";
  static constexpr std::string_view evaluation_layout =
      "point:m level:n kind:n log_likelihood:n outputs:m failure:t is_linearized:b";
  static constexpr std::string_view level_statistics_layout =
      "step_count:n proposal_count:n accepted_count:n squared_jump_sums:m";

  static StateNode& child(StateNode& node, std::string_view path) {
    if (path.empty()) return node;
    const std::size_t slash = std::min(path.find('/'), path.size());
    return child(node.get_or_add_child(path.substr(0, slash)),
                 path.substr(std::min(slash + 1, path.size())));
  }

  static StateNode& section(StateNode& node, std::string_view name) {
    child(node, name).set_version(1);
    return child(node, name);
  }

  static StateNode& get_level(StateNode& kernel, Index level) {
    return child(kernel, concat("level_", level));
  }

  void skip_value(char type) {
    if (type == 'b' || type == 'n') in_->read_bytes(type == 'b' ? 1 : 8);
    if (type == 't') in_->read<std::string>();
    if (type != 'm' && type != 'f') return;
    const auto rows = in_->read<std::uint64_t>();
    const auto columns = in_->read<std::uint64_t>();
    in_->require(columns == 0 || rows <= in_->remaining() / columns, "it ends too soon");
    in_->read_bytes(rows * columns * (type == 'm' ? sizeof(double) : sizeof(float)));
  }

  void copy(StateNode& node, std::string_view layout) {
    while (!layout.empty()) {
      const std::size_t colon = layout.find(':');
      const std::string_view before = in_->peek();
      skip_value(layout[colon + 1]);
      child(node, layout.substr(0, colon))
          .writer()
          .write_bytes(before.substr(0, before.size() - in_->remaining()));
      layout.remove_prefix(std::min(colon + 3, layout.size()));
    }
  }

  template <class Value>
  Value copy_value(StateNode& node) {
    auto value = in_->read<Value>();
    node.writer().write(value);
    return value;
  }

  std::string copy_text(StateNode& node, std::string_view name) {
    return copy_value<std::string>(node.get_or_add_child(name));
  }

  Index copy_size(StateNode& node) { return copy_value<std::int64_t>(node); }

  Index copy_sequence(StateNode& node, std::string_view path, std::string_view layout) {
    const Index size = copy_size(child(node, path));
    for (Index i = 0; i < size; ++i) copy(child(node, path), layout);
    return size;
  }

  void copy_chain_state(StateNode& node) {
    copy(child(node, "evaluation"), evaluation_layout);
    copy(node, "log_prior:n");
  }

  void copy_windows(StateNode& node) {
    for (Index count = copy_size(node); count > 0; --count) {
      copy(node, "added_count:n");
      copy_sequence(node, "draws", draw_layout);
    }
  }

  void copy_quadratic(StateNode& node) {
    copy(node, "mean:m scale:m");
    copy_sequence(node, "terms", "first:n second:n");
    copy(node, "offset:m coefficients:m error:n");
  }

  void copy_schedule(StateNode& node) {
    copy(node,
         "max_evaluations:n max_steps:n step:n window_start:n next_check:n next_adaptation:n "
         "expected_steps:n phase:n is_adaptation_due:b ending:n rhat:n ess:n reset_count:n");
    for (const char* name : {"is_confirming", "has_discarded"})
      child(node, name).writer().write(false);
  }

  void copy_chains(StateNode& parent) {
    StateNode& node = child(parent, "chains");
    chain_count_ = copy_size(node);
    for (Index i = 0; i < chain_count_; ++i) {
      copy(child(node, "random"), random_layout);
      copy(node, "history/step:n");
      for (const char* path : {"history/draws", "history/draws_with_outputs"}) {
        copy(child(node, path), "capacity:n stride:n");
        copy_sequence(child(node, path), "draws", draw_layout);
      }
      copy_chain_state(child(node, "state"));
      copy(node, "accepted_count:n");
    }
  }

  void copy_trainer(StateNode& node) {
    copy(node, "is_screening:b run_count_at_fit:n");
    copy_windows(child(node, "samples"));
    if (copy_value<bool>(child(node, "request"))) copy(child(node, "request"), evaluation_layout);
    copy(child(node, "screen/centre"), evaluation_layout);
    for (const char* path :
         {"screen/remainder", "selector/quadratic/deviations", "selector/quadratic/remainder"})
      copy_quadratic(child(node, path));
    StateNode& selector = child(node, "selector");
    if (in_->version() == 1) {  // It had no network.
      child(selector, "phase").writer().write(std::int64_t{0});
      child(selector, "training_count").writer().write(std::int64_t{0});
      return;
    }
    copy(selector, "phase:n training_count:n");
    copy(child(selector, "neural"), "mean:m scale:m precision_slope:m mean_half_squared_norm:n");
    copy_sequence(selector, "neural/network/layers", ":f");
  }

  void copy_level_errors(StateNode& node) {
    const Index level_count =
        copy_sequence(node, "corrections", "offset:m slope:m error_factor:m error_variance:m");
    for (Index level = 1; level < level_count; ++level) copy_windows(child(node, "differences"));
  }

  void copy_subchains(StateNode& kernel) {
    coarse_count_ = in_->read<std::int64_t>();
    for (Index level = 1; level <= coarse_count_; ++level) {
      StateNode& length = child(get_level(kernel, level), "subchain_length");
      copy_text(length, "a length in subchains");
      copy(length, "autocorrelation_scale:n length:n");
    }
    skip_value('n');
    for (Index level = 1; level <= coarse_count_; ++level)
      copy(child(get_level(kernel, level), "window_statistics"), level_statistics_layout);
    skip_value('b');  // It repeats `is_adaptation_due`.
  }

  void copy_dream(StateNode& sampler, StateNode& adaptation) {
    for (const char* name : {"tries", "pairs", "crossovers", "snooker", "unit_jump", "bounds"})
      copy_text(sampler, concat("jumps.", name));
    StateNode& archive = child(adaptation, "context/archive");
    copy(archive, "interval:n added_count:n");
    copy_sequence(archive, "rows", ":m");
    copy(child(adaptation, "mixture/crossover"),
         "probabilities:m scales:m proposal_counts:m accepted_counts:m squared_jump_sums:m");
    copy(adaptation, "mixture/inverse_variances:m");
    for (Index i = 0; i < chain_count_; ++i) {
      copy_sequence(archive, "pending_rows", ":m");
      copy(archive, "steps_since_added:n");
    }
  }

  // The number of proposals is not stored. It follows from `moves`, and for `Moves::automatic` from
  // whether the preconditioner's mean, a matrix of one column, comes after the first 7.
  Index count_proposals(const std::string& moves) const {
    if (moves != "choice 1") return moves == "choice 2" ? 3 : moves == "choice 3" ? 10 : 16;
    constexpr std::size_t column_count_offset = std::size_t{7 * 5 + 1} * 8;
    in_->require(in_->remaining() >= column_count_offset + 8, "it ends too soon");
    if (decode<std::int64_t>(&in_->peek()[column_count_offset]) == 1) return 7;
    return in_->version() == 1 ? 11 : 14;
  }

  void copy_mixture(StateNode& adaptation, const std::string& moves) {
    StateNode& mixture = child(adaptation, "mixture");
    StateNode& context = child(adaptation, "context");
    const Index stored_count = count_proposals(moves);
    // Those versions lack the transport proposals, and version 1 the trajectories that train a
    // network.
    const Index added_count = (moves == "choice 1" ? 3 : 0) + (stored_count == 11 ? 3 : 0);
    child(context, "transport/map/conditionals").writer().write(std::int64_t{0});
    child(context, "transport/seconds_at_fit").writer().write(0.0);
    for (Index i = 0; i < stored_count; ++i)
      copy(mixture, "cost:n efficiency_factor:n probability:n count:n squared_jump_sum:n");
    for (Index i = 0; i < added_count; ++i) {
      child(mixture, "cost").writer().write(infinity);
      child(mixture, "efficiency_factor").writer().write(1.0);
      for (const char* name : {"probability", "count", "squared_jump_sum"})
        child(mixture, name).writer().write(0.0);
    }
    copy(child(context, "preconditioner"),
         "mean:m covariance:m laplace_mean:m laplace_covariance:m relative_kurtosis:n");
    copy_sequence(context, "modes/modes", "z:m precision:m");
    copy(context, "inverse_variances:m step_size/step_size:n");
    for (Index i = 0; i < chain_count_; ++i) {
      copy(child(context, "current"), "point:m z:m whitened:m");
      for (const char* name : {"chain_counts", "chain_squared_jump_sums"}) {
        const auto stored = in_->read<Vector>();
        Vector padded = Vector::Zero(stored.size() + added_count);
        std::copy_n(stored.data(), stored.size(), padded.data());
        child(mixture, name).writer().write(padded);
      }
      copy(child(context, "step_size"), "trajectory_count:n acceptance_sum:n");
    }
  }

  void copy_coarse_states(StateNode& chains, StateNode& kernel) {
    for (Index i = 0; i < chain_count_; ++i) {
      StateNode& states = child(chains, "coarse_states");
      for (Index count = copy_size(states); count > 0; --count) copy_chain_state(states);
      skip_value('n');
      for (Index level = 1; level <= coarse_count_; ++level)
        copy(child(get_level(kernel, level), "statistics"), level_statistics_layout);
      const bool is_stale = in_->read<bool>();
      for (Index level = 1; level <= coarse_count_; ++level)
        child(get_level(kernel, level), "is_stale").writer().write(is_stale);
      convert_estimator(child(kernel, "estimator/batches"));
    }
    child(kernel, "bypass_probability").writer().write(0.0);  // Until the next adaptation.
  }

  // A chain's means on all levels become one batch.
  void convert_estimator(StateNode& batches) {
    double mean = 0;
    double count = 0;
    for (Index level = 0; level <= coarse_count_; ++level) {
      const auto sum = in_->read<double>();
      count = in_->read<double>();
      mean += count > 0 ? sum / count : 0;
    }
    batches.writer().write(std::int64_t{count > 0 ? 1 : 0});
    if (count == 0) return;
    child(batches, "sum").writer().write(mean * count);
    child(batches, "count").writer().write(count);
  }

  void copy_mode_search(StateNode& node) {
    copy(node, "remaining_rounds:n remaining_newton_steps:n best_index:n");
    StateNode& optimizers = child(node, "optimizers");
    for (Index count = copy_size(optimizers); count > 0; --count) {
      copy(child(optimizers, "random"), random_layout);
      copy(optimizers, "difference_steps:m precision:m");
      copy(child(optimizers, "best"), evaluation_layout);
      copy(optimizers,
           "z:m log_density:n damping:n stall_count:n is_converged:b has_full_hessian:b");
    }
  }

  BinaryReader* in_;
  Index chain_count_ = 0;
  Index coarse_count_ = 0;
};

}  // namespace artesian::detail
