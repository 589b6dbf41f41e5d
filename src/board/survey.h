// What one poll asks of each backend, and what it learns.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "board/messenger.h"
#include "board/record.h"

namespace mcring {

struct Questions {
  std::uint64_t random = 0;
  std::optional<std::string> claim;  // To store.
  std::optional<std::string> keep;   // To store.
  Addresses vouch;                   // To store, if there are any.
  Addresses writable;                // Where those three go.
  bool thorough = false;             // Also ask who keeps the ring.
  bool takes_vouch = false;          // Also ask for a vouch, and use it up.
  bool unlicensed = false;           // Also ask for notice of a flush.

  [[nodiscard]] std::vector<OwnRequest> requests(const Address& backend) const;
  [[nodiscard]] std::uint64_t first_count(const Address& backend) const;  // If its counter is missing.
};

// A backend's copy of the board.
struct Copy {
  std::uint32_t fingerprint = 0;
  std::uint64_t token = 0;
  Decoded content;
};

struct Sighting {
  Sighting(Address address, const Questions& questions, const Response& response);

  [[nodiscard]] bool answered() const { return contact == Contact::answered; }
  [[nodiscard]] const Record* record() const;  // Null unless it holds a valid board.
  [[nodiscard]] bool holds(const Record& board) const;
  [[nodiscard]] bool holds_later_format() const {
    return copy && std::holds_alternative<LaterFormat>(copy->content);
  }
  [[nodiscard]] std::string trouble() const;  // For one that has not answered.

  Address backend;
  std::string error;
  std::optional<std::uint64_t> polls;
  std::optional<Copy> copy;
  std::optional<Claim> claim;  // The one that was there before this poll.
  std::string keeper;
  std::string vouch;  // Addresses, each between spaces.
  Contact contact;
  bool lacks_meta = false;
  bool in_other_pool = false;
  bool began_count = false;
  bool claim_stored = false;
  bool flushed = false;
};

struct Survey {
  TimePoint sent;
  TimePoint ended;
  std::vector<Sighting> sightings;  // In order of address.

  [[nodiscard]] std::uint64_t highest_version() const;

  [[nodiscard]] bool is_vouched_for(const Address& backend) const;
  // Empty if more than half of the ring's backends, or one of two, are within reach. Else it names one that
  // is not. Those that `board` has as down count only if they are.
  [[nodiscard]] std::string missing_quorum(const RingConfig& ring, const Board& board) const;
};

// Asks for the text of a copy, and reads the answer.
[[nodiscard]] OwnRequest fetch_request();
[[nodiscard]] std::optional<Copy> read_fetched(const Answer& answer);

// Puts `record` in place of the copy that was seen, unless that has changed. The first answer tells.
// `data` is its text with CRLF, which the writes to all backends share.
[[nodiscard]] std::vector<OwnRequest> write_requests(const Record& record, const Bytes& data,
                                                     const Sighting& sighting);

}  // namespace mcring
