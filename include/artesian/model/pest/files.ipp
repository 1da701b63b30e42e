#pragma once

#ifdef __linux__

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <artesian/model/external/letter_case.hpp>
#include <artesian/model/external/working_copy.hpp>
#include <artesian/model/pest/entries.hpp>
#include <artesian/model/pest/files.hpp>
#include <artesian/model/pest/fit_number.hpp>
#include <artesian/model/pest/text.hpp>

namespace artesian {

PestFiles::PestFiles(const PestControl& control)
    : delimiters_{control.option("additional_ins_delimiters")},
      formats_(control.parameters.size()) {
  detail::CaseInsensitiveLookup lookup{control.directory};
  for (const PestFilePair& pair : control.files) {
    load(pair,
         control.directory /
             lookup.resolve(check_path(pair.pest_file, pair.location), pair.location + ": "),
         resolve_model_file(pair, control, lookup));
  }
  match_parameters(control.parameters);
  match_observations(control.observations);
}

void PestFiles::check() const {
  if (mismatches_.empty()) return;
  detail::fail(mismatches_.front(),
               mismatches_.size() == 1
                   ? ""
                   : detail::concat(" (the first of ", mismatches_.size(), " name mismatches)"));
}

void PestFiles::write(std::span<const double> values, std::span<std::string> texts) const {
  check();
  std::vector<std::string> numbers;
  numbers.reserve(formats_.size());
  for (const ParameterFormat& format : formats_)
    numbers.push_back(format_value(format, values[numbers.size()]));
  for (std::size_t file = 0; file < templates_.size(); ++file) {
    texts[file] = templates_[file].fill([&](std::size_t span) -> const std::string& {
      return numbers[parameter_indices_[file][span]];
    });
  }
}

void PestFiles::read(std::span<const std::string> texts, std::span<double> modelled) const {
  check();
  for (std::size_t file = 0; file < instructions_.size(); ++file) {
    const auto values = instructions_[file].read(texts[file], outputs_[file].native(), delimiters_);
    for (std::size_t i = 0; i < values.size(); ++i) modelled[row_indices_[file][i]] = values[i];
  }
}

std::filesystem::path PestFiles::check_path(const std::string& name, const std::string& location) {
  if (name.size() > 2 && detail::is_letter(name[0]) && name.substr(1, 2) == ":/") {
    detail::fail(location, ": '", name, "' is on a Windows drive, outside the working directory");
  }
  return detail::normalize_relative_path(name, location + ':');
}

// On Windows M.IN overwrites m.in. Here both would exist, and the model might read the stale one.
std::filesystem::path PestFiles::resolve_model_file(const PestFilePair& pair,
                                                    const PestControl& control,
                                                    detail::CaseInsensitiveLookup& lookup) {
  std::filesystem::path path = check_path(pair.model_file, pair.location);
  std::vector<std::string> matches = lookup.find_matches(path);
  // A case that lists both spellings distinguishes them.
  std::erase_if(matches, [&](const std::string& match) {
    return match != path && std::ranges::any_of(control.files, [&](const PestFilePair& other) {
             return check_path(other.model_file, other.location) == match;
           });
  });
  if (matches.size() > 1)
    detail::CaseInsensitiveLookup::throw_ambiguity(path, matches, pair.location + ": ");
  if (matches.empty() && path.has_parent_path()) {
    matches = {lookup.resolve(path.parent_path(), pair.location + ": ") / path.filename()};
  }
  if (matches.empty() || matches.front() == path) return path;
  notes_.push_back(detail::concat(pair.location, ": '", path.string(), "' is taken as '",
                                  matches.front(), "', to match the letter case on disk."));
  return matches.front();
}

// The counts in a control file can be wrong, so a file's first line gives its type.
void PestFiles::load(const PestFilePair& pair, const std::filesystem::path& path,
                     const std::filesystem::path& model_file) {
  if (!std::filesystem::is_regular_file(path)) {
    detail::fail(pair.location, ": there is no file ", path.string());
  }
  const std::string text = detail::read_pest_file(path);
  detail::LineReader lines{text, pair.pest_file};
  const std::string keyword = detail::to_lower(lines.read_first_line().substr(0, 3));
  if (keyword == "ptf" || keyword == "jtf") {
    templates_.emplace_back(text, pair.pest_file);
    inputs_.push_back(model_file);
  } else if (keyword == "pif" || keyword == "jif") {
    instructions_.emplace_back(text, pair.pest_file);
    outputs_.push_back(model_file);
  } else {
    lines.throw_error("the file must start with 'ptf' or 'pif', not ",
                      detail::excerpt(lines.line()));
  }
}

void PestFiles::add_mismatch(const std::string& location, const std::string& name,
                             std::string_view problem) {
  mismatches_.push_back(location + ": " + detail::excerpt(name).append(1, ' ').append(problem));
}

void PestFiles::match_parameters(const std::vector<PestParameter>& parameters) {
  const detail::NameIndex index = detail::index_names(parameters);
  for (std::size_t file = 0; file < templates_.size(); ++file) {
    std::vector<std::size_t>& indices = parameter_indices_.emplace_back();
    for (const PestTemplate::Span& span : templates_[file].spans()) {
      const auto found = index.find(span.name);
      if (found == index.end()) {
        add_mismatch(format_location(templates_[file], span.line), span.name,
                     "is no parameter of the case");
        continue;
      }
      const PestParameter& parameter = parameters[found->second];
      ParameterFormat& format = formats_[found->second];
      if (span.width < format.width)
        format = {parameter.scale, parameter.offset, span.width, file, indices.size()};
      indices.push_back(found->second);
    }
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (formats_[i].width == ParameterFormat{}.width)
      add_mismatch(parameters[i].location, parameters[i].name, "is in no template");
  }
}

void PestFiles::match_observations(const std::vector<PestObservation>& observations) {
  const detail::NameIndex index = detail::index_names(observations);
  std::vector<const PestInstructions*> readers(observations.size());
  for (const PestInstructions& file : instructions_) {
    std::vector<std::size_t>& rows = row_indices_.emplace_back();
    for (const auto& [name, line] : file.names()) {
      const auto found = index.find(name);
      if (found == index.end()) {
        add_mismatch(format_location(file, line), name, "is no observation of the case");
      } else if (const PestInstructions* first = std::exchange(readers[found->second], &file)) {
        add_mismatch(format_location(file, line), name, "is also read by " + first->source());
      } else {
        rows.push_back(found->second);
      }
    }
  }
  for (std::size_t i = 0; i < observations.size(); ++i) {
    if (readers[i] == nullptr)
      add_mismatch(observations[i].location, observations[i].name, "is in no instruction file");
  }
}

std::string PestFiles::format_value(const ParameterFormat& format, double value) const {
  const double written = value * format.scale + format.offset;
  if (auto text = detail::fit_number(written, format.width)) return std::move(*text);
  const PestTemplate::Span& span = templates_[format.file_index].spans()[format.span_index];
  throw std::range_error{detail::concat(format_location(templates_[format.file_index], span.line),
                                        ": ", written, " does not fit the ", format.width,
                                        " characters of ", detail::excerpt(span.name))};
}

}  // namespace artesian

#endif
