#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include <artesian/model/pest/control.hpp>
#include <artesian/model/pest/entries.hpp>
#include <artesian/model/pest/text.hpp>

// Classifies the options of a control file. One that is in no list here is reported as not applied,
// so that an option of a later PEST++ cannot be ignored silently. Lists are separated by blanks,
// and a final * matches any suffix.
namespace artesian::detail {

inline constexpr std::string_view applied_pest_options =
    "pestmode par_sigma_range tie_by_group enforce_tied_bounds additional_ins_delimiters "
    "forecasts predictions";

/// The options that name a matrix. The code that reads one reports it if it is not applied.
inline constexpr std::string_view parameter_covariance_options =
    "parcov parcov_filename parameter_covariance";
inline constexpr std::string_view parameter_ensemble_options = "ies_par_en ies_parameter_ensemble";
inline constexpr std::string_view observation_covariance_options =
    "obscov obscov_filename observation_covariance";

inline constexpr std::string_view independent_priors_fallback =
    "the priors are independent, with sds from the bounds or standard_deviation";

/// They change neither the prior, nor the likelihood, nor a forecast.
inline constexpr std::string_view irrelevant_pest_options =
    // Iteration control, derivatives and linear algebra.
    "noptmax noptswitch nphinored nphistp nrelpar phiredstp phiredswh phiratsuf phiredlam "
    "relparmax relparstp facparmax facorig splitswh rlambda1 rlamfac numlam rstfle eigthresh "
    "eigwrite maxsing svdmode svd_pack max_n_super max_super_frz_iter super_* n_iter_* lambdas "
    "lambda_scale_fac der_forgive base_jacobian* hotstart_resfile jac_scale auto_norm mat_inv "
    "upgrade_* uncertainty glm_* global_opt de_* gsa_* sweep_* "
    // Tikhonov weight search; the note on the regularisation mode covers it.
    "phimlim phimaccept fracphim wfinit wfmin wfmax wffac wftol iregadj max_reg_iter "
    // The ensemble smoother's numerical method.
    "ies_num_reals ies_num_threads ies_lambda_* ies_init_lam ies_initial_lambda ies_subset_* "
    "ies_accept_phi_fac ies_use_approx* ies_use_prior_scaling ies_use_mda ies_mda_* "
    "ies_use_phi_lambda_iters ies_include_base ies_add_base ies_group_draws ies_center_on "
    "ies_enforce_chglim ies_multimodal_* ies_n_iter_* ies_reinflate_* ies_update_by_reals "
    "ies_upgrades_in_memory ies_loc_type ies_localization_type ies_localize_how "
    "ies_localizer_forgive_* ies_autoadaloc_* ies_pdc_sigma_distance "
    // Run management, output and debugging.
    "panther_* yamr_poll_interval overdue_* max_run_fail condor_submit_file num_tpl_ins_threads "
    "random_seed rand_seed check_tplins forgive_unknown_args parse_only debug_* ies_debug_* "
    "iteration_summary ensemble_output_precision save_* ies_save_* ies_csv_by_reals "
    "ies_ordered_binary ies_verbose_level";

/// They have no effect if their value is false or zero.
inline constexpr std::string_view pest_options_disabled_by_false =
    "ies_drop_conflicts ies_no_noise ies_use_empirical_prior ies_phi_factors_by_real ies_reg_fac* "
    "ies_autoadaloc opt_std_weights tpl_force_decimal fill_tpl_zeros";

inline bool matches_any(std::string_view patterns, std::string_view name) {
  while (!patterns.empty()) {
    std::string_view pattern = take_word(patterns);
    if (pattern == name) return true;
    if (!pattern.ends_with('*')) continue;
    pattern.remove_suffix(1);
    if (name.starts_with(pattern)) return true;
  }
  return false;
}

inline std::optional<bool> parse_pest_boolean(std::string_view text) {
  const std::string word = to_lower(text);
  if (word == "true" || word == "t") return true;
  if (word == "false" || word == "f") return false;
  const auto number = parse_pest_number(word);
  return number ? std::optional{*number != 0} : std::nullopt;
}

/// False if the option is absent.
inline bool get_boolean_option(const PestControl& control, const std::string& key) {
  const std::string text = control.option(key, "false");
  const auto value = parse_pest_boolean(text);
  check_option(value.has_value(), control.source + ": " + key, excerpt(text), "true or false");
  return *value;
}

/// What the calibration does instead of applying the option `key`; empty if there is no entry.
inline std::string_view describe_fallback(std::string_view key) {
  constexpr std::array<std::array<std::string_view, 2>, 5> fallbacks{
      {{"parcov* parameter_covariance ies_par_en ies_parameter_ensemble",
        independent_priors_fallback},
       {"ies_obs_en ies_observation_ensemble ies_no_noise",
        "the noise is drawn from obscov, standard_deviation or the weights"},
       {"ies_phi_factor* ies_weight* opt_std_weights da_weight_cycle_table",
        "the weights are those of the observation data"},
       {"ies_drop_conflicts", "every weighted observation is fitted"},
       {"ies_bad_phi*", "no draw is discarded for its phi"}}};
  for (const auto& [patterns, fallback] : fallbacks) {
    if (matches_any(patterns, key)) return fallback;
  }
  return {};
}

/// If `is_reduced`, the case's parameters are not sampled themselves.
inline void note_unapplied_options(PestControl& control, bool is_reduced) {
  for (const auto& [key, value] : control.options) {
    if (matches_any(applied_pest_options, key) || matches_any(irrelevant_pest_options, key) ||
        (matches_any(pest_options_disabled_by_false, key) && parse_pest_boolean(value) == false) ||
        (key == "ies_enforce_bounds" && parse_pest_boolean(value) == true)) {
      continue;
    }
    const bool is_prior = matches_any(parameter_covariance_options, key) ||
                          matches_any(parameter_ensemble_options, key);
    if (matches_any(observation_covariance_options, key) || (is_prior && !is_reduced)) continue;
    const std::string_view fallback = describe_fallback(key);
    control.add_note(concat("The option ", key, '(', value, ") is not applied",
                            fallback.empty() ? "" : ": ", fallback, '.'));
  }
  const std::string mode = to_lower(control.option("pestmode"));
  if (!mode.empty() && !matches_any("estim* predict* regul*", mode)) {
    control.add_note("The pestmode " + excerpt(mode) +
                     " is not applied: the weights are used as in estimation mode.");
  }
}

}  // namespace artesian::detail
