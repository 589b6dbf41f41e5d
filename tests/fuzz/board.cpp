// What mcring keeps on backends, as anyone may have written it. A board that reads must be fit to route by.
#include <fmt/format.h>

#include "board/journal.h"
#include "board/record.h"
#include "ring/points.h"
#include "routing/load_bound.h"
#include "routing/places.h"
#include "target.h"

namespace mcring::test {
namespace {

bool is_quick_to_build(const RingConfig& ring) {
  return std::ranges::all_of(ring.backends, [&](const BackendConfig& backend) {
    return point_count(backend.weight, ring.virtual_nodes) < 100;
  });
}

void check_board(const Board& board, std::string_view heat) {
  const RecordPtr written = encode_board(board);
  require(encode_board(std::get<RecordPtr>(decode_board(written->text))->board)->text == written->text);
  if (!is_quick_to_build(board.from) || !is_quick_to_build(board.newest_ring())) return;
  const auto place = [](const RingConfig& ring) { return std::make_shared<const Placement>(ring); };
  for (const auto& topology : {topology_of({}, board, place), topology_on_both_rings({}, board, place)}) {
    for (const std::string_view key : {"a", "b", "c{d}"}) {
      const Places places(*topology, key, topology->route(key));
      require(std::max(places.from.node, places.to.node) < topology->nodes().size());
    }
  }
  if (board.stage != Stage::stable) return;
  const Placement placement(board.from);
  const auto wanted = LoadBound{1.25}.revise(board, placement, decode_heat(heat, placement));
  Board next = board;
  next.spread = step_towards(board.spread, wanted.value_or(Overflows{}), [] { return 1; });
  require(std::holds_alternative<RecordPtr>(decode_board(encode_board(next)->text)));
}

void check_journal(std::string_view bucket) {
  const Answer answer{Answer::Fate::answered, ReplyKind::meta_value,
                      Bytes::copy(fmt::format("VA {}\r\n{}\r\n", bucket.size(), bucket))};
  const std::vector<Answer> answers(journal::buckets, answer);
  for (const std::string_view key : journal::read(answers).value_or(std::vector<std::string_view>{})) {
    require(is_one_line(meta_request(Command::meta_delete, key).line));
  }
}

}  // namespace

void fuzz(std::string_view input) {
  const Decoded decoded = decode_board(input);
  if (const auto* const record = std::get_if<RecordPtr>(&decoded)) check_board((*record)->board, input);
  if (const std::optional<Claim> claim = decode_claim(input))
    require(decode_claim(encode_claim(*claim)).has_value());
  check_journal(input.substr(0, 600));
}

}  // namespace mcring::test
