#include "board/journal.h"

#include <fmt/format.h>

#include "base/units.h"
#include "board/keys.h"
#include "protocol/base64_key.h"
#include "ring/key_hash.h"

namespace mcring::journal {
namespace {

constexpr std::int64_t life_seconds = 600;  // Without a driver to keep it alive.
constexpr std::size_t max_bucket_size = 1 * mib;

std::vector<OwnRequest> get_all(std::uint64_t mark_id, std::string_view flags) {
  std::vector<OwnRequest> requests;
  requests.reserve(buckets);
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    requests.push_back(meta_request(Command::meta_get, keys::journal_bucket(mark_id, bucket), flags));
  }
  return requests;
}

}  // namespace

std::vector<OwnRequest> create(std::uint64_t mark_id) {
  std::vector<OwnRequest> requests;
  requests.reserve(buckets);
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    requests.push_back(set_request(keys::journal_bucket(mark_id, bucket), {}, life_seconds));
  }
  return requests;
}

std::vector<OwnRequest> keep_alive(std::uint64_t mark_id) {
  return get_all(mark_id, fmt::format(" s T{}", life_seconds));
}

std::vector<OwnRequest> fetch(std::uint64_t mark_id) {
  return get_all(mark_id, " v");
}

OwnRequest append(std::uint64_t mark_id, std::string_view key) {
  const auto size = static_cast<char>(key.size());
  return meta_request(Command::meta_set, keys::journal_bucket(mark_id, digest(key)[0] % buckets), " MA",
                      Bytes::join({{&size, 1}, key, crlf}));
}

OwnRequest spoil(std::uint64_t mark_id) {
  return meta_request(Command::meta_delete, keys::journal_bucket(mark_id, 0));
}

bool is_overgrown(const Answer& answer) {
  return MetaReply(answer.bytes, {}).number<std::size_t>('s') > max_bucket_size;
}

std::optional<std::vector<std::string_view>> read(const std::vector<Answer>& answers) {
  if (answers.size() != buckets) return std::nullopt;
  std::vector<std::string_view> listed;
  for (const Answer& answer : answers) {
    if (!answer.is(ReplyKind::meta_value)) return std::nullopt;
    for (std::string_view rest = MetaReply(answer.bytes, {}).value(); !rest.empty();) {
      const std::size_t size = static_cast<unsigned char>(rest.front());
      if (size == 0 || size > max_key_size || size >= rest.size()) return std::nullopt;
      listed.push_back(rest.substr(1, size));
      if (!can_be_named(listed.back())) return std::nullopt;
      rest.remove_prefix(1 + size);
    }
  }
  return listed;
}

}  // namespace mcring::journal
