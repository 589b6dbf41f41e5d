// Deletes keys on one backend, a batch at a time.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "board/messenger.h"
#include "handoff/dump.h"

namespace mcring {

class Eraser {
 public:
  enum class Outcome : std::uint8_t { working, done, failed };

  using NextKey = std::function<std::optional<std::string>()>;

  explicit Eraser(Messenger& messenger) : messenger_(messenger) {}

  // While it is working, call it again when woken.
  [[nodiscard]] Outcome run(const Address& backend, const NextKey& next_key);
  [[nodiscard]] Outcome run(const Address& backend, Dump& dump);
  [[nodiscard]] bool is_working() const { return response_ != nullptr; }

 private:
  Messenger& messenger_;
  std::shared_ptr<const Response> response_;
};

}  // namespace mcring
