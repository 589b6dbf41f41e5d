// One reading of the board from some backends. It fetches the text only of copies that it does not know.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "board/inquiry.h"
#include "board/survey.h"

namespace mcring {

using KnownCopies = std::map<std::uint32_t, Decoded>;  // By fingerprint.

class Poll {
 public:
  Poll(Messenger& messenger, const Addresses& backends, Questions questions, KnownCopies known,
       TimePoint now);

  // Whether the survey is complete. If not, call again when a response comes, and by wake_at().
  [[nodiscard]] bool run(TimePoint now);
  [[nodiscard]] TimePoint wake_at() const { return inquiry_.ends(); }

  [[nodiscard]] Survey& survey() { return survey_; }

 private:
  void fetch_unknown();
  void fill_in_copies();

  Messenger& messenger_;
  std::vector<Address> backends_;
  Questions questions_;
  KnownCopies known_;
  Inquiry inquiry_;
  bool fetching_ = false;
  Survey survey_;
};

}  // namespace mcring
