// What is asked of DNS, and what comes of it.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "base/address.h"

namespace mcring {

struct Question {
  enum class Type : std::uint8_t {
    address,  // A and AAAA
    srv,
  };

  Type type = Type::address;
  std::string name;

  auto operator<=>(const Question&) const = default;  // NOLINT(modernize-use-nullptr): it misreads this.
};

struct Finding {
  std::vector<Address> records;  // IP addresses without a port, or the targets of SRV records.
  std::chrono::seconds ttl{};
  std::string error;       // Why there are none.
  bool is_denial = false;  // A server has said that there are none.
};

}  // namespace mcring
