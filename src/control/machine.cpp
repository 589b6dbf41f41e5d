#include "control/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <string>

namespace mcring {
namespace {

constexpr std::size_t most_default_threads = 4;

// No quota is written as "max" in version 2 and as -1 in version 1.
std::optional<std::size_t> quota_cpus(std::istream& quota_source, std::istream& period_source) {
  long quota = 0;
  long period = 0;
  if (!(quota_source >> quota) || !(period_source >> period) || quota <= 0 || period <= 0)
    return std::nullopt;
  return static_cast<std::size_t>((quota + period - 1) / period);
}

std::filesystem::path own_cgroup() {
  std::ifstream file("/proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("0::/")) return line.substr(4);
  }
  return {};
}

}  // namespace

std::optional<std::size_t> cgroup_cpus(const std::filesystem::path& mount, std::filesystem::path group) {
  std::ifstream quota(mount / "cpu/cpu.cfs_quota_us");
  std::ifstream period(mount / "cpu/cpu.cfs_period_us");
  std::optional<std::size_t> least = quota_cpus(quota, period);
  for (;; group = group.parent_path()) {
    std::ifstream both(mount / group / "cpu.max");
    if (const auto cpus = quota_cpus(both, both)) least = std::min(*cpus, least.value_or(*cpus));
    if (group.empty()) return least;
  }
}

std::size_t default_thread_count() {
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  const std::size_t cpus = known ? static_cast<std::size_t>(CPU_COUNT(&allowed)) : most_default_threads;
  return std::min({cpus, cgroup_cpus("/sys/fs/cgroup", own_cgroup()).value_or(cpus), most_default_threads});
}

std::size_t raise_open_file_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

double cpu_seconds() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

std::size_t resident_bytes() {
  std::size_t mapped_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<std::size_t>(getpagesize());
}

}  // namespace mcring
