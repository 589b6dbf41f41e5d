// The load's options, which come as NAME=VALUE.
#pragma once

#include <map>
#include <stdexcept>
#include <string>

struct Options {
  Options(int count, char** arguments) {
    for (int index = 1; index < count; ++index) {
      const std::string argument = arguments[index];
      const auto equals = argument.find('=');
      given_[argument.substr(0, equals)] = argument.substr(equals + 1);
    }
    // These are defaults.
    take("port", port, 0);
    take("conns", conns, 64);
    take("depth", depth, 1);
    take("multi", multi, 1);
    take("value", value, 100);
    take("key", key, 21);
    take("keys", keys, 100'000);
    take("seed", seed, 1);
    take("hottest", hottest, 0);
    take("sets", sets, 0.1);
    take("zipf", zipf, 0);
    take("seconds", seconds, 2);
    take("requests", requests, 1e18);
    take("meta", meta, 0);
    take("binary", binary, 0);
    take("misses", misses, 0);
    take("reconnect", reconnect, 0);
    take("tls", tls, 0);
    take("fill", fill, 0);
    read = take_text("read", "get");
    write = take_text("write", "set");
    path = take_text("path", "");
    if (!given_.empty()) throw std::invalid_argument("unknown option " + given_.begin()->first);
  }

  std::size_t port, conns, depth, multi, keys, seed;
  std::size_t value, key;  // Their sizes.
  std::size_t hottest;     // The key that Zipf's law starts at.
  double sets;             // The share of requests that are writes.
  double zipf, seconds, requests;
  bool meta, binary, tls;
  bool misses;        // It reads keys that are absent.
  bool reconnect;     // After each reply.
  bool fill;          // It stores each key once, and its counter if `write` needs one.
  std::string read;   // get, gets or gat
  std::string write;  // set, noreply, add, replace, append, cas, incr, touch or delete
  std::string path;   // Of a Unix socket, in place of the port.

 private:
  std::string take_text(const std::string& name, const std::string& otherwise) {
    const auto found = given_.extract(name);
    return found ? found.mapped() : otherwise;
  }

  template <typename Number>
  void take(const std::string& name, Number& number, double otherwise) {
    const std::string text = take_text(name, "");
    number = static_cast<Number>(text.empty() ? otherwise : std::stod(text));
  }

  std::map<std::string, std::string> given_;
};
