// Clients and backends of a worker, joined without sockets. The test plays the far ends.
#pragma once

#include <deque>
#include <string>

#include "proxy/client_pipeline.h"
#include "support/buffers.h"
#include "support/catch.h"

namespace mcring::test {

class WiredBackend {
 public:
  std::string requests() { return drain(pipeline.release()); }

  bool reply(std::string_view bytes) {
    feed(input_, bytes);
    return pipeline.receive(input_);
  }

  BackendPipeline pipeline;
  bool down = false;

 private:
  InputBuffer input_;
};

class WiredPool final : public Backends {
 public:
  explicit WiredPool(std::size_t count) : topology_(config(count)), backends_(count) {}

  WiredBackend& operator[](NodeId node) { return backends_[node]; }

  // The `nth` key that belongs to a node.
  [[nodiscard]] std::string key(NodeId node, int nth = 0) const {
    for (int number = 0;; ++number) {
      std::string key = "k" + std::to_string(number);
      if (topology_.owner(topology_.position(key)) == node && nth-- == 0) return key;
    }
  }

  [[nodiscard]] const Topology& topology() const override { return topology_; }
  [[nodiscard]] std::vector<Stat> own_stats(PoolReply::Topic /*topic*/) const override { return {}; }

  Admission send(NodeId node, unsigned /*lane*/, Exchange& exchange, Payload payload,
                 TimePoint deadline) override {
    WiredBackend& backend = backends_[node];
    return backend.down ? Admission::refused : backend.pipeline.enqueue(exchange, payload, deadline);
  }

 private:
  static PoolConfig config(std::size_t count) {
    PoolConfig pool{.virtual_nodes = 16};
    while (pool.backends.size() < count) pool.backends.push_back({std::to_string(pool.backends.size()), {}});
    return pool;
  }

  Topology topology_;
  std::deque<WiredBackend> backends_;
};

class WiredClient {
 public:
  explicit WiredClient(WiredPool& pool) : pipeline(pool, 0, [] {}) {}

  void send(std::string_view bytes, TimePoint now = {}) {
    feed(input_, bytes);
    pipeline.dispatch(input_, now);
  }

  // Reads what is ready, which lets held-back requests go on.
  std::string replies() {
    std::string bytes = drain(pipeline.collect());
    send("");
    return bytes;
  }

  ClientPipeline pipeline;

 private:
  InputBuffer input_;
};

// Shows the client enough small replies that its window opens fully.
inline void warm_up(WiredPool& pool, WiredClient& client) {
  for (int round = 0; round < 3; ++round) {
    client.send("get" + repeat(" " + pool.key(0), 32) + "\r\n");
    pool[0].requests();
    REQUIRE(pool[0].reply("END\r\n"));
    REQUIRE(client.replies() == "END\r\n");
  }
}

inline std::string value(const std::string& key, const std::string& data) {
  return "VALUE " + key + " 0 " + std::to_string(data.size()) + "\r\n" + data + "\r\n";
}

}  // namespace mcring::test
