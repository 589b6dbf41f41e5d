// Clients and backends of a worker, joined without sockets. The test plays the far ends.
#pragma once

#include <deque>
#include <string>

#include "proxy/backend_pipeline.h"
#include "proxy/client_pipeline.h"
#include "support/buffers.h"
#include "support/catch.h"

namespace mcring::test {

inline constexpr std::string_view unavailable = "SERVER_ERROR backend unavailable\r\n";

class WiredBackend final : public Link {
 public:
  std::string requests() { return drain(pipeline.release()); }

  bool reply(std::string_view bytes, TimePoint now = {}) {
    feed(input_, bytes);
    return pipeline.receive(input_, now);
  }

  Admission enqueue(Exchange& exchange, Payload payload, TimePoint deadline) override {
    return down ? Admission::refused : pipeline.enqueue(exchange, payload, deadline);
  }

  [[nodiscard]] bool is_down() const override { return down; }

  BackendPipeline pipeline{0};  // Without a salt.
  bool down = false;

 private:
  InputBuffer input_;
};

// Backends are named by their number, which is also their port.
inline std::shared_ptr<const Placement> placement_of(std::size_t first, std::size_t count) {
  RingConfig ring{.virtual_nodes = 16};
  for (std::size_t number = first; number < first + count; ++number) {
    ring.backends.push_back({std::to_string(number), {.port = static_cast<std::uint16_t>(number)}});
  }
  return std::make_shared<const Placement>(ring);
}

class WiredPool final : private Backends {
 public:
  explicit WiredPool(std::size_t count) : backends_(count) { grant(Stage::stable, placement_of(0, count)); }
  WiredPool(const WiredPool&) = delete;
  WiredPool& operator=(const WiredPool&) = delete;
  ~WiredPool() {
    for (WiredBackend& backend : backends_) backend.pipeline.fail_all(Failure::backend_down);
  }

  void grant(Stage stage, std::shared_ptr<const Placement> from,
             std::shared_ptr<const Placement> to = nullptr, TimePoint until = never) {
    const PoolConfig defaults;
    const Topology::Settings settings{
        .timeout = defaults.timeout, .max_value_size = defaults.max_value_size, .stage = stage, .near = near};
    router.accept(
        {std::make_shared<const Topology>(settings, Topology::RingInUse{std::move(from), 1},
                                          Topology::RingInUse{std::move(to), 2}, Aliases{}, marks, spread),
         until});
  }

  WiredBackend& operator[](NodeId node) { return backends_[node]; }

  // The `nth` key that belongs to a node.
  [[nodiscard]] std::string key(NodeId node, int nth = 0) const {
    for (int number = 0;; ++number) {
      std::string key = "k" + std::to_string(number);
      if (router.view()->topology->route(key).from == node && nth-- == 0) return key;
    }
  }

 private:
  std::vector<Link*> connect(const Topology::Node& node, Duration /*timeout*/) override {
    return {&backends_[node.address.port]};
  }
  void keep_only(const std::vector<const Topology*>& in_use) override { topologies_in_use = in_use.size(); }
  void wake_router() override {}

  void wake_clients() override {}
  [[nodiscard]] std::vector<Stat> own_stats(PoolReply::Topic /*topic*/) const override { return {}; }

  std::deque<WiredBackend> backends_;

 public:
  // These three are for the next grant.
  Marks marks;
  Spread spread;
  std::shared_ptr<const NearTerms> near;

  std::size_t topologies_in_use = 0;
  Router router{*this, 1};
  Entrance entrance{{&router}};
};

class WiredClient {
 public:
  explicit WiredClient(WiredPool& pool) : pipeline(pool.entrance, 0, [] {}), router_(pool.router) {}

  void send(std::string_view bytes, TimePoint now = {}) {
    feed(input_, bytes);
    pipeline.dispatch(input_, now);
    static_cast<void>(router_.run(now, {}));
  }

  // Reads what is ready, which lets held-back requests go on.
  std::string replies(TimePoint now = {}) {
    static_cast<void>(router_.run(now, {}));
    std::string bytes = drain(pipeline.collect());
    send("", now);
    return bytes;
  }

  ClientPipeline pipeline;

 private:
  Router& router_;
  InputBuffer input_;
};

// Shows the client enough small replies that its window opens fully.
inline void warm_up(WiredPool& pool, WiredClient& client) {
  client.send("get" + repeat(" " + pool.key(0), 96) + "\r\n");
  do {
    pool[0].requests();
    REQUIRE(pool[0].reply("END\r\n"));
  } while (client.replies().empty());
}

inline std::string value(const std::string& key, const std::string& data) {
  return "VALUE " + key + " 0 " + std::to_string(data.size()) + "\r\n" + data + "\r\n";
}

}  // namespace mcring::test
