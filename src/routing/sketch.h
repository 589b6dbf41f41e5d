// Finds one thread's hot keys from a sample of its requests. It takes a few thousand samples in a window,
// however busy the thread is. Another thread harvests it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <random>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "protocol/request.h"
#include "routing/heat.h"

namespace mcring {

class Sketch {
 public:
  static constexpr Duration window = std::chrono::milliseconds(500);
  static constexpr std::size_t max_keys = 64;

  enum class Use : std::uint8_t {
    free_read,  // It cost no backend anything.
    fetch,
    owners_fetch,  // No copy could serve it.
    write,
  };

  explicit Sketch(std::uint32_t seed) : random_(seed) {}

  // Call for every request. If true, add() must follow, which never waits.
  [[nodiscard]] bool is_due() { return --countdown_ == 0; }
  void add(std::string_view key, Position position, NodeId owner, Use use);

  // It goes with the next harvest.
  void complain(Complaint complaint);

  // The rates since the last harvest, which was `elapsed` ago.
  [[nodiscard]] Heat harvest(Duration elapsed);

 private:
  // Keys compete for the places of a bucket, as in the Misra-Gries summary. A newcomer counts from 0.
  struct Place {
    KeyId id;
    std::uint32_t votes = 0;
    std::array<std::uint32_t, 4> counts{};  // By use.
    std::uint8_t name_size = 0;
  };

  static constexpr std::size_t place_count = 512;
  static constexpr std::size_t bucket_size = 4;
  using Names = std::array<std::array<char, max_key_size>, place_count>;

  [[nodiscard]] Place* find_place(const KeyId& id);
  [[nodiscard]] char* name_at(const Place& place) {
    return (*names_)[static_cast<std::size_t>(&place - places_.data())].data();
  }

  std::uint32_t countdown_ = 1;
  std::minstd_rand random_;

  std::mutex mutex_;            // For all that follows.
  std::uint32_t interval_ = 1;  // The requests that a sample stands for.
  std::uint32_t samples_ = 0;
  std::uint32_t requests_ = 0;
  std::vector<Place> places_;  // None before the first sample.
  std::unique_ptr<Names> names_;
  std::set<Complaint> complaints_;
  std::vector<OwnerHeat> owners_;  // By node.
};

}  // namespace mcring
