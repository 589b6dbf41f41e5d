#include "board/survey.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/units.h"
#include "board/keys.h"
#include "board/timing.h"

namespace mcring {
namespace {

constexpr std::size_t max_keeper_size = 512;

constexpr std::size_t max_vouch_size = 16 * kib;

std::string vouch_for(const Addresses& backends) {
  std::string text = " ";
  for (const Address& backend : backends) text += backend.to_string() + " ";
  return text;
}

std::optional<Copy> read_copy(const Answer& answer) {
  if (!answer.is(ReplyKind::meta_done) && !answer.is(ReplyKind::meta_value)) return std::nullopt;
  const MetaReply reply(answer.bytes, keys::board);
  return Copy{reply.number<std::uint32_t>('f').value_or(0), reply.number<std::uint64_t>('c').value_or(0)};
}

}  // namespace

// A new counter starts at a number of its own. It keeps its length, so a full backend can raise it in place.
std::uint64_t Questions::first_count(const Address& backend) const {
  constexpr std::uint64_t least_count = 1'000'000'000'000'000'000;
  return least_count + (random ^ digest(backend.to_string())[0]) % (8 * least_count);
}

// The count goes before the read of the board. So either the driver sees that this poll happened,
// or this poll sees the driver's edit.
std::vector<OwnRequest> Questions::requests(const Address& backend) const {
  std::vector<OwnRequest> requests;
  requests.push_back(
      meta_request(Command::meta_arithmetic, keys::polls, fmt::format(" N0 J{} v", first_count(backend))));
  requests.push_back(meta_request(Command::meta_get, keys::board, " f c"));
  requests.push_back(meta_request(Command::meta_get, keys::driver, " v"));
  if (thorough) requests.push_back(meta_request(Command::meta_get, keys::keep, " v"));
  if (takes_vouch) requests.push_back(meta_request(Command::meta_get, keys::vouch, " v"));
  if (unlicensed) requests.push_back(meta_request(Command::meta_get, keys::flushed));
  if (!writable.contains(backend)) return requests;
  if (claim) requests.push_back(set_request(keys::driver, *claim, timing::lease.count()));
  if (keep) requests.push_back(set_request(keys::keep, *keep, timing::lease.count()));
  if (takes_vouch) requests.push_back(meta_request(Command::meta_delete, keys::vouch));
  if (!vouch.empty()) requests.push_back(set_request(keys::vouch, vouch_for(vouch), timing::lease.count()));
  return requests;
}

Sighting::Sighting(Address address, const Questions& questions, const Response& response)
    : backend(std::move(address)), error(response.error), contact(response.contact) {
  if (!answered()) return;
  auto answer = response.answers.begin();
  const auto next_value = [&](std::string_view key) { return MetaReply((answer++)->bytes, key).value(); };
  polls = parse_number<std::uint64_t>(next_value(keys::polls));
  began_count = polls == questions.first_count(backend);
  lacks_meta = answer->is(ReplyKind::unknown_command);
  copy = read_copy(*answer++);
  if (const std::string_view text = next_value(keys::driver); !text.empty()) claim = decode_claim(text);
  if (questions.thorough) keeper = next_value(keys::keep).substr(0, max_keeper_size);
  if (questions.takes_vouch) vouch = next_value(keys::vouch).substr(0, max_vouch_size);
  if (questions.unlicensed) flushed = (answer++)->is(ReplyKind::meta_done);
  claim_stored = questions.claim && questions.writable.contains(backend) && answer->is(ReplyKind::stored);
}

const Record* Sighting::record() const {
  const RecordPtr* const record = copy ? std::get_if<RecordPtr>(&copy->content) : nullptr;
  return record == nullptr ? nullptr : record->get();
}

bool Sighting::holds(const Record& board) const {
  return record() != nullptr && record()->fingerprint == board.fingerprint;
}

std::string Sighting::trouble() const {
  if (in_other_pool) return backend.to_string() + " is in use by another pool";
  return fmt::format("{} does not answer ({})", backend.to_string(),
                     error.empty() ? "no reply in time" : error);
}

std::uint64_t Survey::highest_version() const {
  std::uint64_t highest = 0;
  for (const Sighting& sighting : sightings) {
    if (const Record* const record = sighting.record()) highest = std::max(highest, record->board.version);
  }
  return highest;
}

bool Survey::is_vouched_for(const Address& backend) const {
  const std::string entry = vouch_for({backend});
  return std::ranges::any_of(sightings, [&](const Sighting& one) { return one.vouch.contains(entry); });
}

std::string Survey::missing_quorum(const RingConfig& ring, const Board& board) const {
  const Addresses backends = addresses_of(ring);
  const bool any_answered = std::ranges::any_of(sightings, &Sighting::answered);
  std::size_t voters = backends.size();
  std::size_t in_reach = 0;
  const Sighting* missing = nullptr;
  for (const Sighting& sighting : sightings) {
    if (!backends.contains(sighting.backend)) continue;
    if (sighting.answered() || (any_answered && sighting.contact == Contact::refused)) {
      ++in_reach;
      continue;
    }
    if (missing == nullptr) missing = &sighting;
    if (const Mark* const mark = board.mark_of(sighting.backend); mark != nullptr && mark->is_down())
      --voters;
  }
  if (missing == nullptr || in_reach >= (voters <= 2 ? 1 : voters / 2 + 1)) return {};
  return "too few backends of the file can be used for a change: " + missing->trouble();
}

OwnRequest fetch_request() {
  return meta_request(Command::meta_get, keys::board, " v f c");
}

std::optional<Copy> read_fetched(const Answer& answer) {
  std::optional<Copy> copy = read_copy(answer);
  if (!copy) return copy;
  copy->content = decode_board(MetaReply(answer.bytes, keys::board).value());
  const RecordPtr* const record = std::get_if<RecordPtr>(&copy->content);
  if (record != nullptr && (*record)->fingerprint != copy->fingerprint) copy->content = Garbage{};
  return copy;
}

std::vector<OwnRequest> write_requests(const Record& record, const Bytes& data, const Sighting& sighting) {
  const std::string condition = sighting.copy ? fmt::format(" C{}", sighting.copy->token) : " ME";
  const auto life = record.members.contains(sighting.backend) ? 0 : timing::signpost.count();
  std::vector<OwnRequest> requests;
  requests.push_back(meta_request(Command::meta_set, keys::board,
                                  fmt::format("{} F{} T{}", condition, record.fingerprint, life), data));
  // A backend that has no room for the new board must at least stop showing the old one.
  if (sighting.copy) requests.push_back(meta_request(Command::meta_delete, keys::board, condition));
  return requests;
}

}  // namespace mcring
