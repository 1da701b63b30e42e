#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/model/external/letter_case.hpp>
#include <artesian/model/pest/uncertainty_file.hpp>

// The matrices that the options of a control file name.
namespace artesian::detail {

inline std::filesystem::path resolve_case_path(const PestControl& control,
                                               const std::string& name) {
  return control.directory /
         CaseInsensitiveLookup{control.directory}.resolve(to_forward_slashes(name));
}

/// Reads the file of the first of the `aliases` that the control file has. If that file does not
/// exist, a note says so, and names the `fallback`.
inline std::optional<PestMatrix> read_option_matrix(PestControl& control, std::string_view aliases,
                                                    std::span<const std::string> ordered_names,
                                                    std::string_view fallback) {
  while (!aliases.empty()) {
    const std::string key{take_word(aliases)};
    const std::string name = control.option(key);
    if (name.empty()) continue;
    const std::filesystem::path path = resolve_case_path(control, name);
    if (std::error_code ignored; !exists(path, ignored)) {
      control.add_note(concat("The option ", key, '(', name,
                              ") is not applied, since that file does not exist: ", fallback, '.'));
      continue;
    }
    const std::string source = path.string();
    if (!equals_ignore_case(path.extension().string(), ".unc"))
      return parse_pest_matrix(read_bytes(path), source);
    const std::string text = read_pest_file(path);
    const PestTableLoader load = [&](const std::string& file) {
      return read_bytes(resolve_case_path(control, file));
    };
    return UncertaintyFileReader{text, source, ordered_names, load}.read();
  }
  return std::nullopt;
}

template <class Entry>
std::vector<std::string> get_entry_names(const std::vector<Entry>& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const Entry& entry : entries) names.push_back(entry.name);
  return names;
}

}  // namespace artesian::detail
