// The bytes of the load's requests, and the replies that its writes must draw. No write changes what a read
// finds, and a value starts with its key's number, so every reply can be checked.
#pragma once

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <random>
#include <string_view>
#include <vector>

#include "options.h"

struct Header {
  static constexpr std::uint8_t get = 0x00, noop = 0x0a, getkq = 0x0d, gat = 0x1d;

  std::uint8_t magic, opcode;
  std::uint16_t key_size;
  std::uint8_t extras_size, data_type;
  std::uint16_t status;
  std::uint32_t body_size, opaque;
  std::uint64_t token;
};

// In a line, '$' is the key and '#' the size of the data.
struct Write {
  enum class Data : std::uint8_t { none, empty, value };
  struct Text {
    std::string_view line;
    std::string_view reply;  // Empty for a number.
  };
  struct Binary {
    std::uint8_t opcode, extras_size;
    std::uint16_t status;
  };

  std::string_view name;
  char initial;  // In place of the key's own: 'x' is absent, and 'c' a counter.
  Data data;
  Text classic, meta;
  Binary binary;
};

// clang-format off
inline constexpr std::array<Write, 9> writes{{
    {"set", 0, Write::Data::value, {"set $ 0 0 #", "STORED"}, {"ms $ #", "HD"}, {0x01, 8, 0}},
    {"noreply", 0, Write::Data::value, {"set $ 0 0 # noreply"}, {"ms $ # q"}, {0x11, 8, 0}},
    {"add", 0, Write::Data::value, {"add $ 0 0 #", "NOT_STORED"}, {"ms $ # ME", "NS"}, {0x02, 8, 2}},
    {"replace", 0, Write::Data::value, {"replace $ 0 0 #", "STORED"}, {"ms $ # MR", "HD"}, {0x03, 8, 0}},
    {"append", 0, Write::Data::empty, {"append $ 0 0 #", "STORED"}, {"ms $ # MA", "HD"}, {0x0e, 0, 0}},
    {"cas", 0, Write::Data::value, {"cas $ 0 0 # 9007199254740992", "EXISTS"}, {"ms $ # C9007199254740992", "EX"}, {0x01, 8, 2}},
    {"incr", 'c', Write::Data::none, {"incr $ 1", ""}, {"ma $", "HD"}, {0x05, 20, 0}},
    {"touch", 0, Write::Data::none, {"touch $ 0", "TOUCHED"}, {"mg $ T0", "HD"}, {0x1c, 4, 0}},
    {"delete", 'x', Write::Data::none, {"delete $", "NOT_FOUND"}, {"md $", "NF"}, {0x04, 0, 1}},
}};
// clang-format on

class Requests {
 public:
  Requests(const Options& options, std::mt19937_64& random)
      : o_(options),
        write_(writes.at(o_.fill ? 0
                                 : static_cast<std::size_t>(
                                       std::ranges::find(writes, o_.write, &Write::name) - writes.begin()))),
        padding_(o_.value, 'x') {
    for (std::size_t number = 0; number < o_.keys; ++number) {
      std::array<char, 40> name{};
      std::snprintf(name.data(), name.size(), "%07zu:user:%08x", number, static_cast<unsigned>(random()));
      names_.emplace_back(name.data()).resize(std::max(o_.key, stamp_size), 'k');
    }
  }

  [[nodiscard]] bool writes_are_silent() const { return write_.name == "noreply"; }
  [[nodiscard]] bool fits_write(std::uint16_t status) const { return status == write_.binary.status; }
  [[nodiscard]] bool fits_write(std::string_view line) const {
    return text().reply.empty() ? line.find_first_not_of("0123456789") == std::string_view::npos
                                : line == text().reply;
  }

  void add_counter(std::string& out, std::size_t key) const {
    add_name(out.append("set "), key, 'c').append(" 0 0 1\r\n0\r\n");
  }

  void add_write(std::string& out, std::size_t key) const {
    const std::size_t size = write_.data == Write::Data::value ? o_.value : 0;
    if (o_.binary) {
      add_header(out, write_.binary.opcode, key, write_.binary.extras_size, size,
                 write_.name == "cas" ? 1 : 0);
      add_name(out, key, write_.initial);
    } else {
      for (const char letter : text().line) {
        if (letter == '$') add_name(out, key, write_.initial);
        if (letter == '#') out.append(std::to_string(size));
        if (letter != '$' && letter != '#') out.push_back(letter);
      }
      out.append("\r\n");
    }
    if (size > 0) out.append(names_[key], 0, stamp_size).append(padding_, stamp_size);
    if (write_.data != Write::Data::none && !o_.binary) out.append("\r\n");
  }

  // A multi-get asks for the following keys too. In binary it is quiet gets and a noop, as libmemcached and
  // Dalli send it.
  void add_read(std::string& out, std::size_t key) const {
    const char initial = o_.misses ? 'x' : 0;
    if (o_.meta) {
      add_name(out.append("mg "), key, initial).append(" v f t");
      out.append(wants_token_ ? " c\r\n" : (touches_ ? " T0\r\n" : "\r\n"));
    } else if (!o_.binary) {
      out.append(o_.read).append(touches_ ? " 0" : "");
      for (std::size_t part = 0; part < o_.multi; ++part)
        add_name(out.append(" "), (key + part) % o_.keys, initial);
      out.append("\r\n");
    } else if (o_.multi == 1) {
      add_name(add_header(out, touches_ ? Header::gat : Header::get, key, touches_ ? 4 : 0), key, initial);
    } else {
      for (std::size_t part = 0; part < o_.multi; ++part)
        add_name(add_header(out, Header::getkq, key), (key + part) % o_.keys, initial);
      const Header noop{0x80, Header::noop};
      out.append(reinterpret_cast<const char*>(&noop), sizeof noop);
    }
  }

 private:
  static constexpr std::size_t stamp_size = 8;  // A key's number and a colon.

  [[nodiscard]] const Write::Text& text() const { return o_.meta ? write_.meta : write_.classic; }

  std::string& add_name(std::string& out, std::size_t key, char initial) const {
    out.append(names_[key]);
    if (initial != 0) out[out.size() - names_[key].size()] = initial;
    return out;
  }

  std::string& add_header(std::string& out, std::uint8_t opcode, std::size_t key, std::uint8_t extras = 0,
                          std::size_t value = 0, std::uint64_t token = 0) const {
    const std::size_t size = names_[key].size();
    const Header header{0x80,
                        opcode,
                        htons(static_cast<std::uint16_t>(size)),
                        extras,
                        0,
                        0,
                        htonl(static_cast<std::uint32_t>(extras + size + value)),
                        0,
                        token};
    return out.append(reinterpret_cast<const char*>(&header), sizeof header).append(extras, '\0');
  }

  const Options& o_;
  const Write& write_;
  bool wants_token_ = o_.read == "gets";
  bool touches_ = o_.read == "gat";
  std::string padding_;
  std::vector<std::string> names_;
};
