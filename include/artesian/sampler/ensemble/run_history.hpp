#pragma once

#include <algorithm>
#include <vector>

#include <artesian/sampler/ensemble/members.hpp>
#include <artesian/sampler/ensemble/score_space.hpp>

namespace artesian::detail {

/// The runs that train the regression, one batch for each iteration. F denotes their normal scores,
/// a column for each run, with each batch centred on its own mean.
class RunHistory {
 public:
  struct Batch {
    std::vector<Index> ids = {};
    Matrix anomalies = {};  ///< Its columns of F.
    Matrix outputs = {};

    void serialize(StateArchive& archive) {
      archive("ids", ids);
      archive("anomalies", anomalies);
      archive("outputs", outputs);
    }
  };

  const std::vector<Batch>& batches() const { return batches_; }

  /// The index of each batch's first run, and then the number of runs.
  const std::vector<Index>& batch_starts() const { return starts_; }
  Index run_count() const { return starts_.back(); }

  /// Fᵀ F and Fᵀ C F, over the rows of each group.
  const std::vector<Matrix>& grams() const { return grams_; }
  const std::vector<Matrix>& covariance_grams() const { return covariance_grams_; }

  /// Adds the first `max_count` members.
  void add_batch(const Members& members, Index max_count, const ScoreSpace& space) {
    const Index count = std::min(max_count, members.size());
    batches_.push_back({{members.ids.begin(), members.ids.begin() + count},
                        subtract_mean_column(take_first_columns(members.scores, count)),
                        take_first_columns(members.outputs, count)});
    extend_grams(space);
  }

  /// The outputs of all runs, with each batch centred on its own mean.
  Matrix compute_output_anomalies() const {
    Matrix result(batches_.front().outputs.rows(), run_count());
    for (Index k = 0; const Batch& batch : batches_)
      std::copy_n(subtract_mean_column(batch.outputs).data(), batch.outputs.size(),
                  &result(0, at(starts_, k++)));
    return result;
  }

  /// Fᵀ `columns`.
  Matrix project(const Matrix& columns) const {
    Matrix result = Matrix::Zero(run_count(), columns.cols());
    for (Index k = 0; const Batch& batch : batches_)
      add_product_tn(result.middleRows(at(starts_, k++), batch.anomalies.cols()), 1,
                     batch.anomalies, columns);
    return result;
  }

  /// F `weights`.
  Matrix combine(const Matrix& weights) const {
    Matrix result = Matrix::Zero(batches_.front().anomalies.rows(), weights.cols());
    for (Index k = 0; const Batch& batch : batches_)
      add_product_nn(result, 1, batch.anomalies,
                     weights.middleRows(at(starts_, k++), batch.anomalies.cols()));
    return result;
  }

  /// The Gram matrices are recomputed on restoring.
  void serialize(StateArchive& archive, const ScoreSpace& space) {
    archive("batches", batches_);
    while (starts_.size() <= batches_.size()) extend_grams(space);
  }

 private:
  // Adds the rows and columns of the next batch.
  void extend_grams(const ScoreSpace& space) {
    const Matrix& anomalies = batches_[starts_.size() - 1].anomalies;
    starts_.push_back(run_count() + anomalies.cols());
    extend(grams_, anomalies, space);
    Matrix smoothed = anomalies;
    space.multiply_by_covariance(smoothed);
    extend(covariance_grams_, smoothed, space);
  }

  void extend(std::vector<Matrix>& grams, const Matrix& columns, const ScoreSpace& space) const {
    const Index old_count = run_count() - columns.cols();
    grams.resize(space.groups().size());
    for (Index g = 0; const auto [first, size] : space.groups()) {
      Matrix& gram = at(grams, g++);
      gram.conservativeResize(run_count(), run_count());
      gram.rightCols(columns.cols()).setZero();
      for (std::size_t k = 0; k + 1 < starts_.size(); ++k) {
        const Matrix& anomalies = batches_[k].anomalies;
        add_product_tn(gram.block(starts_[k], old_count, anomalies.cols(), columns.cols()), 1,
                       anomalies.middleRows(first, size), columns.middleRows(first, size));
      }
      for (Index j = 0; j < run_count(); ++j) {
        for (Index i = std::max(old_count, j + 1); i < run_count(); ++i) gram(i, j) = gram(j, i);
      }
    }
  }

  std::vector<Batch> batches_;
  std::vector<Index> starts_{0};
  std::vector<Matrix> grams_;
  std::vector<Matrix> covariance_grams_;
};

}  // namespace artesian::detail
