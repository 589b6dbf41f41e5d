// One client of two backends, for tests that give each step of a plan in full.
#pragma once

#include <map>

#include "support/wired_pool.h"

namespace mcring::test {

struct ScriptedPool {
  // Lines end in '|'. Each letter of `words` stands for its text.
  [[nodiscard]] std::string expand(const std::string& text) const {
    std::string bytes;
    for (const char letter : text) bytes += words.contains(letter) ? words.at(letter) : std::string{letter};
    return bytes;
  }

  // The next that happens is that `node` is sent `request`.
  void step(NodeId node, const std::string& request, const std::string& reply) {
    CHECK(pool[1 - node].requests().empty());
    CHECK(pool[node].requests() == expand(request));
    REQUIRE(pool[node].reply(expand(reply), now));
    heard += client.replies(now);
  }

  void send(const std::string& requests) { client.send(expand(requests), now); }
  [[nodiscard]] bool has_heard(const std::string& replies) {
    const std::string all = std::exchange(heard, {}) + client.replies(now);
    UNSCOPED_INFO(all);
    return all == expand(replies);
  }
  [[nodiscard]] bool is_quiet() { return pool[0].requests().empty() && pool[1].requests().empty(); }

  WiredPool pool{2};
  WiredClient client{pool};
  std::string key = pool.key(0);
  std::map<char, std::string> words{{'|', "\r\n"}, {'$', key}};
  TimePoint now;
  std::string heard;
};

}  // namespace mcring::test
