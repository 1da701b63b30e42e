#pragma once

#include <cmath>
#include <cstdint>
#include <iomanip>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <artesian/core/observations.hpp>
#include <artesian/core/parameters.hpp>
#include <artesian/support/number.hpp>
#include <artesian/support/serialization/binary.hpp>

namespace artesian::detail {

/// Describes a checkpoint's inputs as text, so that a resume can name the one that differs.
class Manifest {
 public:
  static constexpr BinaryFormat format{
      .name = "checkpoint manifest", .version = 3, .oldest_version = 1};

  static constexpr std::string_view score_topic =
      "the test score of the likelihood and the error model";
  static constexpr std::string_view approximate_score_topic =
      "the test score of the likelihood and the approximate GP";

  /// Computed values get fewer digits than given ones, as they vary between builds.
  template <class... Parts>
  void add_entry(std::string topic, const Parts&... description) {
    topics_.push_back(std::move(topic));
    descriptions_.push_back(concat(std::setprecision(8), description...));
  }

  void add_parameters(const Parameters& parameters) {
    for (Index p = 0; const std::string& name : parameters.names()) {
      const Prior& prior = parameters.prior(p++);
      add_entry(concat("parameter ", p), "'", name, "', with a prior from ", prior.support().lower,
                " to ", prior.support().upper, " and quartiles ", prior.quantile(0.25), ", ",
                prior.quantile(0.5), " and ", prior.quantile(0.75));
    }
    add_entry("the number of parameters", parameters.size());
    for (const Constraint& constraint : parameters.constraints())
      add_entry("a constraint", "'", constraint.name, "'");
    Random random{0, "manifest"};
    add_entry("the joint prior's log density at a test point",
              parameters.log_prior(parameters.draw(random)));
  }

  void add_observations(const Observations& table) {
    row_count_ = table.size();
    add_entry("the number of observations", table.size());
    for (Index row = 0; row < table.size(); ++row) {
      std::string covariates;
      for (const std::string& name : table.covariate_names()) {
        covariates +=
            concat(std::setprecision(15), ", ", name, ' ', at(table.covariate(name), row));
      }
      add_entry(concat("observation ", row + 1), std::setprecision(15), "'", table.name(row),
                "' of group '", table.group_name(row),
                table.fitted(row) ? "', fitted" : "', not fitted", ", with value ",
                table.value(row), ", sd ", table.sd(row), covariates);
      if (table.is_inequality(row)) {
        add_entry(concat(limits_topic, row + 1), std::setprecision(15), table.at_least(row), " to ",
                  table.at_most(row));
      }
      if (table.is_censored(row)) {
        add_entry(concat("the censoring of observation ", row + 1),
                  table.censoring(row) == Censoring::below ? "below" : "above");
      }
    }
  }

  std::uint32_t version() const { return version_; }

  /// Describes the first difference from `stored`. Empty if there is none.
  std::string find_difference(const Manifest& stored) const {
    std::size_t j = 0;
    for (std::size_t i = 0; i < topics_.size(); ++i) {
      // Version 1 did not record inequalities.
      if (stored.version_ == 1 && topics_[i].starts_with(limits_topic)) continue;
      if (j == stored.topics_.size()) return different_entry_count;
      // A large GP may have been stored when its solver was the dense one.
      const bool is_near_dense_score =
          topics_[i] == approximate_score_topic && stored.topics_[j] == score_topic &&
          is_within_solver_error(descriptions_[i], stored.descriptions_[j]);
      if (!is_near_dense_score &&
          (topics_[i] != stored.topics_[j] || descriptions_[i] != stored.descriptions_[j])) {
        return concat(stored.topics_[j], " was ", stored.descriptions_[j], "; now ",
                      topics_[i] == stored.topics_[j] ? "it" : topics_[i], " is ",
                      descriptions_[i]);
      }
      ++j;
    }
    return j == stored.topics_.size() ? "" : different_entry_count;
  }

  void write(BinaryWriter& writer) const {
    writer.write(topics_);
    writer.write(descriptions_);
  }

  static Manifest read(BinaryReader& reader) {
    Manifest manifest;
    manifest.version_ = reader.version();
    manifest.topics_ = reader.read<std::vector<std::string>>();
    manifest.descriptions_ = reader.read<std::vector<std::string>>();
    reader.require(manifest.topics_.size() == manifest.descriptions_.size(),
                   "its lists do not match");
    return manifest;
  }

 private:
  static constexpr const char* different_entry_count = "its manifest has another number of entries";
  static constexpr std::string_view limits_topic = "the allowed range of observation ";

  bool is_within_solver_error(std::string_view score, std::string_view dense_score) const {
    constexpr double max_error_per_row = 0.005;
    return std::abs(parse_number(score).value_or(not_a_number) -
                    parse_number(dense_score).value_or(not_a_number)) <=
           max_error_per_row * static_cast<double>(row_count_);
  }

  Index row_count_ = 0;
  std::uint32_t version_ = format.version;
  std::vector<std::string> topics_;
  std::vector<std::string> descriptions_;
};

}  // namespace artesian::detail
