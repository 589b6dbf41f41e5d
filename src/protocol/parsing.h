// What the parsers of both protocols take and give.
#pragma once

#include <cstddef>
#include <string_view>

#include "base/units.h"
#include "protocol/base64_key.h"
#include "protocol/binary_packet.h"
#include "protocol/line_builder.h"

namespace mcring {

// Clients reject versions that do not look like memcached's, so this names the dialect, not mcring.
inline constexpr std::string_view memcached_version = "1.6.18";

struct Limits {
  std::size_t value_size = 32 * mib;
  std::size_t retrieval_line = 16 * mib;
  std::size_t other_line = 8 * kib;
  std::size_t keys = 1'000'000;
};

// Where the views of a request point when they do not point into the input.
struct RequestStorage {
  LineBuilder line;
  KeyStorage key;
  binary::Envelope envelope;
  KeyStorage client_key;  // It must follow the envelope.
};

struct Parsed {
  bool complete = false;     // Whether there is a request.
  std::size_t consumed = 0;  // Set without a request too, when bytes were skipped.
  std::size_t expected = 0;  // The size of an incomplete request, if it is known.
};

}  // namespace mcring
