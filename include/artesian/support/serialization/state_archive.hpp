#pragma once

#include <any>
#include <concepts>
#include <cstdint>
#include <iomanip>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include <artesian/support/serialization/state_tree.hpp>

namespace artesian {
namespace detail {

[[noreturn]] inline void throw_resume_error(std::string_view source, std::string_view change) {
  fail("cannot resume from ", source, ": ", change, ". Restore that, or use another directory");
}

}  // namespace detail

class StateArchive;

/// A type whose member `serialize(StateArchive&)` saves and restores its state.
template <class T>
concept Serializable = requires(T& value, StateArchive& archive) { value.serialize(archive); };

/// Saves or restores named fields. One member function serves for both:
/// `void serialize(StateArchive& archive) { archive("step", step_); }`. It is called between
/// rounds, and restores into a run that has just been started with the same options.
class StateArchive {
 public:
  /// Restores if `node` is readable, and otherwise saves. `node` and `context` must outlive it.
  explicit StateArchive(detail::StateNode& node, const std::any* context = nullptr)
      : node_{&node}, context_{context} {}

  /// True if fields are read from a checkpoint, and false if they are saved.
  bool is_restoring() const { return node_->is_readable(); }

  /// What the caller of the restore provides for values that are recomputed instead of stored.
  template <class Context>
  const Context* get_context() const {
    return std::any_cast<Context>(context_);
  }

  /// Takes a number, an enumeration, text, an Eigen matrix, anything `Serializable`, or an optional
  /// or a sequence of those. A name that is used again continues its field.
  template <class Value>
  void operator()(std::string_view name, Value& value) {
    open(name).transfer(value);
  }

  /// Calls `serialize_fields(archive)` for a group of fields with a layout version of its own.
  /// Returns false, without calling it, if the checkpoint lacks the section or has another version.
  template <std::invocable<StateArchive&> SerializeFields>
  [[nodiscard]] bool optional_section(std::string_view name, std::uint32_t version,
                                      const SerializeFields& serialize_fields) {
    if (!is_restoring()) node_->get_or_add_child(name).set_version(version);
    detail::StateNode* child = node_->find_child(name);
    if (child == nullptr || !child->has_version(version)) return false;
    StateArchive archive = make_child(*child);
    serialize_fields(archive);
    return true;
  }

  /// Like `optional_section`, but throws where that returns false.
  template <std::invocable<StateArchive&> SerializeFields>
  void section(std::string_view name, std::uint32_t version,
               const SerializeFields& serialize_fields) {
    if (optional_section(name, version, serialize_fields)) return;
    throw_error(detail::concat("its section '", name, "' has version ", open(name).node_->version(),
                               ", but this program reads version ", version));
  }

  /// Stores a setting as text, and throws on restoring if it has changed.
  template <class Value>
  void require_unchanged(std::string_view setting, const Value& value) {
    std::string text;
    if constexpr (std::is_enum_v<Value>) {
      text = detail::concat("choice ", static_cast<int>(value) + 1);
    } else if constexpr (requires { value.has_value(); }) {
      text = value ? detail::concat(std::setprecision(15), *value) : "not set";
    } else {
      text = detail::concat(std::boolalpha, std::setprecision(15), value);
    }
    std::string stored = text;
    (*this)(setting, stored);
    if (stored != text)
      throw_error(detail::concat(setting, " was ", stored, ", and is now ", text));
  }

  /// For the library: like `operator()`, but long vectors are saved without a copy. All that
  /// `value` serializes must therefore be its own members, and no temporary.
  template <class Value>
  void borrow(std::string_view name, Value& value) {
    StateArchive field = open(name);
    field.borrows_vectors_ = true;
    field.transfer(value);
  }

  /// Ends a restore with this reason.
  [[noreturn]] void throw_error(std::string_view reason) const {
    detail::throw_resume_error(node_->reader().source(), reason);
  }

 private:
  StateArchive open(std::string_view name) const {
    detail::StateNode* child =
        is_restoring() ? node_->find_child(name) : &node_->get_or_add_child(name);
    if (child == nullptr) throw_error(detail::concat("it has no field '", name, "'"));
    return make_child(*child);
  }

  StateArchive make_child(detail::StateNode& child) const {
    StateArchive archive = *this;
    archive.node_ = &child;
    return archive;
  }

  void transfer(Vector& vector) {
    constexpr Index min_borrowed_size = 1024;
    if (!borrows_vectors_ || is_restoring() || vector.size() < min_borrowed_size ||
        std::endian::native != std::endian::little)
      return transfer_bytes(vector);
    for (const std::int64_t extent : {vector.rows(), vector.cols()}) node_->writer().write(extent);
    const auto bytes = std::as_bytes(detail::as_span(vector));
    node_->borrow_bytes({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }

  template <class Value>
  void transfer(Value& value) {
    if constexpr (Serializable<Value>) {
      value.serialize(*this);
    } else if constexpr (requires { value.emplace_back(); }) {
      transfer_sequence(value);
    } else if constexpr (std::is_enum_v<Value> || (std::integral<Value> && sizeof(Value) > 1)) {
      auto wide = static_cast<std::int64_t>(value);  // The same on every platform.
      transfer_bytes(wide);
      value = static_cast<Value>(wide);
    } else {
      transfer_bytes(value);
    }
  }

  template <class Value>
  void transfer(std::optional<Value>& value) {
    bool is_present = value.has_value();
    transfer(is_present);
    if (!is_present) return value.reset();
    transfer(value ? *value : value.emplace());
  }

  template <class Value>
  void transfer_bytes(Value& value) {
    if (is_restoring()) {
      value = node_->reader().read<Value>();
    } else {
      node_->writer().write(value);
    }
  }

  // Elements without a default constructor must have been made when the run was started.
  template <class Sequence>
  void transfer_sequence(Sequence& elements) {
    std::size_t size = elements.size();
    transfer(size);
    if constexpr (std::default_initializable<typename Sequence::value_type>) {
      if (is_restoring()) node_->reader().require(size <= node_->byte_count(), "it ends too soon");
      while (elements.size() > size) elements.pop_back();
      while (elements.size() < size) elements.emplace_back();
    }
    if (size != elements.size()) {
      throw_error(detail::concat("the checkpoint stores a sequence of ", size, " elements, but ",
                                 elements.size(),
                                 " are expected; check chains and the number of levels"));
    }
    for (auto& element : elements) transfer(element);
  }

  detail::StateNode* node_;
  const std::any* context_;
  bool borrows_vectors_ = false;
};

}  // namespace artesian
