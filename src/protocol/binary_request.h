// Turns one binary packet into the request that does the same in text.
#pragma once

#include <string_view>

#include "protocol/binary_packet.h"
#include "protocol/parsing.h"
#include "protocol/request.h"

namespace mcring {

class BinaryRequest {
 public:
  // Starts `out`, with an envelope.
  BinaryRequest(const binary::Header& header, RequestStorage& storage, Request& out);

  [[nodiscard]] binary::Action action() const { return storage_.envelope.operation().action; }

  // The parts must have the sizes that the action takes.
  void translate(std::string_view extras, std::string_view key, std::string_view value);

  void answer(binary::Status status, std::string_view body = {});
  [[nodiscard]] Parsed hang_up(binary::Status status);
  [[nodiscard]] Parsed erase_silently(std::string_view key);

 private:
  void take_key(std::string_view key);
  void start_meta(Command command, std::string_view verb);
  void add_flag(char letter, std::uint64_t number);
  void finish_meta();
  void fetch(std::string_view extras);
  void store(std::string_view extras, std::string_view value);
  void store_classically(std::string_view extras);
  void count(std::string_view extras);
  void broadcast(std::string_view extras, std::string_view group);

  std::uint64_t token_;
  RequestStorage& storage_;
  Request& out_;
  bool base64_ = false;
};

// What a key is called on the backends if no line of text can hold it. It is a stored format.
[[nodiscard]] std::string_view spell_unnameable(std::string_view key, KeyStorage& storage);

}  // namespace mcring
