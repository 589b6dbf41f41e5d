// Decides from successive readings of a file when it has changed and come to rest.
// Comparing contents catches every way of replacing a file, which inotify does not.
#pragma once

#include <cstdint>
#include <string>

namespace mcring {

struct Reading {
  bool readable = true;
  std::string text;  // The contents, or why they could not be read.

  bool operator==(const Reading&) const = default;
};

class ChangeDetector {
 public:
  // The first part of a list of backends is a valid file too, so a writer gets time to finish.
  static constexpr int readings_at_rest = 7;

  explicit ChangeDetector(const Reading& first) : handled_(first), previous_(first) {}

  // True once for a new reading, when it has come often enough in a row.
  [[nodiscard]] bool settled(const Reading& reading) {
    if (reading != previous_) {
      previous_ = reading;
      repeats_ = 0;
    }
    return ++repeats_ >= readings_at_rest && changed(reading);
  }

  // The same without the wait.
  [[nodiscard]] bool changed(const Reading& reading) {
    if (reading == handled_) return false;
    handled_ = reading;
    return true;
  }

  [[nodiscard]] bool has_handled(const Reading& reading) const { return reading == handled_; }

 private:
  Reading handled_;
  Reading previous_;
  std::int64_t repeats_ = 0;
};

}  // namespace mcring
