#pragma once

#include <span>
#include <vector>

#include <artesian/numerics/linalg/dense.hpp>
#include <artesian/numerics/linalg/tile.hpp>
#include <artesian/surrogate/gp/kernel.hpp>
#include <artesian/surrogate/gp/model.hpp>

namespace artesian::detail {

/// The weighted kernel sums over runs, which take nearly all of a GP prediction's time.
///
/// Since the coordinates u are linear in the features, 1 + |u - u'|² is a number that depends on
/// the point, plus one that depends on the run, plus a few terms that are each a factor times one
/// of the run's features. All clusters thus share one table of features, which is traversed in
/// tiles of runs that stay in the L1 cache while the weights are read sequentially.
class GpKernelSums {
 public:
  /// u[input] includes `coefficient` times this feature.
  struct Term {
    Index input = 0;
    Index feature = 0;
    double coefficient = 0;
  };

  explicit GpKernelSums(const GpModel& model)
      : tile_count_{(model.centres.rows() + tile_size - 1) / tile_size} {
    for (const GpCluster& cluster : model.clusters) add_terms(cluster);
    const Matrix features = make_gp_features(model.centres);
    Matrix columns(features.rows(), cluster_count() + component_count_);
    for (Index column = 0; const GpCluster& cluster : model.clusters) {
      fill_row_squared_norms(cluster.kernel.compute_coordinates(features),
                             as_span(columns.col(column++)));
      for (Index k = 0; k < cluster.weights.cols(); ++k)
        assign(columns.col(column++), cluster.weights.col(k));
    }
    features_ = pack_tiles(features);
    stream_ = pack_tiles(columns);
  }

  Index cluster_count() const { return std::ssize(extents_); }
  Index component_count() const { return component_count_; }
  Index term_count() const { return std::ssize(terms_); }

  std::span<const Term> terms(Index cluster) const {
    const Extent& extent = at(extents_, cluster);
    return {terms_.data() + extent.first_term, to_size(extent.term_count)};
  }

  /// For each component, the sum of weight times correlation. The correlations' reciprocals are
  /// `offsets[cluster]` + |u'|² + the sum of `factors[term]` times the term's feature.
  Vector evaluate(const Vector& offsets, const Vector& factors) const {
    // A partial sum for each SIMD lane.
    Vector partial_sums = Vector::Zero(packet_size * component_count_);
    const double* stream = stream_.data();
    for (Index t = 0; t < tile_count_; ++t) {
      const double* features = features_.col(t).data();
      for (Index c = 0; c < cluster_count(); ++c) {
        const Extent& extent = at(extents_, c);
        RunTile tile{offsets[c]};
        tile.add(1, stream);
        for (Index k = extent.first_term; k < extent.first_term + extent.term_count; ++k) {
          tile.add(factors[k], features + at(terms_, k).feature * tile_size);
        }
        tile.invert();

        stream += tile_size;
        for (Index k = 0; k < extent.component_count; ++k, stream += tile_size) {
          tile.add_dot_product(stream, &partial_sums[(extent.first_component + k) * packet_size]);
        }
      }
    }
    Vector sums(component_count_);
    for (Index k = 0; k < component_count_; ++k) {
      sums[k] = Eigen::internal::predux(load_packet(partial_sums.data(), k));
    }
    return sums;
  }

 private:
  using Packet = Tile<double>::Packet;

  static constexpr Index packet_size = Tile<double>::packet_size;
  static constexpr Index packet_count = 6;
  static constexpr Index tile_size = packet_count * packet_size;

  // The range of a cluster's terms and components among those of all clusters.
  struct Extent {
    Index first_term = 0;
    Index term_count = 0;
    Index first_component = 0;
    Index component_count = 0;
  };

  static Packet broadcast(double value) { return Eigen::internal::pset1<Packet>(value); }

  static Packet load_packet(const double* values, Index index) {
    return Eigen::internal::ploadu<Packet>(values + index * packet_size);
  }

  // One number for each run of a tile, held in registers.
  class RunTile {
   public:
    explicit RunTile(double value) {
      ARTESIAN_UNROLL for (Packet& packet : values_) packet = broadcast(value);
    }

    void add(double factor, const double* column) {
      ARTESIAN_UNROLL for (Index p = 0; p < packet_count; ++p) {
        values_[p] = Eigen::internal::pmadd(broadcast(factor), load_packet(column, p), values_[p]);
      }
    }

    void invert() {
      ARTESIAN_UNROLL for (Packet& packet : values_) {
        packet = Eigen::internal::pdiv(broadcast(1), packet);
      }
    }

    void add_dot_product(const double* column, double* partial_sums) const {
      Packet sum = load_packet(partial_sums, 0);
      ARTESIAN_UNROLL for (Index p = 0; p < packet_count; ++p) {
        sum = Eigen::internal::pmadd(values_[p], load_packet(column, p), sum);
      }
      Eigen::internal::pstoreu(partial_sums, sum);
    }

   private:
    // A vector type loses its attributes as an argument of std::array.
    Packet values_[packet_count];  // NOLINT(modernize-avoid-c-arrays)
  };

  void add_terms(const GpCluster& cluster) {
    const GpKernel& kernel = cluster.kernel;
    const Index first = term_count();
    for (const Index j : kernel.find_active_inputs()) {
      const double inverse_length = kernel.inverse_lengths[j];
      terms_.push_back({j, j, inverse_length});
      if (kernel.warp_coefficients[j] == 0) continue;
      terms_.push_back({j, kernel.input_count() + j, inverse_length * kernel.warp_coefficients[j]});
    }
    extents_.push_back({first, term_count() - first, component_count_, cluster.weights.cols()});
    component_count_ += cluster.weights.cols();
  }

  // Column t of the result holds tile t of every column in turn. The last is padded with zeros.
  Matrix pack_tiles(const Matrix& columns) const {
    Matrix tiled = Matrix::Zero(tile_size * columns.cols(), tile_count_);
    for (Index j = 0; j < columns.cols(); ++j) {
      for (Index i = 0; i < columns.rows(); ++i) {
        tiled(j * tile_size + i % tile_size, i / tile_size) = columns(i, j);
      }
    }
    return tiled;
  }

  Index tile_count_;
  Index component_count_ = 0;
  std::vector<Extent> extents_;
  std::vector<Term> terms_;
  Matrix features_;
  Matrix stream_;  // For each cluster, |u'|² and then the weights.
};

}  // namespace artesian::detail
