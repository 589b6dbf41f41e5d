#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "control/change_detector.h"
#include "control/machine.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

// How many times in a row a reading must come before it counts; 0 if it never does.
int readings_until_settled(ChangeDetector& detector, const Reading& reading) {
  for (int count = 1; count < 20; ++count) {
    if (detector.settled(reading)) return count;
  }
  return 0;
}

TEST_CASE("a changed file counts once, when it has long been at rest") {
  ChangeDetector detector({.text = "old"});
  CHECK(readings_until_settled(detector, {.text = "old"}) == 0);
  for (int count = 0; count < 6; ++count) CHECK_FALSE(detector.settled({.text = "ne"}));
  CHECK(readings_until_settled(detector, {.text = "new"}) == 7);
  CHECK(readings_until_settled(detector, {.text = "new"}) == 0);
}

TEST_CASE("a file that is gone for a moment has not changed") {
  ChangeDetector detector({.text = "old"});
  for (int count = 0; count < 3; ++count) CHECK_FALSE(detector.settled({false, "no such file"}));
  CHECK(readings_until_settled(detector, {.text = "old"}) == 0);
}

TEST_CASE("a change taken on request is not taken again") {
  ChangeDetector detector({.text = "old"});
  CHECK(detector.changed({.text = "new"}));
  CHECK(readings_until_settled(detector, {.text = "new"}) == 0);
}

TEST_CASE("the tightest CPU quota above a process counts, rounded up") {
  const auto mount = std::filesystem::temp_directory_path() / ("mcring-cgroup-" + std::to_string(getpid()));
  std::filesystem::create_directories(mount / "pod/container");
  std::filesystem::create_directories(mount / "cpu");
  std::ofstream(mount / "pod/container/cpu.max") << "max 100000\n";
  std::ofstream(mount / "cpu/cpu.cfs_quota_us") << "-1\n";
  std::ofstream(mount / "cpu/cpu.cfs_period_us") << "100000\n";
  CHECK_FALSE(cgroup_cpus(mount, "pod/container"));
  std::ofstream(mount / "pod/cpu.max") << "250000 100000\n";
  CHECK(cgroup_cpus(mount, "pod/container") == 3);
  std::ofstream(mount / "cpu/cpu.cfs_quota_us") << "10000\n";
  CHECK(cgroup_cpus(mount, "pod/container") == 1);
  std::filesystem::remove_all(mount);
}

}  // namespace
}  // namespace mcring::test
