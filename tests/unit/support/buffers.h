// Buffers as strings.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/input_buffer.h"
#include "base/output_queue.h"

namespace mcring::test {

inline void feed(InputBuffer& input, std::string_view bytes) {
  while (!bytes.empty()) {
    const std::span<char> room = input.prepare();
    const std::size_t count = bytes.copy(room.data(), room.size());
    input.commit(count);
    bytes.remove_prefix(count);
  }
}

inline std::string drain(OutputQueue& output, std::size_t most = std::string::npos) {
  std::string bytes;
  for (const Bytes& piece : output.pieces()) bytes += piece.view.substr(0, most - bytes.size());
  output.consume(bytes.size());
  return bytes;
}

inline std::string repeat(std::string_view text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.contains(part);
}

}  // namespace mcring::test
