// Decides from successive readings of a file when it has changed and come to rest.
// Comparing contents catches every way of replacing a file, which inotify does not.
#pragma once

#include <string>

namespace mcring {

// The contents of a file, or why it could not be read.
struct Reading {
  bool readable = true;
  std::string text;

  bool operator==(const Reading&) const = default;
};

class ChangeDetector {
 public:
  explicit ChangeDetector(const Reading& first) : handled_(first), previous_(first) {}

  // True once for each new reading that comes twice in a row, so a file being written is left alone.
  [[nodiscard]] bool settled(const Reading& reading) {
    if (reading == previous_) return changed(reading);
    previous_ = reading;
    return false;
  }

  // The same without the wait.
  [[nodiscard]] bool changed(const Reading& reading) {
    if (reading == handled_) return false;
    handled_ = previous_ = reading;
    return true;
  }

 private:
  Reading handled_;
  Reading previous_;
};

}  // namespace mcring
