#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <utility>

#include <artesian/support/arrays.hpp>
#include <artesian/support/serialization/binary.hpp>

namespace artesian::detail {

/// The immutable implementation of a built-in emulator.
class Predictor {
 public:
  Predictor() = default;
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  virtual ~Predictor() = default;

  virtual Index input_count() const = 0;
  virtual Index output_count() const = 0;
  virtual void write_model(BinaryWriter& writer) const = 0;

  ARTESIAN_DECL void predict(std::span<const double> point, std::span<double> outputs) const;
  ARTESIAN_DECL Matrix predict_rows(const Matrix& points) const;

 private:
  // The lengths have been checked.
  virtual void evaluate(std::span<const double> point, std::span<double> outputs) const = 0;
};

/// Prediction and storage for `Derived`, which supplies its `format` and `read_model(reader)`.
/// Copies share their data, and any number of threads can call one emulator.
template <class Derived>
class EmulatorBase {
 public:
  Index input_count() const { return predictor_->input_count(); }
  Index output_count() const { return predictor_->output_count(); }

  void predict(std::span<const double> point, std::span<double> outputs) const {
    predictor_->predict(point, outputs);
  }

  /// A row of outputs for each row of `points`.
  Matrix predict(const Matrix& points) const { return predictor_->predict_rows(points); }

  void write(BinaryWriter& writer) const {
    writer.write(Derived::format);
    predictor_->write_model(writer);
  }

  static Derived read(BinaryReader& reader) {
    reader.expect(Derived::format);
    return Derived::read_model(reader);
  }

  void save(const std::filesystem::path& path) const { save_value(*this, path, Derived::format); }

  static Derived load(const std::filesystem::path& path) {
    return load_value<Derived>(path, Derived::format);
  }

 protected:
  explicit EmulatorBase(std::shared_ptr<const Predictor> predictor)
      : predictor_{std::move(predictor)} {}

  const Predictor& predictor() const { return *predictor_; }

 private:
  std::shared_ptr<const Predictor> predictor_;
};

}  // namespace artesian::detail

#ifndef ARTESIAN_SEPARATE_COMPILATION
#include <artesian/surrogate/emulator_base.ipp>
#endif
