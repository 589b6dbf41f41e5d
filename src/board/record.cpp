#include "board/record.h"

#include <algorithm>
#include <boost/crc.hpp>
#include <limits>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "base/units.h"
#include "config/backend_list.h"
#include "config/values.h"
#include "ring/points.h"

namespace mcring {
namespace {

using Json = nlohmann::json;

constexpr std::size_t max_board_size = 1 * mib;
constexpr std::size_t max_claim_size = 16 * kib;
constexpr int max_depth = 16;
constexpr std::uint64_t max_version = std::uint64_t{1} << 53U;

void require(bool condition) {
  if (!condition) throw std::invalid_argument("not a valid record");
}

template <typename T>
T valid(const Result<T>& result) {
  require(static_cast<bool>(result));
  return *result;
}

// Copying and writing JSON recurse, so its depth needs a limit.
Json parse(std::string_view text, std::size_t max_size) {
  require(text.size() <= max_size);
  return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    require(depth <= max_depth);
    return true;
  });
}

std::string write(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::uint64_t read_count(const Json& json, std::uint64_t least, std::uint64_t most) {
  require(json.is_number_unsigned() && json >= least && json <= most);
  return json.get<std::uint64_t>();
}

Address read_address(const std::string& text) {
  return valid(parse_memcached_address(text));
}

Json write_ring(const RingConfig& ring, std::uint64_t id) {
  Json backends = Json::array();
  for (const BackendConfig& backend : sorted_by_name(ring.backends)) {
    backends.push_back({backend.name, backend.address.to_string(), backend.weight});
  }
  const std::optional<HashTag>& tag = ring.key_hash.tag;
  Json json{{"hash", name_of(ring.key_hash.kind)},
            {"hash_tag", tag ? std::string{tag->open, tag->close} : ""},
            {"virtual_nodes", ring.virtual_nodes},
            {"backends", std::move(backends)}};
  if (id != 0) json["id"] = id;
  return json;
}

// It passes the checks of a configuration file.
RingConfig read_ring(const Json& json) {
  RingConfig ring{.key_hash = {valid(parse_hash(json.at("hash").get<std::string>())),
                               valid(parse_hash_tag(json.at("hash_tag").get<std::string>()))},
                  .virtual_nodes = read_count(json.at("virtual_nodes"), 1, max_ring_points)};
  for (const Json& backend : json.at("backends")) {
    ring.backends.push_back({backend.at(0).get<std::string>(), read_address(backend.at(1).get<std::string>()),
                             valid(parse_weight(backend.at(2).dump()))});
  }
  require(!check_backends(ring, true));
  return ring;
}

std::uint64_t read_id(const Json& owner) {
  return owner.contains("id") ? read_count(owner.at("id"), 0, max_version) : 0;
}

template <typename Choice, typename Names>
Choice read_choice(const Json& json, const Names& names) {
  const auto* const name = std::ranges::find(names, json.get<std::string>());
  require(name != names.end());
  return static_cast<Choice>(name - names.begin());
}

Json write_mark(const Mark& mark) {
  Json json{{"state", name_of(mark.state)}, {"id", mark.id}, {"void", mark.is_void}};
  if (mark.journal_host) json["journal"] = mark.journal_host->to_string();
  return json;
}

Mark read_mark(const Json& json, const Addresses& members) {
  Mark mark{.state = read_choice<Mark::State>(json.at("state"), mark_names),
            .id = read_id(json),
            .is_void = json.at("void").get<bool>()};
  if (json.contains("journal")) mark.journal_host = read_address(json.at("journal").get<std::string>());
  require(mark.journal_host ? members.contains(*mark.journal_host) : mark.is_void);
  return mark;
}

Json write_hot_copy(const HotCopy& copy) {
  const auto& [key, host, share] = copy.overflow;
  return {key.position, key.digest, host.to_string(), share, copy_state_names[std::to_underlying(copy.state)],
          copy.id};
}

HotCopy read_hot_copy(const Json& json, const Addresses& members) {
  const KeyId key(static_cast<Position>(read_count(json.at(0), 0, std::numeric_limits<Position>::max())),
                  read_count(json.at(1), 0, max_version));
  const Overflow overflow{key, read_address(json.at(2).get<std::string>()),
                          static_cast<unsigned>(read_count(json.at(3), 0, Overflow::whole))};
  require(members.contains(overflow.host));
  return {overflow, read_choice<HotCopy::State>(json.at(4), copy_state_names),
          read_count(json.at(5), 0, max_version)};
}

Board read_board(Json json) {
  Board board{.version = read_count(json.at("version"), 1, max_version),
              .stage = read_choice<Stage>(json.at("stage"), stage_names),
              .from = read_ring(json.at("from")),
              .from_id = read_id(json.at("from"))};
  if (board.stage != Stage::stable) {
    board.to = read_ring(json.at("to"));
    board.to_id = read_id(json.at("to"));
  }
  board.pool = json.value("pool", "");
  const Addresses audience = board.audience();
  for (const auto& [alias, address] : json.value("aliases", std::map<std::string, std::string>{})) {
    require(audience.contains(read_address(address)));
    board.aliases.emplace(read_address(alias), read_address(address));
  }
  const Addresses members = board.members();
  for (const auto& [address, mark] : json.value("marks", std::map<std::string, Json>{})) {
    require(audience.contains(read_address(address)));
    board.marks.emplace(read_address(address), read_mark(mark, members));
  }
  for (const Json& copy : json.value("spread", std::vector<Json>{}))
    board.spread.push_back(read_hot_copy(copy, members));
  require(board.spread.size() <= (uses_new_ring(board.stage) ? 0 : 2 * max_overflows));
  for (const char* const known :
       {"format", "version", "stage", "from", "to", "pool", "aliases", "marks", "spread"}) {
    json.erase(known);
  }
  if (!json.empty()) board.unknown_fields = write(json);
  return board;
}

std::uint32_t crc32(std::string_view text) {
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return crc.checksum();
}

}  // namespace

