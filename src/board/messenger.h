// How the board's machines talk to backends without knowing of sockets.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/clock.h"
#include "protocol/own_request.h"

namespace mcring {

enum class Contact : std::uint8_t {
  pending,
  answered,
  refused,   // Nothing listens there, so no other proxy reaches it either.
  hindered,  // This host lacks descriptors, ports or memory, which says nothing of the backend.
  failed,
};

struct Response {
  Contact contact = Contact::pending;
  std::vector<Answer> answers;  // One for each request, if it has answered.
  std::string error;
  TimePoint expected_by;  // By how long this backend has lately taken.
};

class Messenger {
 public:
  // The requests run in order. The response is filled in later, and the sender is then run again.
  [[nodiscard]] virtual std::shared_ptr<const Response> send(const Address& backend,
                                                             const std::vector<OwnRequest>& requests) = 0;

 protected:
  ~Messenger() = default;
};

}  // namespace mcring
