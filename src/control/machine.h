// What the host allows this process, and what that has used.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace mcring {

// The CPUs that a cgroup's quota and those of its parents allow, rounded up, if there is a quota.
// `mount` is where cgroups are mounted, and `group` a path below it.
[[nodiscard]] std::optional<std::size_t> cgroup_cpus(const std::filesystem::path& mount,
                                                     std::filesystem::path group);

[[nodiscard]] std::size_t default_thread_count();

// Raises the soft limit to the hard one, and returns it.
std::size_t raise_open_file_limit();

[[nodiscard]] double cpu_seconds();
[[nodiscard]] std::size_t resident_bytes();

}  // namespace mcring
