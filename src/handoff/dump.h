// The conversation that lists one backend's keys, without the socket, and the keys that it has picked.
//
// A backend stalls its clients while a dump waits to be read. So keys are only stored as they come,
// and a dump that finds no more room ends there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include "base/input_buffer.h"
#include "base/units.h"

namespace mcring {

class Dump {
 public:
  static constexpr std::size_t default_capacity = 16 * mib;
  // The other modes walk lists that reads reorder, and so miss keys.
  static constexpr std::string_view request = "lru_crawler metadump hash\r\n";

  enum class Outcome : std::uint8_t {
    running,
    complete,
    overflowed,
    denied,   // The backend does not do dumps.
    put_off,  // It does, but not now.
    unreachable,
    gone,  // Nothing listens there.
  };

  struct Item {
    std::string key;
    std::uint32_t size;
  };

  Dump(std::function<bool(std::string_view)> wanted, std::size_t capacity)
      : wanted_(std::move(wanted)), capacity_(capacity) {}

  // Consumes the whole lines of `input`.
  void receive(InputBuffer& input);

  // The first outcome stands.
  void end(Outcome outcome, std::string_view reason = {});

  [[nodiscard]] Outcome outcome() const { return outcome_; }
  [[nodiscard]] const std::string& reason() const { return reason_; }

  [[nodiscard]] bool has_items() const { return !packed_.empty(); }
  [[nodiscard]] Item take_item();
  [[nodiscard]] double fraction_taken() const;
  void drop_items() { packed_.clear(); }

 private:
  void read_line(std::string_view line);

  std::function<bool(std::string_view)> wanted_;
  std::size_t capacity_;
  std::deque<std::uint8_t>
      packed_;  // For each item: the bit width of its size, the size of its key, the key.
  std::size_t taken_bytes_ = 0;

  Outcome outcome_ = Outcome::running;
  std::string reason_;
};

}  // namespace mcring
