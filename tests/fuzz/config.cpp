// A configuration file. It is refused with a line and no control character, or its ring can go on the board.
#include <algorithm>

#include "base/printable.h"
#include "board/record.h"
#include "config/loader.h"
#include "config/twemproxy.h"
#include "target.h"

namespace mcring::test {

void fuzz(std::string_view input) {
  static_cast<void>(convert_twemproxy(std::string(input), "a.yaml"));
  const Result<Config> config = parse_config({"a.yaml", std::string(input)});
  if (!config) {
    const std::string& message = config.error().message;
    return require(message.starts_with("a.yaml:") && std::ranges::none_of(message, is_control));
  }
  for (const PoolConfig& pool : config->pools) {
    RingConfig ring = pool.ring;
    for (const ServiceConfig& service : pool.services) ring.backends.push_back(service.placeholder());
    require(pool.max_value_size * Memory::values_in_limit <= config->limits.max_memory);
    require(std::get<RecordPtr>(decode_board(encode_board({.from = ring})->text))->board.from == ring);
  }
}

}  // namespace mcring::test
