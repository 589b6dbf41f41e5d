#include "board/poller.h"

#include "board/timing.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

using namespace std::chrono_literals;

// A new proxy whose file has an empty backend, and another that does not answer.
class Newcomer final : private Messenger {
 public:
  Newcomer(Address other, Contact contact) : other_(std::move(other)), contact_(contact) {
    poller_.want(
        {.ring = {.backends = {{"empty", {Address::Kind::ip, "10.0.0.1", 11211}}, {"other", other_}}}});
  }

  [[nodiscard]] Duration time_to_found() {
    const TimePoint start = now_;
    while (!has_written_board_ && now_ < start + 1min) {
      const TimePoint next = poller_.run(now_, {});
      if (!has_written_board_) now_ = next;
    }
    return now_ - start;
  }

 private:
  std::shared_ptr<const Response> send(const Address& backend,
                                       const std::vector<OwnRequest>& requests) override {
    Response response{.contact = contact_, .expected_by = now_ + timing::poll / 2};
    if (requests.front().traits.command == Command::meta_set) {
      has_written_board_ = true;
      response.contact = Contact::pending;
    } else if (backend != other_) {
      response.contact = Contact::answered;
      response.answers.assign(requests.size(),
                              {Answer::Fate::answered, ReplyKind::meta_miss, Bytes::constant("EN\r\n")});
    }
    return std::make_shared<const Response>(std::move(response));
  }

  Address other_;
  Contact contact_;
  TimePoint now_ = long_ago + 1h;
  bool has_written_board_ = false;
  Poller poller_{*this, "newcomer", 1, timing::grace};
};

TEST_CASE("a new proxy founds no pool for five seconds while a backend could hold the board of one") {
  const Contact contact = GENERATE(Contact::pending, Contact::failed, Contact::hindered);
  const Duration time = Newcomer({Address::Kind::ip, "10.0.0.2", 11211}, contact).time_to_found();
  CHECK(time >= 5s);
  CHECK(time < 6s);
}

TEST_CASE("a backend that refuses, or has no address, does not hold up a first start") {
  CHECK(Newcomer({Address::Kind::ip, "10.0.0.2", 11211}, Contact::refused).time_to_found() == 0s);
  CHECK(Newcomer({Address::Kind::host_name, "typo", 11211}, Contact::failed).time_to_found() == 0s);
}

}  // namespace
}  // namespace mcring::test
