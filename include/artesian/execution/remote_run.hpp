#pragma once

#include <concepts>
#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <utility>

#include <artesian/core/concepts/executor.hpp>
#include <artesian/support/serialization/binary.hpp>

// A model run as two messages between copies of one program: a request and a reply.
namespace artesian::detail {

enum class RunStatus : std::uint8_t { succeeded, failed, fatal_error };

inline std::string encode_request(std::span<const double> theta) {
  BinaryWriter request;
  request.write(Vector{as_vector(theta)});
  return request.bytes();
}

inline std::string encode_reply(RunStatus status, const std::string& reason,
                                const Vector& outputs = {}) {
  BinaryWriter reply;
  reply.write(static_cast<std::uint8_t>(status));
  reply.write(reason);
  reply.write(outputs);
  return reply.bytes();
}

/// The reply for `action(outputs)`, which returns a failure reason or an empty string. An
/// exception is a programming error, which the requesting process rethrows.
template <std::invocable<Vector&> Action>
std::string invoke_and_encode_reply(Action action) {
  try {
    Vector outputs;
    const std::string failure = action(outputs);
    return failure.empty() ? encode_reply(RunStatus::succeeded, {}, outputs)
                           : encode_reply(RunStatus::failed, failure);
  } catch (const std::exception& error) {
    return encode_reply(RunStatus::fatal_error, error.what());
  } catch (...) {
    return encode_reply(RunStatus::fatal_error,
                        "a worker threw an exception that is not a std::exception");
  }
}

inline std::string handle_request(const Runner& runner, std::string request) {
  return invoke_and_encode_reply([&](Vector& outputs) {
    const auto theta = BinaryReader{std::move(request), "a request for a run"}.read<Vector>();
    return runner(as_span(theta), outputs);
  });
}

/// Sets `outputs` and returns the failure reason, or throws the remote error.
inline std::string decode_reply(std::string bytes, Vector& outputs) {
  BinaryReader reply{std::move(bytes), "a worker's reply"};
  const auto status = static_cast<RunStatus>(reply.read<std::uint8_t>());
  auto reason = reply.read<std::string>();
  if (status == RunStatus::fatal_error) throw Error{reason};
  if (status == RunStatus::succeeded) outputs = reply.read<Vector>();
  return reason;
}

}  // namespace artesian::detail
