#include "handoff/readmission.h"

#include "board/journal.h"
#include "board/keys.h"
#include "board/triage.h"

namespace mcring {
namespace {

constexpr unsigned max_failures = 4;
constexpr Duration pause_after_failure = std::chrono::milliseconds(500);

std::optional<std::chrono::seconds> uptime_in(std::string_view stats) {
  const std::optional<std::uint64_t> seconds = find_stat(stats, "uptime");
  return seconds && *seconds <= UINT32_MAX ? std::optional(std::chrono::seconds(*seconds)) : std::nullopt;
}

}  // namespace

Readmission::Readmission(Surroundings& surroundings, Messenger& messenger, Task task)
    : surroundings_(surroundings),
      messenger_(messenger),
      task_(std::move(task)),
      eraser_(messenger),
      step_(task_.mark.is_void ? Step::flush : Step::fetch_journal) {}

Readmission::~Readmission() {
  if (dump_) dump_->end(Dump::Outcome::put_off);
}

TimePoint Readmission::run(TimePoint now) {
  while (!outcome_ && now >= resume_at_ && take_step(now)) continue;
  return outcome_ || now >= resume_at_ ? never : resume_at_;
}

bool Readmission::take_step(TimePoint now) {
  switch (step_) {
    case Step::fetch_journal: return fetch_journal(now);
    case Step::erase_listed: return erase_listed(now);
    case Step::flush: return flush(now);
    case Step::dump: return dump(now);
    default: return ask_uptime(now);
  }
}

bool Readmission::fetch_journal(TimePoint now) {
  journal_ = ask(*task_.mark.journal_host, journal::fetch(task_.mark.id));
  if (!journal_) return false;
  if (journal_->contact != Contact::answered && failures_ == 0) {
    start_over(journal_->error, now);
    return true;
  }
  std::optional<std::vector<std::string_view>> listed = journal::read(journal_->answers);
  step_ = listed ? Step::erase_listed : Step::flush;
  if (listed) listed_ = std::move(*listed);
  return true;
}

bool Readmission::erase_listed(TimePoint now) {
  const Eraser::Outcome outcome = eraser_.run(task_.backend, [&]() -> std::optional<std::string> {
    if (listed_.empty()) return std::nullopt;
    std::string key(listed_.back());
    listed_.pop_back();
    return key;
  });
  if (outcome == Eraser::Outcome::done) outcome_.emplace();
  if (outcome == Eraser::Outcome::failed) {
    step_ = Step::fetch_journal;
    start_over("a delete failed", now);
  }
  return outcome != Eraser::Outcome::working;
}

bool Readmission::flush(TimePoint now) {
  const std::shared_ptr<const Response> response = ask(task_.backend, {flush_request()});
  if (!response) return false;
  if (response->contact != Contact::answered) {
    start_over(response->error, now);
  } else if (response->answers.front().is(ReplyKind::ok)) {
    outcome_.emplace();
  } else {
    step_ = Step::dump;
  }
  return true;
}

bool Readmission::dump(TimePoint now) {
  if (!dump_) {
    const auto is_data = [](std::string_view key) {
      return !keys::is_reserved(key) || keys::is_stand_in(key);
    };
    dump_ = std::make_shared<Dump>(is_data, task_.dump_capacity);
    surroundings_.start_dump(task_.backend, dump_);
  }
  if (dump_->outcome() == Dump::Outcome::running) return false;
  const Eraser::Outcome erased = eraser_.run(task_.backend, *dump_);
  if (erased == Eraser::Outcome::working) return false;
  const std::shared_ptr<Dump> ended = std::exchange(dump_, nullptr);
  if (erased == Eraser::Outcome::failed) {
    start_over("a delete failed", now);
  } else if (ended->outcome() == Dump::Outcome::complete) {
    outcome_.emplace();
  } else if (ended->outcome() == Dump::Outcome::denied) {
    step_ = Step::ask_uptime;
  } else if (ended->outcome() != Dump::Outcome::overflowed) {
    start_over(ended->reason(), now);
  }
  return true;
}

bool Readmission::ask_uptime(TimePoint now) {
  const std::shared_ptr<const Response> response = ask(task_.backend, {stats_request()});
  if (!response) return false;
  const auto uptime =
      response->answers.empty() ? std::nullopt : uptime_in(response->answers.front().bytes.view);
  const bool restarted = uptime && task_.down_since <= now - *uptime;
  outcome_ = restarted ? "" : needs_restart;
  return true;
}

std::shared_ptr<const Response> Readmission::ask(const Address& backend,
                                                 const std::vector<OwnRequest>& requests) {
  if (!response_) response_ = messenger_.send(backend, requests);
  return response_->contact == Contact::pending ? nullptr : std::exchange(response_, nullptr);
}

void Readmission::start_over(const std::string& reason, TimePoint now) {
  resume_at_ = now + pause_after_failure;
  if (++failures_ == max_failures) outcome_ = "could not be rid of its old values: " + reason;
}

}  // namespace mcring
