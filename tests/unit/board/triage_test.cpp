#include "board/triage.h"

#include "board/timing.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

using namespace std::chrono_literals;
using State = Mark::State;

// A driver that never has to wait, polling a sound backend and a patient.
class Ward final : private Messenger {
 public:
  // Returns how long it took for the patient's mark to change, or the whole limit.
  Duration until_change(Contact contact, Duration limit = 10min) {
    const TimePoint start = now_;
    const Marks before = board_.marks;
    while (board_.marks == before && now_ < start + limit) {
      now_ += timing::poll;
      Survey survey{now_, now_, {{sound_, {}, {}}, {patient_, {}, {contact}}}};
      survey.sightings[0].contact = Contact::answered;
      if (answers_) survey.sightings[1].contact = Contact::answered;
      const Record record(board_, {});
      triage_.observe(survey, record, quorum, true);
      board_.marks =
          triage_.revise(record, {.alone = alone, .waited = true, .readmissions = {{patient_, ""}}});
    }
    return now_ - start;
  }

  Duration until_change_while_well(Duration limit = 10min) {
    answers_ = true;
    const Duration time = until_change(Contact::failed, limit);
    answers_ = false;
    return time;
  }

  [[nodiscard]] const Mark* mark() const { return board_.mark_of(patient_); }

  bool quorum = true;
  bool alone = false;
  bool stores_journal = true;

 private:
  std::shared_ptr<const Response> send(const Address& /*backend*/,
                                       const std::vector<OwnRequest>& requests) override {
    const Answer answer{Answer::Fate::answered, stores_journal ? ReplyKind::stored : ReplyKind::error};
    return std::make_shared<Response>(Response{Contact::answered, std::vector(requests.size(), answer)});
  }

  bool answers_ = false;
  Address sound_{.port = 1};
  Address patient_{.port = 2};
  Board board_{.from = {{{"sound", sound_}, {"patient", patient_}}}};
  Triage triage_{*this, 1};
  TimePoint now_ = long_ago + 1h;
};

TEST_CASE("a backend is marked after 1.5 s without an answer, or two refusals if the proxy is alone") {
  Ward ward;
  ward.alone = GENERATE(true, false);
  const Contact contact = GENERATE(Contact::pending, Contact::refused);
  CHECK(ward.until_change(contact) ==
        timing::poll + (ward.alone && contact == Contact::refused ? 500ms : 1500ms));
  CHECK((ward.mark()->state == State::failing && !ward.mark()->is_void &&
         ward.mark()->journal_host->port == 1));
}

TEST_CASE("a driver that is short of descriptors or of a quorum marks nothing") {
  Ward ward;
  ward.until_change(Contact::hindered, 1min);
  ward.quorum = false;
  ward.until_change(Contact::pending, 1min);
  CHECK(ward.mark() == nullptr);
}

TEST_CASE("a journal that was not stored is void") {
  Ward ward;
  ward.stores_journal = false;
  ward.until_change(Contact::pending);
  CHECK((ward.mark()->is_void && !ward.mark()->journal_host));
}

TEST_CASE("a backend that flaps has to answer twice as long each time, until it has been well for a minute") {
  Ward ward;
  const auto recovery = [&] {
    while (ward.mark() == nullptr || !ward.mark()->is_down()) ward.until_change(Contact::pending);
    const Duration time = ward.until_change_while_well() - timing::poll;
    ward.until_change_while_well();
    REQUIRE(ward.mark() == nullptr);
    return time;
  };
  for (const Duration expected : {3s, 6s, 12s, 24s, 48s, 96s, 96s}) CHECK(recovery() == expected);
  ward.until_change_while_well(1min);
  CHECK(recovery() == 3s);
}

}  // namespace
}  // namespace mcring::test
