// Preloaded into a process, it makes every name lookup wait for the file that LOOKUP_GATE names, and then
// fail.
#include <netdb.h>
#include <unistd.h>

#include <cstdlib>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" int getaddrinfo(const char* /*name*/, const char* /*service*/, const addrinfo* /*hints*/,
                           addrinfo** /*result*/) {
  const char* const gate = std::getenv("LOOKUP_GATE");
  while (gate != nullptr && access(gate, F_OK) != 0) usleep(10'000);
  return EAI_NONAME;
}
