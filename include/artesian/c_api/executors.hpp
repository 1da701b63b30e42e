#pragma once

#include <functional>

#include <artesian/c_api/option_reader.hpp>
#include <artesian/execution/serial.hpp>
#include <artesian/execution/threads.hpp>

#ifdef __linux__
#include <artesian/execution/processes.hpp>
#endif

namespace artesian::detail {

/// Creates an executor, and passes it to a task. Its workers end with the task.
using ExecutorScope = std::function<void(const std::function<void(const ExecutorRef&)>& task)>;

/// `Threads(4)`
inline ExecutorScope decode_executor(const Expression& expression) {
  const std::size_t choice = find_choice(expression, {"Serial", "Threads", "Processes"});
  const bool has_count = !expression.arguments.empty() && expression.arguments.front().key.empty();
  const Index count =
      has_count ? decode_expression<Index>(expression.arguments.front()) : count_available_cores();
  if (choice == 2) {
#ifdef __linux__
    ProcessOptions options;
    const auto read_process_options = [&](OptionReader& read) {
      read("time_limit", options.time_limit);
      read("reuse", options.reuse);
    };
    OptionReader::read_all(expression, read_process_options, 1);
    return [=](const auto& task) { task(Processes{count, options}); };
#else
    fail("Processes needs Linux; use Serial or Threads");
#endif
  }
  const bool is_serial = choice == 0;
  const auto read_no_options = [](OptionReader&) {};
  OptionReader::read_all(expression, read_no_options, is_serial ? 0 : 1);
  if (is_serial) return [](const auto& task) { task(Serial{}); };
  return [count](const auto& task) { task(Threads{count}); };
}

}  // namespace artesian::detail
