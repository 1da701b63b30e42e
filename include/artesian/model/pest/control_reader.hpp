#pragma once

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <artesian/model/pest/control_options.hpp>
#include <artesian/model/pest/external_table.hpp>

namespace artesian::detail {

/// Reads both versions. It counts rows, and never trusts the counts in the header.
class ControlReader {
 public:
  ControlReader(std::string_view text, const std::string& source, const PestTableLoader& load)
      : control_{.source = source}, lines_{text, source}, load_{&load} {}

  PestControl read() && {
    lines_.read_first_line();
    while (strip_comment(lines_.line()).empty() && lines_.read_next()) {
    }
    lines_.match_header({"pcf"});
    while (lines_.read_next()) {
      const std::string_view line = strip_comment(lines_.line());
      if (line.starts_with("++")) {
        parse_options(line);
      } else if (line.starts_with('*')) {
        begin_section(line.substr(1));
      } else if (!line.empty()) {
        is_external_section_ ? read_table(line) : parse_line(line);
      }
      count_entry();
    }
    finish_equation();
    // Parameters then choose among the commands, and all but the first are for derivatives.
    if (has_derivative_commands_ && !control_.commands.empty()) control_.commands.resize(1);
    return std::move(control_);
  }

 private:
  enum class Section {
    other,
    control,
    keywords,
    groups,
    parameters,
    observations,
    equations,
    commands,
    files
  };

  void count_entry() { lines_.check_count(++entry_count_); }

  template <class... Parts>
  void add_note(const Parts&... parts) {
    control_.notes.push_back(concat(lines_.format_location(), ": ", parts...));
  }

  void begin_section(std::string_view words) {
    finish_equation();
    std::string title;
    is_external_section_ = false;
    while (!trim(words).empty()) {
      const std::string word = to_lower(take_word(words));
      is_external_section_ = is_external_section_ || word == "external";
      (title += word) += ' ';
    }
    section_ = Section::other;
    for (const auto& [name, section] : {std::pair{"control data", Section::control},
                                        {"control data keyword", Section::keywords},
                                        {"observation groups", Section::groups},
                                        {"parameter data", Section::parameters},
                                        {"observation data", Section::observations},
                                        {"prior information", Section::equations},
                                        {"model command line", Section::commands},
                                        {"model input", Section::files},
                                        {"model output", Section::files}}) {
      if (title.starts_with(name)) section_ = section;
    }
    // These only control the optimizer. The note on the mode covers regularisation.
    constexpr std::array irrelevant_titles{"parameter groups",
                                           "singular value decomposition",
                                           "lsqr",
                                           "automatic user intervention",
                                           "sensitivity reuse",
                                           "derivatives command line",
                                           "regulari"};
    if (section_ == Section::other &&
        std::ranges::none_of(irrelevant_titles,
                             [&](const char* name) { return title.starts_with(name); })) {
      add_note("the section ", excerpt(trim(title)), " is not applied.");
    }
  }

  // Any number of ++key(value).
  void parse_options(std::string_view line) {
    while (true) {
      line.remove_prefix(std::min(line.find_first_not_of("+ \t"), line.size()));
      if (line.empty() || line.starts_with('#')) return;
      const std::size_t open = line.find('(');
      const std::size_t close = line.find(')', open);
      if (close == std::string_view::npos) {
        return add_note(excerpt(line),
                        " is not applied, since it is not of the form ++key(value).");
      }
      set_option(to_lower(trim(line.substr(0, open))), line.substr(open + 1, close - open - 1));
      line.remove_prefix(close + 1);
      count_entry();
    }
  }

  void set_option(const std::string& key, std::string_view text) {
    std::string unquoted{text};
    std::erase_if(unquoted, [](char c) { return c == '"' || c == '\''; });
    const std::string value{trim(unquoted)};
    const std::string previous = std::exchange(control_.options[key], value);
    if (!previous.empty() && previous != value && matches_any(applied_pest_options, key)) {
      add_note("the option ", key, " is repeated; its earlier value ", excerpt(previous),
               " is not applied.");
    }
  }

