#include "protocol/binary_replies.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.h"

namespace mcring {
namespace {

using binary::Action;
using binary::Status;

// memcached's words.
std::string_view words_for(Status status) {
  switch (status) {
    case Status::success: return {};
    case Status::not_found: return "Not found";
    case Status::exists: return "Data exists for key.";
    case Status::too_large: return "Too large.";
    case Status::invalid: return "Invalid arguments";
    case Status::not_stored: return "Not stored.";
    case Status::not_a_number: return "Non-numeric server-side value for incr or decr";
    case Status::auth_failure: return "Auth failure.";
    case Status::unknown_command: return "Unknown command";
    default: return "Out of memory";
  }
}

// The parts of a reply that says that there is an item.
struct Item {
  std::uint32_t flags = 0;
  std::size_t size = 0;
  std::uint64_t token = 0;
};

// Reads the number after one character, which is a space or the letter of a flag.
template <typename Number>
const char* read_next(const char* before, std::string_view text, Number& number) {
  return std::from_chars(std::min(before + 1, text.end()), text.end(), number).ptr;
}

// VALUE KEY FLAGS SIZE TOKEN
Item item_of_value(std::string_view text, std::string_view key) {
  Item item;
  const char* const after_key =
      text.begin() + std::min(std::string_view("VALUE ").size() + key.size(), text.size());
  read_next(read_next(read_next(after_key, text, item.flags), text, item.size), text, item.token);
  return item;
}

// VA SIZE or HD, and then the flags in the order that they were asked for.
Item item_of_meta(std::string_view text) {
  Item item;
  const char* cursor = text.begin() + 2;
  if (text.starts_with("VA")) cursor = read_next(cursor, text, item.size);
  if (std::string_view(cursor, text.end()).starts_with(" f"))
    cursor = read_next(cursor + 1, text, item.flags);
  if (std::string_view(cursor, text.end()).starts_with(" c")) read_next(cursor + 1, text, item.token);
  return item;
}

class PacketWriter {
 public:
  PacketWriter(const binary::Envelope& envelope, std::uint64_t salt, OutputQueue& output)
      : envelope_(envelope), operation_(envelope.operation()), salt_(salt), output_(output) {}

  void write_answer(Status status, std::string_view body = {}) {
    if (status == Status::success && operation_.is_quiet) return;
    write(status, 0, {}, body.empty() ? words_for(status) : body);
  }

  void write_miss(std::string_view key) {
    if (operation_.is_quiet) return;
    if (operation_.returns_key) return write(Status::not_found, 0, key, {});
    write_answer(Status::not_found);
  }

  void write_hit(const Item& item, std::string_view key, Bytes text) {
    const boost::endian::big_uint32_t flags = item.flags;
    text.view = value_in(text.view, item);
    begin(Status::success, salted(item), bytes_of(flags), operation_.returns_key ? key : "",
          text.view.size());
    output_.append(std::move(text));
  }

  void write_outcome(std::string_view text) {
    if (text.starts_with("HD") || text.starts_with("VA") || text.starts_with("OK"))
      return write_success(text);
    if (text.starts_with("NF")) return write_answer(Status::not_found);
    if (text.starts_with("EX")) return write_answer(Status::exists);
    if (text.starts_with("STORED")) return write_answer(Status::success);
    if (!text.starts_with("NS") && !text.starts_with("NOT_STORED")) return write_error(text);
    if (operation_.action == Action::add) return write_answer(Status::exists);
    write_answer(operation_.action == Action::replace ? Status::not_found : Status::not_stored);
  }

  [[gnu::noinline]] void write_error(std::string_view text) {
    const auto says = [&](std::string_view words) { return text.contains(words); };
    if (says("too large")) return write_answer(Status::too_large);
    if (says("non-numeric")) return write_answer(Status::not_a_number);
    if (says("flush_all not allowed")) return write_answer(Status::auth_failure);
    text = text.substr(0, text.find(crlf));
    const std::string_view kind = take_word(text);
    skip_spaces(text);
    if (kind == "ERROR") return write_answer(Status::unknown_command);
    write_answer(kind == "CLIENT_ERROR" ? Status::invalid : Status::no_memory, text);
  }

  [[gnu::noinline]] void write_stats(std::string_view text) {
    if (text.starts_with("SERVER_ERROR")) return write_error(text);
    while (take_word(text) == "STAT") {
      const std::string_view name = take_word(text);
      skip_spaces(text);
      const std::string_view value = text.substr(0, text.find(crlf));
      write(Status::success, 0, name, value);
      text.remove_prefix(std::min(text.size(), value.size() + crlf.size()));
    }
    write_answer(Status::success);
  }

 private:
  template <typename Plain>
  static std::string_view bytes_of(const Plain& plain) {
    return {reinterpret_cast<const char*>(&plain), sizeof plain};
  }

  static std::string_view value_in(std::string_view text, const Item& item) {
    text.remove_suffix(crlf.size());
    return text.substr(text.size() - std::min(item.size, text.size()));
  }

  [[nodiscard]] std::uint64_t salted(const Item& item) const {
    return item.token == 0 ? 0 : item.token + salt_;
  }

  void write_success(std::string_view text) {
    if (operation_.is_quiet) return;
    const Item item = item_of_meta(text);
    if (!text.starts_with("VA")) return write(Status::success, salted(item), {}, {});
    std::string_view digits = value_in(text, item);
    const boost::endian::big_uint64_t count = parse_number<std::uint64_t>(take_word(digits)).value_or(0);
    write(Status::success, salted(item), {}, bytes_of(count));
  }

  void begin(Status status, std::uint64_t token, std::string_view extras, std::string_view key,
             std::size_t value_size) {
    const binary::Header header{binary::reply_magic,
                                envelope_.opcode,
                                static_cast<std::uint16_t>(key.size()),
                                static_cast<std::uint8_t>(extras.size()),
                                0,
                                static_cast<std::uint16_t>(status),
                                static_cast<std::uint32_t>(extras.size() + key.size() + value_size),
                                envelope_.opaque,
                                token};
    output_.append(bytes_of(header));
    output_.append(extras);
    output_.append(key);
  }

  void write(Status status, std::uint64_t token, std::string_view key, std::string_view value) {
    begin(status, token, {}, key, value.size());
    output_.append(value);
  }

  const binary::Envelope& envelope_;
  const binary::Operation& operation_;
  std::uint64_t salt_;
  OutputQueue& output_;
};

}  // namespace

[[gnu::noinline, gnu::flatten]] void write_binary_reply(const binary::Envelope& envelope, Command command,
                                                        std::string_view key, std::uint64_t salt, Bytes text,
                                                        OutputQueue& output) {
  PacketWriter writer(envelope, salt, output);
  const std::string_view reply = text.view;
  if (fetches_value(command)) {
    const std::string_view client_key = envelope.key_size > 0 ? envelope.client_key() : key;
    if (reply.empty() || reply.starts_with("EN")) return writer.write_miss(client_key);
    if (!reply.starts_with("VA") && !reply.starts_with("HD")) return writer.write_error(reply);
    return writer.write_hit(is_retrieval(command) ? item_of_value(reply, key) : item_of_meta(reply),
                            client_key, std::move(text));
  }
  if (command == Command::stats) return writer.write_stats(reply);
  if (command == Command::answer || command == Command::close)
    return writer.write_answer(envelope.status, reply);
  writer.write_outcome(reply);
}

}  // namespace mcring
