#include "protocol/effects.h"

#include "protocol/command_line.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

TEST_CASE("only a write that is meant to end the old value leads to a delete when it fails") {
  const auto [line, overwriting, outdating] = GENERATE(table<std::string, bool, bool>({
      {"set k 0 0 1", true, true},
      {"delete k", true, true},
      {"ms k 1 T5 MS", true, true},
      {"md k q", true, true},
      {"md k I", false, true},
      {"append k 0 0 1 noreply", false, true},
      {"incr k 1 noreply", false, true},
      {"append k 0 0 1", false, false},
      {"incr k 1", false, false},
      {"add k 0 0 1 noreply", false, false},
      {"cas k 0 0 1 5", false, false},
      {"ms k 1 ME", false, false},
      {"md k C5", false, false},
      {"touch k 1 noreply", false, false},
      {"mg k N5", false, false},
      {"flush_all noreply", false, false},
  }));
  CAPTURE(line);
  RequestStorage storage;
  Request request;
  static_cast<void>(parse_command_line(line, storage, request));
  CHECK(overwrites(request.traits, request.line) == overwriting);
  CHECK(outdates_value(request.traits, request.line) == outdating);
}

}  // namespace
}  // namespace mcring::test
