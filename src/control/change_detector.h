// Decides from successive readings of a file when it has changed and come to rest.
// Comparing contents catches every way of replacing a file, which inotify does not.
#pragma once

#include <cstdint>
#include <string>

namespace mcring {

struct Reading {
  bool readable = true;
  std::string text;  // The contents, or why they could not be read.
  std::uint64_t inode = 0;

  bool operator==(const Reading&) const = default;
};

class ChangeDetector {
 public:
  explicit ChangeDetector(const Reading& first) : handled_(first), previous_(first) {}

  // True once for new contents, when they have stayed the same for some readings.
  [[nodiscard]] bool settled(const Reading& reading) {
    if (reading != previous_) {
      previous_ = reading;
      repeats_ = 0;
      return false;
    }
    // The first part of a list of backends is a valid file too, so a writer in place gets time to finish.
    const bool swapped = reading.readable && reading.inode != handled_.inode;
    return ++repeats_ >= (swapped ? 1 : 6) && changed(reading);
  }

  // The same without the wait.
  [[nodiscard]] bool changed(const Reading& reading) {
    if (reading == handled_) return false;
    const bool differs = reading.text != handled_.text;
    handled_ = reading;
    return differs;
  }

 private:
  Reading handled_;
  Reading previous_;
  std::uint64_t repeats_ = 0;
};

}  // namespace mcring
