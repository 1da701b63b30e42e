#pragma once

#ifdef __linux__

#include <artesian/model/external/letter_case.hpp>
#include <artesian/model/pest/control_reader.hpp>
#include <artesian/model/pest/read_control.hpp>

namespace artesian {

PestControl parse_pest_control(std::string_view text, const std::string& source,
                               const PestTableLoader& load) {
  return detail::ControlReader{text, source, load}.read();
}

PestControl read_pest_control(const std::filesystem::path& path) {
  const std::string text = detail::read_pest_file(path);
  const std::filesystem::path directory = std::filesystem::absolute(path).parent_path();
  detail::CaseInsensitiveLookup lookup{directory};
  PestControl control = parse_pest_control(text, path.string(), [&](const std::string& name) {
    return detail::read_pest_file(directory / lookup.resolve(name));
  });
  control.directory = directory;
  return control;
}

}  // namespace artesian

#endif
