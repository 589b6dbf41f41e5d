// Preloaded into a process, it counts the workers' calls of malloc into the file that ALLOCATION_COUNT_FILE
// names.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string_view>

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): glibc's name.
extern "C" void* __libc_malloc(std::size_t size);

namespace {

std::atomic<std::uint64_t>* count = nullptr;

[[gnu::constructor]] void map_count() {
  const char* const path = std::getenv("ALLOCATION_COUNT_FILE");
  const int file = path == nullptr ? -1 : open(path, O_RDWR);
  void* const memory = mmap(nullptr, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) std::abort();
  count = static_cast<std::atomic<std::uint64_t>*>(memory);
  close(file);
}

}  // namespace

extern "C" void* malloc(std::size_t size) noexcept {
  std::array<char, 16> thread{};
  prctl(PR_GET_NAME, thread.data());
  if (count != nullptr && std::string_view(thread.data()) == "mcring-worker") ++*count;
  return __libc_malloc(size);
}
