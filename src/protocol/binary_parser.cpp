#include "protocol/binary_parser.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "protocol/binary_request.h"

namespace mcring {
namespace {

using binary::Action;
using binary::Status;

constexpr std::size_t max_body_size = 1 * gib;

bool has_right_shape(const binary::Operation& operation, std::size_t extras, std::size_t key,
                     std::size_t value) {
  if (key > max_key_size || (value > 0 && !operation.takes_value())) return false;
  switch (operation.action) {
    case Action::set:
    case Action::add:
    case Action::replace: return extras == 8 && key > 0;
    case Action::gat:
    case Action::touch: return extras == 4 && key > 0;
    case Action::incr:
    case Action::decr: return extras == 20 && key > 0;
    case Action::get:
    case Action::append:
    case Action::prepend:
    case Action::erase:
    case Action::log_in: return extras == 0 && key > 0;
    case Action::flush: return (extras == 0 || extras == 4) && key == 0;
    case Action::stat: return extras == 0;
    default: return extras == 0 && key == 0;
  }
}

}  // namespace

Parsed BinaryParser::next(std::string_view input, const Limits& limits, RequestStorage& storage,
                          Request& out) {
  if (to_skip_ > 0) [[unlikely]] {
    const std::size_t skipped = std::min<std::size_t>(to_skip_, input.size());
    to_skip_ -= static_cast<std::uint32_t>(skipped);
    return {.consumed = skipped};
  }
  binary::Header header;
  if (input.size() < sizeof header) return {};
  std::memcpy(&header, input.data(), sizeof header);
  BinaryRequest request(header, storage, out);
  const Action action = request.action();
  const std::size_t before_value = std::size_t{header.extras_size} + header.key_size;

  if (header.magic != binary::request_magic) [[unlikely]] {
    out = {.traits = {.command = Command::close}};
    return {.complete = true};
  }
  if (before_value > header.body_size) return request.hang_up(Status::unknown_command);
  if (header.body_size > max_body_size) return request.hang_up(Status::invalid);
  if (action == Action::unknown && header.key_size <= max_key_size) [[unlikely]] {
    to_skip_ = header.body_size;
    request.answer(Status::unknown_command);
    return {.complete = true, .consumed = sizeof header};
  }
  const std::size_t value_size = header.body_size - before_value;
  if (!has_right_shape(binary::operations[header.opcode], header.extras_size, header.key_size, value_size))
    return request.hang_up(Status::invalid);

  if (input.size() < sizeof header + before_value) return {};
  const std::string_view extras = input.substr(sizeof header, header.extras_size);
  const std::string_view key = input.substr(sizeof header + extras.size(), header.key_size);
  if (value_size > limits.value_size || (out_of_memory_ && value_size > 0)) [[unlikely]] {
    // Two requests come of a value that was meant to replace another: a silent delete, and then the error.
    old_value_erased_ = action == Action::set && !old_value_erased_;
    if (old_value_erased_) return request.erase_silently(key);
    to_skip_ = header.body_size;
    request.answer(std::exchange(out_of_memory_, false) ? Status::no_memory : Status::too_large);
    return {.complete = true, .consumed = sizeof header};
  }
  old_value_erased_ = out_of_memory_ = false;  // A reload can raise the limit between those two.
  const std::size_t size = sizeof header + header.body_size;
  if (input.size() < size) return {.expected = size};
  request.translate(extras, key, input.substr(size - value_size, value_size));
  return {.complete = true, .consumed = size};
}

}  // namespace mcring
