#pragma once

#include <artesian/io/report.hpp>
#include <artesian/io/report/page.hpp>
#include <artesian/support/atomic_file.hpp>

namespace artesian {

void write_report(const Overlay& calibrations, const std::filesystem::path& path,
                  const ReportOptions& options) {
  const detail::FloatingPointGuard guard;
  detail::AtomicFile file{path};
  file.write(
      detail::report::render_page(detail::report::make_entries(calibrations, options), options));
  file.commit();
}

void write_report(const Results& results, const std::filesystem::path& path,
                  const ReportOptions& options) {
  const detail::FloatingPointGuard guard;
  write_report(Overlay{results}, path, options);
}

void write_report(const PriorCheck& check, const std::filesystem::path& path,
                  const std::string& title) {
  const detail::FloatingPointGuard guard;
  detail::AtomicFile file{path};
  file.write(detail::report::render_page(check, title));
  file.commit();
}

}  // namespace artesian