  void parse_line(std::string_view line) {
    std::string_view remainder = line;
    const std::string first = to_lower(take_word(remainder));
    switch (section_) {
      case Section::control:
        control_.options.emplace("pestmode", take_word(remainder));
        return;
      case Section::keywords:
        return set_option(first, remainder);
      case Section::groups:
        return note_covariance(first, remainder);
      case Section::parameters:
        if (parse_tie(first, take_word(remainder))) return;
        return add_row(PestRow::split_words(parameter_columns, 10, line, lines_.format_location()));
      case Section::observations:
        return add_row(
            PestRow::split_words(observation_columns, 4, line, lines_.format_location()));
      case Section::equations:
        return continue_equation(line);
      case Section::commands:
        control_.commands.emplace_back(line);
        return;
      case Section::files:
        return add_row(PestRow::split_words(file_columns, 2, line, lines_.format_location()));
      case Section::other:
        return;
    }
  }

  // A target objective function may precede the file.
  void note_covariance(const std::string& group, std::string_view words) {
    std::string_view file = take_word(words);
    if (parse_control_number(file)) file = take_word(words);
    if (file.empty()) return;
    add_note("the covariance file ", excerpt(file), " is not applied; group ", excerpt(group),
             " keeps its weights.");
  }

  bool parse_tie(const std::string& child, std::string_view parent) {
    const auto found = parameter_indices_.find(child);
    if (found == parameter_indices_.end() || parse_transform(parent)) return false;
    PestParameter& parameter = control_.parameters[found->second];
    if (!parameter.tied() || !parameter.parent.empty()) {
      lines_.throw_error(excerpt(child), " gets the parent ", excerpt(parent), ", but ",
                         parameter.parent.empty() ? "is not tied" : "already has one");
    }
    parameter.parent = to_lower(parent);
    return true;
  }

  void continue_equation(std::string_view line) {
    if (line.starts_with('&')) {
      if (equation_.empty()) lines_.throw_error("'&' has no equation to continue");
      equation_.append(1, ' ').append(line.substr(1));
      return;
    }
    finish_equation();
    equation_ = line;
    equation_location_ = lines_.format_location();
  }

  void finish_equation() {
    if (!equation_.empty()) add_row(split_equation_line(equation_, equation_location_));
    equation_.clear();
  }

  void add_row(const PestRow& row) {
    if (section_ == Section::parameters) {
      control_.parameters.push_back(parse_parameter(row));
      parameter_indices_.emplace(control_.parameters.back().name, control_.parameters.size() - 1);
      if (parse_pest_number(row.cell("dercom")) > 1.0) has_derivative_commands_ = true;
    } else if (section_ == Section::observations) {
      control_.observations.push_back(parse_observation(row));
    } else if (section_ == Section::equations) {
      control_.equations.push_back(parse_equation(row));
    } else {
      control_.files.push_back(parse_file_pair(row));
    }
  }

  std::span<const PestColumn> get_section_columns() const {
    if (section_ == Section::parameters) return parameter_columns;
    if (section_ == Section::observations) return observation_columns;
    if (section_ == Section::equations) return equation_columns;
    if (section_ == Section::files) return file_columns;
    return {};
  }

  void read_table(std::string_view line) {
    if (get_section_columns().empty()) return;
    const std::string name = to_forward_slashes(take_word(line));
    if (!loaded_table_names_.insert(name).second)
      lines_.throw_error(excerpt(name), " is listed twice");
    const std::string text = load(name);
    std::set<std::string_view> noted_columns;
    PestTable{name, text, line}.for_each_row(get_section_columns(), [&](const PestRow& row) {
      add_row(row);
      for (const PestColumn& column : get_section_columns()) {
        const std::string_view problem = describe_unapplied_cell(row, column);
        if (problem.empty() || !noted_columns.insert(column.name).second) continue;
        control_.notes.push_back(concat(row.location(), ": the column ", column.name, problem));
      }
      count_entry();
    });
  }

  std::string load(const std::string& name) const {
    if (!*load_) lines_.throw_error("there is no means to load ", excerpt(name));
    try {
      std::string text = (*load_)(name);
      check_pest_bytes(text.size(), name);
      return text;
    } catch (const Error& error) {
      lines_.throw_error(error.what());
    }
  }

  PestControl control_;
  LineReader lines_;
  const PestTableLoader* load_;
  Section section_ = Section::other;
  bool is_external_section_ = false;
  bool has_derivative_commands_ = false;
  std::size_t entry_count_ = 0;
  NameIndex parameter_indices_;
  std::set<std::string> loaded_table_names_;
  std::string equation_;  // Buffered until its last continuation line.
  std::string equation_location_;
};

}  // namespace artesian::detail
