#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <artesian/model/bmi/instance.hpp>
#include <artesian/support/arrays.hpp>
#include <artesian/support/text.hpp>

namespace artesian::detail {

/// A copy of one variable of an initialized BMI model, whose elements are accessed as doubles.
class BmiVariable {
 public:
  BmiVariable(BmiInstance& model, std::string name) : model_{&model}, name_{std::move(name)} {
    std::string type;
    int byte_count = 0;
    try {
      type = to_lower(model.get_type(name_));
      item_size_ = model.get_item_size(name_);
      byte_count = model.get_byte_count(name_);
    } catch (const std::exception& error) {
      fail("the BMI model has no variable '", name_, "': ", error.what());
    }
    // Each language has its own names, such as "double precision", "real*8" and "float64".
    const auto has_word = [&](const char* word) { return type.find(word) != std::string::npos; };
    const bool is_real = has_word("double") || has_word("float") || has_word("real");
    is_integer_ = !is_real && (has_word("int") || has_word("long"));
    if (!(is_real || is_integer_) || (item_size_ != 4 && item_size_ != 8) || byte_count <= 0) {
      fail("the BMI variable '", name_, "' has the type '", type, "', with ", byte_count,
           " bytes in items of ", item_size_, "; it must hold numbers of 4 or 8 bytes");
    }
    size_ = byte_count / item_size_;
    storage_.resize(to_size(byte_count) / sizeof(double) + 1);
  }

  Index size() const { return size_; }

  void require_index(Index index) const {
    if (index < 0 || index >= size_)
      fail("the BMI variable '", name_, "' has no index ", index, "; it has ", size_, " elements");
  }

  void read() { model_->get_value(name_, storage_.data()); }
  void write() { model_->set_value(name_, storage_.data()); }

  double get(Index index) const {
    if (is_integer_) return item_size_ == 4 ? load<std::int32_t>(index) : load<std::int64_t>(index);
    return item_size_ == 4 ? load<float>(index) : load<double>(index);
  }

  /// Rounds to the variable's type.
  void set(Index index, double value) {
    if (is_integer_) {
      value = std::round(value);
      item_size_ == 4 ? store<std::int32_t>(index, value) : store<std::int64_t>(index, value);
    } else {
      item_size_ == 4 ? store<float>(index, value) : store<double>(index, value);
    }
  }

 private:
  template <class Item>
  double load(Index index) const {
    Item item{};
    std::memcpy(&item, reinterpret_cast<const char*>(storage_.data()) + index * item_size_,
                sizeof item);
    return static_cast<double>(item);
  }

  template <class Item>
  void store(Index index, double value) {
    if (!(std::abs(value) < static_cast<double>(std::numeric_limits<Item>::max())))
      throw std::range_error{concat(value, " does not fit the BMI variable '", name_, "'")};
    const auto item = static_cast<Item>(value);
    std::memcpy(reinterpret_cast<char*>(storage_.data()) + index * item_size_, &item, sizeof item);
  }

  BmiInstance* model_;
  std::string name_;
  bool is_integer_ = false;
  Index item_size_ = 0;
  Index size_ = 0;
  std::vector<double> storage_;  // Aligned for every item type.
};

}  // namespace artesian::detail
