// A memcached in simulated time, with the commands that mcring and the simulated clients send.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "world.h"

namespace mcring::sim {

[[nodiscard]] inline bool is_hot_copy(std::string_view key) {
  return key.starts_with("mcring:default:c:");
}

class Server {
 public:
  struct Item {
    std::string value;
    std::uint32_t flags = 0;
    std::int64_t expires = 0;  // By the server's clock; 0 for never.
    std::uint64_t cas = 0;
    std::string writer;
  };

  struct Command {
    std::vector<std::string> words;
    std::string data;
    std::string sender;
    TimePoint decided;  // When its sender queued it.

    [[nodiscard]] std::optional<std::string_view> flag(char letter) const;
  };

  Server(World& world, std::string called, Address at)
      : name(std::move(called)), address(std::move(at)), world_(world), clock_phase_(world.up_to(1s)) {}

  // Cuts the first command off `bytes`.
  [[nodiscard]] static Command take_command(std::string_view& bytes);

  [[nodiscard]] std::string execute(const Command& command);
  [[nodiscard]] std::string dump();
  [[nodiscard]] Item* find(const std::string& key);

  void store(const std::string& key, Item item);
  void evict_one();
  void flush() { items_.clear(); }
  void stop();

  [[nodiscard]] bool is_frozen() const { return world_.now() < frozen_until; }

  [[nodiscard]] bool is_well() const { return running && !cut_off && !is_frozen(); }

  const std::string name;
  const Address address;
  bool running = true;
  unsigned incarnation = 0;
  TimePoint frozen_until = long_ago;
  bool cut_off = false;  // It keeps its items, but connections to it are reset.
  bool denies_dumps = false;
  bool denies_flushes = false;
  Duration distance{};  // Added to each reply.

 private:
  [[nodiscard]] std::int64_t clock() const;
  [[nodiscard]] std::int64_t expiry(std::string_view life) const;
  [[nodiscard]] std::string retrieve(const Command& command);
  [[nodiscard]] std::string classic_store(const Command& command);
  [[nodiscard]] std::string classic_change(const Command& command);
  [[nodiscard]] std::string meta(const Command& command);
  [[nodiscard]] std::string meta_set(const Command& command, Item* old);
  [[nodiscard]] std::string meta_reply(const Command& command, std::string_view code, const Item* item) const;

  World& world_;
  Duration clock_phase_;
  std::map<std::string, Item> items_;
  std::uint64_t last_cas_ = 0;
};

}  // namespace mcring::sim
