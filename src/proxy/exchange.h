// One request to one backend, and its reply. It stays on one worker thread, in recycled memory.
//
//   requester's queue (reply order)  -->  Exchange  <--  backend's queue (wire order)
//
// The requester owns it. One that goes away abandons it, and the backend then frees it in its turn.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/latency.h"
#include "base/linked_queue.h"
#include "protocol/reply.h"
#include "protocol/request.h"
#include "protocol/verb.h"
#include "ring/key_hash.h"

namespace mcring {

struct Exchange;

enum class Failure : std::uint8_t {
  backend_down,
  connection_lost,  // The backend may answer on a new connection.
};

// Whoever waits for exchanges. Exactly one of these is called for each that a backend takes.
// They must not call back into that backend.
class Requester {
 public:
  // For a retrieval the reply is a VALUE, or an END without bytes. `now` is after it arrived.
  virtual void on_reply(Exchange& exchange, ReplyKind kind, const Payload& reply, TimePoint now) = 0;
  // The request may or may not have taken effect.
  virtual void on_failure(Exchange& exchange, Failure failure) = 0;

 protected:
  ~Requester() = default;
};

struct Exchange {
  enum class State : std::uint8_t {
    unsent,
    sent,
    done,
    shed,  // A read whose reply was lost, or found no room. It will be sent once more.
    resent,
  };

  // Copies the key and line of the request, but not its data.
  [[nodiscard]] static Exchange& create(const Request& request, Requester* requester) {
    void* const memory =
        Recycler::local().allocate(sizeof(Exchange) + request.key.size() + request.line.size());
    auto* const exchange = new (memory) Exchange(request, requester);
    // std::ranges::copy would go a byte at a time.
    request.key.copy(exchange->text(), request.key.size());
    request.line.copy(exchange->text() + request.key.size(), request.line.size());
    return *exchange;
  }

  void destroy() {
    const std::size_t allocated = sizeof(Exchange) + key_size_ + line_size_;
    this->~Exchange();
    Recycler::local().release(this, allocated);
  }

  [[nodiscard]] std::string_view key() { return {text(), key_size_}; }
  [[nodiscard]] std::string_view line() { return {text() + key_size_, line_size_}; }
  [[nodiscard]] Verb verb() { return verb_of(traits.command, line()); }
  [[nodiscard]] bool at_backend() const { return state == State::sent || state == State::resent; }

  // The requester's part.
  Requester* requester;  // Null once abandoned.
  Exchange* next_of_requester = nullptr;
  Bytes reply;
  RequestTraits traits;
  Position position = 0;
  // Of a client's data while sent, and of the expected reply while shed. An errand numbers its requests here.
  std::uint32_t size = 0;
  State state = State::sent;
  bool failed : 1 = false;      // Done without an answer from its backend.
  bool ends_burst : 1 = false;  // The last of the requests that arrived together.
  bool is_repeat : 1 = false;   // It fetches a key that was just asked for.

  // The backend's part.
  bool ends_line = false;  // The last key of a merged retrieval, after which END follows.
  Exchange* next_of_backend = nullptr;
  TimePoint deadline = never;

  // The requester's too, but it fits here.
  Stamp started;  // For a client's request.

 private:
  Exchange(const Request& request, Requester* owner)
      : requester(owner),
        traits(request.traits),
        size(static_cast<std::uint32_t>(request.data.size())),
        key_size_(static_cast<std::uint16_t>(request.key.size())),
        line_size_(static_cast<std::uint16_t>(request.line.size())) {}

  char* text() { return reinterpret_cast<char*>(this + 1); }

  std::uint16_t key_size_;
  std::uint16_t line_size_;
};

using RequesterQueue = LinkedQueue<Exchange, &Exchange::next_of_requester>;
using BackendQueue = LinkedQueue<Exchange, &Exchange::next_of_backend>;

}  // namespace mcring
