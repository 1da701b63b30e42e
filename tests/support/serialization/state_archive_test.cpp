#include <artesian/checkpoint/state_file.hpp>
#include <artesian/core/draws.hpp>

#include "test_support.hpp"

namespace state_archive_test {

using art::StateArchive;
using Serialize = std::function<void(StateArchive&)>;

void save_and_restore(const Serialize& save, const Serialize& restore) {
  const TemporaryDirectory directory{"state_archive"};
  art::detail::StateNode saved;
  StateArchive writing{saved};
  save(writing);
  saved.save(directory / "state", art::detail::state_format);
  art::detail::StateNode loaded = art::detail::load_state(directory / "state");
  StateArchive reading{loaded};
  restore(reading);
}

TEST_CASE("fields are restored by name, in any order") {
  std::vector<art::Draw> draws{{art::Vector{{1, 2}}, -3}, {art::Vector{{4, 5}}, -6, 0.5}};
  std::optional<std::string> text = "dry";
  art::Ending ending = art::Ending::budget;
  const auto save = [&](StateArchive& archive) {
    archive("draws", draws);
    archive("text", text);
    archive("ending", ending);
  };
  save_and_restore(save, [&](StateArchive& archive) {
    draws = {};
    text = {};
    ending = {};
    archive("ending", ending);
    archive("text", text);
    archive("draws", draws);
    check_error([&] { archive("step", ending); }, "it has no field 'step'");
  });
  CHECK(ending == art::Ending::budget);
  CHECK(text == "dry");
  REQUIRE(draws.size() == 2);
  CHECK(draws[1].point == art::Vector{{4, 5}});
  CHECK(draws[1].weight == 0.5);
}

TEST_CASE("a section of another version is skipped if optional, and otherwise an error") {
  double scale = 2;
  const auto fields = [&](StateArchive& archive) { archive("scale", scale); };
  save_and_restore([&](StateArchive& archive) { archive.section("tuning", 1, fields); },
                   [&](StateArchive& archive) {
                     scale = 0;
                     CHECK_FALSE(archive.optional_section("tuning", 2, fields));
                     CHECK_FALSE(archive.optional_section("other", 1, fields));
                     check_error([&] { archive.section("tuning", 2, fields); },
                                 "'tuning' has version 1", "reads version 2");
                     CHECK(scale == 0);
                     CHECK(archive.optional_section("tuning", 1, fields));
                   });
  CHECK(scale == 2);
}

}  // namespace state_archive_test
