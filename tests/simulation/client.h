// A client, and its end of the proxy: mcring's own ClientPipeline. It sends a few commands at a time.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "history.h"
#include "protocol/reply.h"
#include "proxy/client_pipeline.h"

namespace mcring::sim {

struct Workload {
  History& history;
  std::vector<std::string> hot_keys;
  std::vector<std::string> cold_keys;       // Only a sweep moves most of these.
  std::vector<std::string> untouched_keys;  // Stored once, and read at the end.
  std::vector<std::string> counters;
  Duration longest_thought{};
  bool has_favourite = false;  // The first hot key, which is mostly read.
  bool flushes = false;
  bool running = false;
  unsigned clients = 0;
  unsigned restarts = 0;
  std::size_t untouched_hits = 0;
};

class Client {
 public:
  Client(const Thread& thread, Router& router, Workload& workload);

  void wake() { session_.wake(); }
  void fill();
  void read_everything();
  void leave() { leaving_ = true; }
  [[nodiscard]] bool idle() const { return pending_.empty(); }

 private:
  enum class Verb : std::uint8_t { get, gets, gat, meta_get, set, add, cas, erase, touch, incr, flush };

  struct Token {
    std::string key;
    std::uint64_t value = 0;
    std::string digits;
    unsigned restarts =
        0;  // Of backends, before it was asked for. One memcached too counts anew after a restart.
  };

  struct Pending {
    Verb verb;
    Operation* operation;
    Token compared;  // By a `cas`.
    unsigned restarts = 0;
  };

  [[nodiscard]] TimePoint think();
  void send_any(const std::string& key);
  void send(Verb verb, const std::string& key);
  void send_line(const std::string& request);
  [[nodiscard]] TimePoint run_session();
  void judge(const Pending& pending, const Reply& reply);
  void judge_value(const Pending& pending, const Reply& reply);

  const Thread& thread_;
  Workload& workload_;
  unsigned number_;
  InputBuffer input_;
  std::deque<Pending> pending_;
  bool expecting_end_ = false;
  bool leaving_ = false;
  Token token_;
  Alarm session_;
  Alarm thought_;
  Entrance entrance_;
  ClientPipeline pipeline_;
};

}  // namespace mcring::sim
