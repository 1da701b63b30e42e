#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <artesian/artesian.hpp>
#include <artesian/io/report.hpp>
#include <artesian/io/report/page.hpp>
#include <artesian/io/saved_posterior.hpp>

#include "field/problem.hpp"
#include "test_results.hpp"

namespace report_test {

namespace report = art::detail::report;
using art::Index;
using doctest::Approx;
using Texts = std::vector<std::string>;

std::size_t count_occurrences(std::string_view page, std::string_view text) {
  std::size_t count = 0;
  for (auto i = page.find(text); i != std::string_view::npos; i = page.find(text, i + 1)) ++count;
  return count;
}

/// Also checks that the page is well formed, has only harmless elements and no broken number.
std::string write_and_check_page(const art::Overlay& overlay,
                                 const art::ReportOptions& options = {}) {
  const TemporaryDirectory directory{"report"};
  art::write_report(overlay, directory / "report.html", options);
  std::string page = art::detail::read_bytes(directory / "report.html");
  const std::set<std::string> allowed_tags{
      "html",  "head", "title", "style",  "body",    "h1",      "h2",     "h3",
      "p",     "div",  "span",  "i",      "b",       "strong",  "dl",     "dt",
      "dd",    "ul",   "li",    "nav",    "a",       "section", "table",  "thead",
      "tbody", "tr",   "th",    "td",     "details", "summary", "figure", "figcaption",
      "svg",   "g",    "text",  "circle", "rect"};
  Texts open_tags;
  for (auto i = page.find("<html"); i != std::string::npos; i = page.find('<', i + 1)) {
    const std::string tag = page.substr(i + 1, page.find_first_of(" >", i) - i - 1);
    if (tag == "meta" || tag == "line" || tag == "path") continue;
    if (!open_tags.empty() && tag == "/" + open_tags.back()) {
      open_tags.pop_back();
    } else {
      if (!allowed_tags.contains(tag)) FAIL("the page has the tag ", tag);
      open_tags.push_back(tag);
    }
  }
  CHECK(open_tags.empty());
  for (const std::string text : {"://", "src=", "url(", "nan<", ">inf", "-inf", "–%"})
    CHECK_MESSAGE(count_occurrences(page, text) == 0, text);
  return page;
}

Texts get_tick_labels(const report::Axis& axis, double length = 200) {
  Texts texts;
  for (const report::Tick& tick : axis.make_ticks(length, true)) texts.push_back(tick.text);
  return texts;
}

TEST_CASE("axes have round labels at any size") {
  using report::Scale;
  CHECK(get_tick_labels({"", Scale::linear, -0.1, 0.45}, 150) == Texts{"0.0", "0.2", "0.4"});
  CHECK(get_tick_labels({"", Scale::linear, 1715.661, 1715.724}) ==
        Texts{"1715.68", "1715.70", "1715.72"});
  CHECK(get_tick_labels({"", Scale::linear, 0.9e-12, 3.2e-12}) == Texts{"1e-12", "2e-12", "3e-12"});
  CHECK(get_tick_labels({"", Scale::logarithmic, 0.05, 2000}) ==
        Texts{"0.1", "1", "10", "100", "1000"});
  CHECK(get_tick_labels({"", Scale::integer, -0.1, 2.1}) == Texts{"0", "1", "2"});
  CHECK(get_tick_labels({"", Scale::date, 10'900, 11'700}) == Texts{"2000", "2001", "2002"});
  for (const Scale scale : {Scale::linear, Scale::logarithmic}) {
    for (const double lower : {1e-200, 3e-7, 1.1, 4.5e6, 7e100}) {
      for (const double ratio : {1.0, 1 + 1e-9, 1.01, 2.3, 4.2, 90.0, 1e8, 1e150}) {
        report::Axis axis{"", scale, lower, lower * ratio};
        axis.finalize();
        const report::Ticks ticks = axis.make_ticks(170, true);
        CAPTURE(axis.lower);
        CAPTURE(ratio);
        CHECK(ticks.size() >= 2);
        for (const auto& [value, text] : ticks)
          CHECK(std::abs(axis.normalize(std::stod(text)) - axis.normalize(value)) < 1e-3);
      }
    }
  }
}

TEST_CASE("a plot maps points to canvas coordinates, and a decimated line keeps its maximum") {
  report::Plot plot{{.x = {.margin = 0}, .y = {.margin = 0}}};
  plot.add_line("c0", {{0, 0}, {1, 10}, {2, art::not_a_number}, {4, 5}});
  CHECK(count_occurrences(std::move(plot).render(), "d=\"m0 1000l250-1000l750 500\"") == 1);

  report::Plot thinned{{.y = {.margin = 0}, .strip_count = 50}};
  report::PointList flat;
  for (int i = 0; i < 100'000; ++i)
    flat.push_back({static_cast<double>(i), i == 54'321 ? 1.0 : 0.0});
  thinned.add_line("c0", flat);
  const std::string html = std::move(thinned).render();
  CHECK(count_occurrences(html, "-1000l") == 1);
  CHECK(html.size() < 3000);
}

TEST_CASE("densities and pairs are those of the draws") {
  art::Random random{1, "draws"};
  art::Draws draws{.chains = {{}}};
  for (int i = 0; i < 4000; ++i) {
    const double z = random.normal();
    draws.chains[0].push_back(
        {art::Vector{{z, random.uniform(), -0.8 * z + 0.6 * random.normal()}}});
  }
  const art::Results results{
      {{{"a", art::Normal{}}, {"b", art::Uniform{0, 1}}, {"c", art::LogNormal{}}}, draws, {}}};
  const report::Entry entry{&results, {}};
  for (const auto& [x, y] : report::estimate_posterior_density(entry, 2, art::LogNormal{}))
    CHECK(std::abs(y - std::exp(art::Normal{}.log_density(std::log(x)))) < 0.03);
  for (const auto& [x, y] : report::estimate_posterior_density(entry, 1, art::Normal{}))
    CHECK(std::abs(y - 1) < 0.12);  // Up to its bounds.
  for (const auto& [x, y] :
       report::compute_prior_density(art::Normal{}, art::Normal{}, {.lower = -2, .upper = 2}))
    CHECK(std::abs(y - std::exp(art::Normal{}.log_density(x))) < 0.003);

  const std::vector<report::CorrelatedPair> pairs = report::find_strongest_pairs(entry, 2);
  REQUIRE(pairs.size() == 2);
  CHECK(pairs[0].first + pairs[0].second == "ac");
  CHECK(pairs[0].correlation == Approx(-0.8).epsilon(0.03));
}

TEST_CASE("a report has its sections, and names are escaped") {
  const std::string page =
      write_and_check_page({test_results::get_special_name_results()},
                           {.title = "</title><script>", .truth = {{"a/b", 1}}});
  for (const std::string title :
       {"Summary", "Traces", "Convergence of the mean", "Prior and posterior", "Parameter pairs",
        "Fit and forecast", "Residuals", "Structural error", "Sources of uncertainty"})
    CHECK_MESSAGE(count_occurrences(page, "<h2>" + title + "</h2>") == 1, title);
  CHECK(count_occurrences(page, "<h2>") == 9);
  CHECK(page.find("<strong>Converged") < page.find("<h2>"));
  CHECK(count_occurrences(page, "<b>k</b>") == 0);
  for (const std::string name : {"&#60;b&#62;k&#60;/b&#62;", "a/b", "=1+1", "Brévenne"})
    CHECK(count_occurrences(page, "<b>" + name + "</b>") > 0);

  check_error(
      [] { write_and_check_page({test_results::get_special_name_results()}, {.time = "hour"}); },
      "'hour'", "'t'");
  check_error(
      [] {
        write_and_check_page({test_results::get_special_name_results()}, {.truth = {{"kk", 1}}});
      },
      "'kk'");
  check_error([] { write_and_check_page({}); }, "from 1 to 6");
}

TEST_CASE("a loaded posterior, weighted draws and no draws have reports too") {
  const TemporaryDirectory directory{"report_loaded"};
  art::save_posterior(test_results::get_special_name_results().posterior,
                      directory / "posterior.bin");
  const art::Results loaded{art::load_posterior(directory / "posterior.bin")};
  CHECK(count_occurrences(write_and_check_page({loaded}), "class=\"band prior\"") ==
        loaded.posterior.names().size());

  const art::Results weighted{test_results::make_weighted_posterior()};
  const art::Results no_draws{{make_iid_parameters(2, art::Normal{}), {}, {}}};
  CHECK(count_occurrences(write_and_check_page({weighted}), "<h2>Dotty plots") == 1);
  CHECK(count_occurrences(write_and_check_page({no_draws}), "NOT FINISHED") == 1);
  CHECK(count_occurrences(
            write_and_check_page({no_draws, weighted, test_results::get_special_name_results()}),
            "class=\"card ") == 3);
}

TEST_CASE("100 parameters at 342 wells, for two calibrations, fit in 5 MB") {
  const art::Observations table = test_results::make_well_observations(342, 60);
  const art::Results first = test_results::make_results(table, 100, "classical");
  const art::Results second = test_results::make_results(table, 100, "error-explicit");
  const std::string page = write_and_check_page({first, second});
  CHECK(page.size() < 5'000'000);
  CHECK(count_occurrences(page, "<b>well ") == 342);
  CHECK(count_occurrences(page, "<circle") == 2 * 342);
  CHECK(count_occurrences(page, "<title>well 7: " + report::format_number(std::sin(
                                                        table.covariate("x")[360] / 5000))) == 2);
  CHECK(count_occurrences(page, "<title>model structure: 40 %") == 4);
  CHECK(count_occurrences(page, "<h2>Surrogate against model") == 1);
  CHECK(count_occurrences(page, "outputs of runs near the posterior") >= 1);
  CHECK(count_occurrences(page, "QQ plot of the surrogate") >= 1);
  CHECK(count_occurrences(page, ">20 of 20<") == 2);  // Each error is zero but in one run.
  CHECK(count_occurrences(page, "<div class=\"card bad\">") == 2);
  CHECK(count_occurrences(page, "<li class=\"alarm\">Mind &#60;this&#62;.") == 2);
  CHECK(count_occurrences(page, "<li>A remark.") == 2);
}

TEST_CASE("a field is mapped, and its summary and report are abridged") {
  const art::Parameters prior = example::field::make_prior(16);
  const auto problem = example::field::make_problem(prior, 1);
  const art::BayesianCalibrator calibrator{problem.model, art::EnsembleSmoother{{.runs = 60}},
                                           art::GaussianLikelihood{art::NoiseLevel::inferred}};
  const art::Results results =
      art::gather_results(calibrator, calibrator.calibrate(prior, problem.observations));
  const std::string page = write_and_check_page({results});
  const std::string summary = art::detail::concat(results.posterior.summary());
  for (const char* text :
       {"Mean of log_k", "SD of log_k", "cells s0", "cells s6", "Phi by iteration"})
    CHECK_MESSAGE(count_occurrences(page, text) > 0, text);
  for (const std::string& text : {page, summary}) {
    CHECK(count_occurrences(text, "head.nugget") > 0);
    CHECK(count_occurrences(text, "log_k_1") == 0);
  }
  CHECK(summary.find("\nlog_k               256 ") != std::string::npos);
}

TEST_CASE("a reduced field is drawn at its points, and its dropped variance is noted") {
  art::Parameters parameters;
  parameters.add(art::GaussianField{
      art::Matern32{{.sd = art::Fixed{1}, .length = art::Fixed{3}}},
      {.name = "<rain>", .points = art::Vector::LinSpaced(50, 0, 10), .logarithmic = true}}
                     .truncate(3));
  const art::Results results{art::sample(
      parameters, [](std::span<const double>) { return 0.0; }, art::DreamZs{})};
  const std::string page = write_and_check_page({results});
  CHECK(count_occurrences(page, "log10 &#60;rain") > 0);
  CHECK(count_occurrences(page, "of its prior variance") == 1);
}

}  // namespace report_test
