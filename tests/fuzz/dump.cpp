// A backend's dump. Each key that it yields must make a delete for just that key.
#include "handoff/dump.h"

#include "../unit/support/buffers.h"
#include "protocol/command_line.h"
#include "protocol/own_request.h"
#include "target.h"

namespace mcring::test {

void fuzz(std::string_view input) {
  const std::size_t step = take_step(input);
  Dump dump([](std::string_view /*key*/) { return true; }, 600);
  InputBuffer received;
  for (std::size_t offset = 0; offset < input.size(); offset += step) {
    feed(received, input.substr(offset, step));
    dump.receive(received);
  }
  while (dump.has_items()) {
    const std::string key = dump.take_item().key;
    const std::string line = meta_request(Command::meta_delete, key).line;
    require(is_one_line(line));
    RequestStorage storage;
    Request request;
    static_cast<void>(
        parse_command_line(std::string_view(line).substr(0, line.size() - crlf.size()), storage, request));
    require(request.traits.command == Command::meta_delete && request.key == key);
  }
}

}  // namespace mcring::test
