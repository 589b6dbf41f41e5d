#include "discovery/roster.h"

#include "config/loader.h"
#include "support/buffers.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

using namespace std::chrono_literals;

class Dns {
 public:
  explicit Dns(const std::string& backends) { follow(backends); }

  void follow(const std::string& backends) {
    file_ = parse_config({"a.yaml", "backends: " + backends})->pools.front();
    book.follow(file_, 5s, now);
  }

  bool say(const std::string& name, const std::vector<std::string>& records, std::chrono::seconds ttl = 0s) {
    const bool is_srv = name.starts_with('_');
    Finding finding{.ttl = ttl, .error = records.empty() ? "none" : "", .is_denial = records.empty()};
    for (const std::string& record : records)
      finding.records.push_back(*parse_address(record, is_srv ? 7 : 0));
    return book.note({is_srv ? Question::Type::srv : Question::Type::address, name}, finding, now);
  }

  std::string due_after(Duration time) {
    std::string names;
    now += time;
    while (const auto question = book.take_due(now)) names += question->name + " ";
    return names;
  }

  [[nodiscard]] Roster roster() const {
    return roster_of(file_, book, [](const Address& /*peer*/) { return "10.9.9.9"; });
  }

  [[nodiscard]] std::string backends() const {
    std::string text;
    for (const Roster made = roster(); const BackendConfig& backend : made.ring.backends)
      text += label_of(backend.name, backend.address) + "; ";
    return text;
  }

  NameBook book;
  TimePoint now{1h};

 private:
  PoolConfig file_;
};

TEST_CASE("names hold their places until DNS answers, and keep its last answer") {
  Dns dns("[a:1, dns: pool:2, srv: _s]");
  CHECK(dns.backends() == "a:1; dns:pool:2 (pool:2); srv:_s (_s:11211); ");
  dns.say("a", {"[fd00::1]", "10.0.0.2", "10.0.0.1"});
  dns.say("pool", {"[fd00::3]", "10.0.0.3"});
  dns.say("_s", {"t:4", "T:4", "10.0.0.5:5"});
  dns.say("t.", {"10.0.0.4"});
  const std::string resolved = "a:1 (10.0.0.1:1); 10.0.0.3:2; [fd00::3]:2; 10.0.0.5:5; t:4 (10.0.0.4:4); ";
  CHECK(dns.backends() == resolved);
  CHECK_FALSE(dns.say("pool", {"10.0.0.3", "[fd00::3]"}));
  for (const char* const name : {"a", "pool", "_s", "t."}) dns.say(name, {});
  CHECK(dns.backends() == resolved);
  CHECK(dns.roster().disowned.size() == 5);
  CHECK(dns.book.failures() == 4);
}

TEST_CASE("a target holds its place until DNS says that it does not exist") {
  Dns dns("[srv: _s]");
  dns.say("_s", {"t", "u"});
  dns.say("t.", {"10.0.0.1"});
  CHECK(dns.book.has_new_names());
  CHECK(dns.backends() == "t:7 (10.0.0.1:7); u:7; ");
  dns.say("u.", {});
  CHECK_FALSE(dns.book.has_new_names());
  dns.say("u.", {"10.0.0.2"});
  dns.say("u.", {});
  CHECK(dns.backends() == "t:7 (10.0.0.1:7); ");
}

TEST_CASE("a server is on the ring once, and the file's entry for it wins") {
  Dns dns("[a:1, {address: 10.0.0.1:1, weight: 0}, dns: pool:1, dns: other:1]");
  for (const char* const name : {"pool", "other"}) dns.say(name, {"10.0.0.1", "10.0.0.2"});
  dns.say("a", {"10.0.0.1"});
  CHECK(dns.backends() == "a:1; 10.0.0.1:1; 10.0.0.2:1; ");
  CHECK(dns.roster().ring.backends[1].weight == 0);
  CHECK(contains(dns.roster().problem, "'a:1' is at 10.0.0.1:1, as another is"));
}

TEST_CASE("a host's own name does not put loopback on a board with other hosts") {
  Dns dns("[me:1, localhost:2, peer:3]");
  dns.say("me", {"127.0.1.1"});
  dns.say("localhost", {"127.0.0.1"});
  dns.say("peer", {"10.0.0.3"});
  CHECK(dns.backends() == "me:1 (10.9.9.9:1); localhost:2 (127.0.0.1:2); peer:3 (10.0.0.3:3); ");
}

TEST_CASE("more backends than a ring may have are not followed") {
  Dns dns("[{dns: pool, weight: 5000}]");
  dns.say("pool", {"10.0.0.1", "10.0.0.2"});
  CHECK_FALSE(dns.roster().fits);
  CHECK(contains(dns.roster().problem, "points"));
}

TEST_CASE("names are asked for at each refresh, targets by their TTL, and neither once they have gone") {
  Dns dns("[a, srv: _s]");
  CHECK(dns.due_after(0s) == "a _s ");
  dns.say("a", {});
  dns.say("_s", {"t", "u"}, 3600s);
  CHECK(dns.due_after(1s) == "t. u. a ");
  dns.say("t.", {"10.0.0.1"}, 30s);
  dns.say("u.", {"10.0.0.2"}, 30s);
  CHECK(dns.due_after(5s) == "_s ");
  dns.say("_s", {"t"});
  CHECK(dns.due_after(25s) == "_s t. ");
  dns.follow("[10.0.0.1]");
  CHECK_FALSE(dns.say("_s", {"v"}));
  CHECK((dns.book.entries().empty() && dns.book.next_due() == never));
}

}  // namespace
}  // namespace mcring::test