Record::Record(Board content, std::string written)
    : board(std::move(content)),
      text(std::move(written)),
      fingerprint(crc32(text)),
      members(board.members()),
      licensors(members),
      audience(board.audience()) {
  std::erase_if(licensors, [&](const Address& member) { return board.mark_of(member) != nullptr; });
}

bool Record::outranks(const Record& other) const {
  return std::tie(board.version, text) > std::tie(other.board.version, other.text);
}

RecordPtr encode_board(Board board) {
  Json json = board.unknown_fields.empty() ? Json::object() : Json::parse(board.unknown_fields);
  json["format"] = board_format;
  json["version"] = board.version;
  json["stage"] = name_of(board.stage);
  json["from"] = write_ring(board.from, board.from_id);
  if (!board.pool.empty()) json["pool"] = board.pool;
  if (board.to) json["to"] = write_ring(*board.to, board.to_id);
  for (const auto& [address, mark] : board.marks) json["marks"][address.to_string()] = write_mark(mark);
  for (const auto& [alias, address] : board.aliases) json["aliases"][alias.to_string()] = address.to_string();
  for (const HotCopy& copy : board.spread) json["spread"].push_back(write_hot_copy(copy));
  return std::make_shared<const Record>(std::move(board), write(json));
}

Decoded decode_board(std::string_view text) {
  try {
    Json json = parse(text, max_board_size);
    if (read_count(json.at("format"), 1, max_version) > board_format) return LaterFormat{};
    return std::make_shared<const Record>(read_board(std::move(json)), std::string(text));
  } catch (const std::exception&) {
    return Garbage{};
  }
}

bool Claim::is_senior_to(const Claim& other) const {
  return std::tie(since, id) < std::tie(other.since, other.id);
}

std::string encode_claim(const Claim& claim) {
  const Progress& progress = claim.progress;
  Json json{{"since", claim.since},
            {"id", claim.id},
            {"name", claim.name},
            {"held_by", progress.held_by},
            {"problem", progress.problem},
            {"backends_left", progress.backends_left},
            {"keys_swept", progress.keys_swept}};
  if (progress.percent_scanned > 0) json["percent"] = progress.percent_scanned;
  for (const Address& suspect : claim.suspects) json["suspects"].push_back(suspect.to_string());
  return write(json);
}

std::optional<Claim> decode_claim(std::string_view text) {
  try {
    const Json json = parse(text, max_claim_size);
    const auto count = [&](const char* name) { return read_count(json.at(name), 0, max_version); };
    const auto words = [&](const char* name) { return json.at(name).get<std::string>(); };
    const Progress progress{words("held_by"), words("problem"), count("backends_left"), count("keys_swept"),
                            json.contains("percent") ? read_count(json.at("percent"), 0, 100) : 0};
    Claim claim{count("since"), count("id"), words("name"), progress};
    for (const std::string& suspect : json.value("suspects", std::vector<std::string>{})) {
      claim.suspects.insert(read_address(suspect));
    }
    require(claim.suspects.size() <= Claim::max_suspects);
    return claim;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace mcring
