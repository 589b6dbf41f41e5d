// What must hold inside the pool, whatever its clients happen to see.
#pragma once

#include <map>
#include <string>

#include "board/board.h"
#include "history.h"
#include "network.h"

namespace mcring::sim {

// Whether two proxies may route by these at the same time.
[[nodiscard]] bool are_neighbours(const Board& first, const Board& second);

// Excuses the values that are copied late or without their lock, which is a stated limit.
class CopyWatch {
 public:
  CopyWatch(Network& network, History& history) : network_(network), history_(history) {}

  void before(Server& server, const Server::Command& command);

 private:
  Network& network_;
  History& history_;
  std::map<std::pair<std::string, std::string>, std::string>
      sources_;  // By sender and value: the key fetched.
};

}  // namespace mcring::sim
