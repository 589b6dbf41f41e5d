// One request to one backend, and its reply. It stays on one worker thread, in recycled memory.
//
//   requester's queue (reply order)  -->  Exchange  <--  backend's queue (wire order)
//
// The requester owns it. One that goes away abandons it, and the backend then frees it in its turn.
#pragma once

#include <boost/endian/arithmetic.hpp>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/latency.h"
#include "base/linked_queue.h"
#include "base/text.h"
#include "protocol/binary_packet.h"
#include "protocol/known_item.h"
#include "protocol/reply.h"
#include "protocol/request.h"
#include "protocol/verb.h"
#include "ring/key_hash.h"

namespace mcring {

struct Exchange;

enum class Failure : std::uint8_t {
  backend_down,
  connection_lost,  // The backend may answer on a new connection.
  copy_left,        // The owner has taken the write, so there is nothing to delete there.
};

// Whoever waits for exchanges. Exactly one of these is called for each that a backend takes.
// They must not call back into that backend.
class Requester {
 public:
  // For a retrieval the reply is a VALUE, or an END without bytes. `now` is after it arrived.
  virtual void on_reply(Exchange& exchange, ReplyKind kind, const Payload& reply, TimePoint now) = 0;
  // The request may or may not have taken effect.
  virtual void on_failure(Exchange& exchange, Failure failure) = 0;
  // Whose requests this one must keep its order with.
  [[nodiscard]] virtual const Requester* client_of(const Exchange& /*exchange*/) const { return this; }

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

  // Copies the key, line and envelope of the request, but not its data.
  [[nodiscard]] static Exchange& create(const Request& request, Requester* requester) {
    // NOLINTNEXTLINE(misc-const-correctness): the exchange is built in it.
    void* const memory =
        Recycler::local().allocate(sizeof(Exchange) + request.key.size() + request.line.size() +
                                   request.envelope.size() + salt_size(request.traits));
    auto* const exchange = new (memory) Exchange(request, requester);
    copy_short(request.key, exchange->text());
    request.line.copy(exchange->text() + request.key.size(), request.line.size());
    if (!request.envelope.empty()) {
      request.envelope.copy(exchange->after_line(), request.envelope.size());
      exchange->verb = exchange->envelope().operation().verb;
    }
    exchange->set_salt(0);
    return *exchange;
  }

  // Another for the same request.
  [[nodiscard]] Exchange& twin() {
    return create({traits, key(), line(), {}, {after_line(), envelope_size_}}, requester);
  }

  void destroy() {
    const std::size_t allocated =
        sizeof(Exchange) + key_size_ + line_size_ + envelope_size_ + salt_size(traits);
    this->~Exchange();
    Recycler::local().release(this, allocated);
  }

  // For whoever has taken it on. One that was abandoned ends here.
  void answer(ReplyKind kind, const Payload& bytes, TimePoint now) {
    if (requester == nullptr) return destroy();
    requester->on_reply(*this, kind, bytes, now);
  }

  void fail(Failure failure) {
    if (requester == nullptr) return destroy();
    requester->on_failure(*this, failure);
  }

  [[nodiscard]] std::string_view key() { return {text(), key_size_}; }
  [[nodiscard]] std::string_view line() { return {text() + key_size_, line_size_}; }
  [[nodiscard]] bool has_envelope() const { return envelope_size_ > 0; }
  [[nodiscard]] binary::Envelope& envelope() { return *reinterpret_cast<binary::Envelope*>(after_line()); }
  // What is still to be added to the token in its reply. A client's writer does that, which saves a copy.
  [[nodiscard]] std::uint64_t salt() { return traits.wants_token ? stored_salt().value() : 0; }
  void set_salt(std::uint64_t salt) {
    if (traits.wants_token) stored_salt() = salt;
  }
  [[nodiscard]] bool is_simple_read() { return mcring::is_simple_read(traits, line(), has_envelope()); }
  // For two reads of one key.
  [[nodiscard]] bool asks_the_same(Exchange& other) {
    return traits.command == other.traits.command && traits.key_echo == other.traits.key_echo &&
           line() == other.line();
  }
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
  Verb verb;
  std::uint8_t leg = 0;         // Which of its client's pools it is for.
  bool failed : 1 = false;      // Done without an answer from its backend.
  bool ends_burst : 1 = false;  // The last of the requests that arrived together.
  bool is_repeat : 1 = false;   // It fetches a key that was just asked for.

  bool is_free : 1 = false;  // A read that costs no fetch of its own, which the sketch of hot keys must know.

  // The backend's part.
  bool ends_line : 1 = false;  // The last key of a merged retrieval, after which END follows.
  bool has_follower : 1 =
      false;  // The next in its queue is a read that is not sent, and takes this one's reply.
  Exchange* next_of_backend = nullptr;
  TimePoint deadline = never;

  // The requester's too, but it fits here.
  Stamp started;  // For a client's request.

 private:
  using StoredSalt = boost::endian::native_uint64_t;  // It needs no alignment.

  Exchange(const Request& request, Requester* owner)
      : requester(owner),
        traits(request.traits),
        size(static_cast<std::uint32_t>(request.data.size())),
        verb(verb_of(request.traits.command, request.line)),
        key_size_(request.key.size() & 0xffU),
        line_size_(request.line.size() & 0xfffU),
        envelope_size_(request.envelope.size() & 0xfffU) {}

  char* text() { return reinterpret_cast<char*>(this + 1); }
  char* after_line() { return text() + key_size_ + line_size_; }
  StoredSalt& stored_salt() { return *reinterpret_cast<StoredSalt*>(after_line() + envelope_size_); }
  static std::size_t salt_size(const RequestTraits& traits) {
    return traits.wants_token ? sizeof(StoredSalt) : 0;
  }

  std::uint32_t key_size_ : 8;
  std::uint32_t line_size_ : 12;
  std::uint32_t envelope_size_ : 12;
};

// With a usual key it then takes two cache lines.
static_assert(sizeof(Exchange) <= 88);

using RequesterQueue = LinkedQueue<Exchange, &Exchange::next_of_requester>;
using BackendQueue = LinkedQueue<Exchange, &Exchange::next_of_backend>;

}  // namespace mcring
