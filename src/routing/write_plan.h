// The steps around a write to a key that is moving, or whose owner has a mark. docs/handoff.pml checks their
// order: change both or neither.
//
//   peek --> lock --> at the new owner? --> fetch, copy, delete --> run --> unlock --> discard, if the lock
//   was lost
//
// It only decides. Its owner sends the requests, and runs the clients' commands.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "board/stage.h"
#include "protocol/own_request.h"
#include "routing/places.h"

namespace mcring {

class WritePlan {
 public:
  enum class Action : std::uint8_t {
    ask,    // Send the requests.
    run,    // Send the clients' commands.
    retry,  // Someone else holds the lock.
    succeed,
    fail,
  };

  struct Step {
    Action action;
    Side side = Side::from;
    std::vector<OwnRequest> requests;
    bool carries_value = false;  // It fetches or copies the item.
  };

  // What holds when a step has ended.
  struct Moment {
    WallTime wall;
    bool may_go_on = true;  // There is time to change the key.
    bool in_time = true;    // What has been answered so far still counts.
  };

  struct Tokens {
    std::uint64_t original;
    std::uint64_t copy;
  };

  // Without `has_commands` it only moves the key. `key` and `places` must outlive it.
  WritePlan(std::string_view key, const Places& places, Stage stage, bool has_commands,
            std::chrono::seconds lease)
      : places_(places),
        from_name_(places.from.name_of(key)),
        to_name_(places.to.name_of(key)),
        lease_(lease),
        stage_(stage),
        has_commands_(has_commands) {}

  [[nodiscard]] Step start();

  // Takes the answers to the last step's requests or commands.
  [[nodiscard]] Step next(std::span<const Answer> answers, const Moment& moment);

  // Deletes the key at both owners, which is always safe, and then fails.
  [[nodiscard]] Step discard();
  [[nodiscard]] bool has_discarded() const { return state_ == State::discarding_to; }

  // A copy may yet arrive, after its lock has gone.
  [[nodiscard]] bool has_copy_in_doubt() const { return state_ == State::copying; }
  // Set if it has copied the item.
  [[nodiscard]] const std::optional<Tokens>& copied() const { return copied_; }

 private:
  enum class State : std::uint8_t {
    peeking,
    locking,
    looking,
    fetching,
    copying,
    deleting,
    running,
    unlocking,
    discarding_from,
    discarding_to
  };

  [[nodiscard]] Step ask(State state, Side side, OwnRequest request);
  [[nodiscard]] Step erase(State state, Side side);
  [[nodiscard]] Step lock();
  [[nodiscard]] Step after_lock(const Answer& answer, const Moment& moment);
  [[nodiscard]] Step go_on(std::span<const Answer> answers, const Moment& moment);
  [[nodiscard]] Step settle();
  [[nodiscard]] Step copy(const Answer& fetched, const Answer& flush_due, WallTime wall);
  [[nodiscard]] Step run(Side side);
  [[nodiscard]] Step unlock();
  [[nodiscard]] Step give_up();

  const Places& places_;
  std::string_view from_name_;
  std::string_view to_name_;
  std::chrono::seconds lease_;
  Stage stage_;
  bool has_commands_;
  State state_ = State::peeking;
  std::optional<std::uint64_t> lock_token_;
  std::uint64_t original_token_ = 0;
  std::optional<Tokens> copied_;
  bool stored_ = false;       // A copy or a command has been sent.
  bool took_refill_ = false;  // By fetching a stale item.
  bool gave_up_ = false;
};

}  // namespace mcring
