// Requests, a form feed, and what a backend makes of them. Each gets one outcome, and never another's value.
#include <string>

#include "../unit/support/buffers.h"
#include "base/memory.h"
#include "protocol/pool_reply.h"
#include "protocol/renaming.h"
#include "protocol/text_parser.h"
#include "proxy/backend_pipeline.h"
#include "target.h"

namespace mcring::test {
namespace {

class Judge final : public Requester {
 public:
  std::size_t waiting = 0;

 private:
  void on_reply(Exchange& exchange, ReplyKind kind, const Payload& reply, TimePoint /*now*/) override {
    const Answer answer{Answer::Fate::answered, kind, reply.keep()};
    const std::string_view key = exchange.key();
    if (kind == ReplyKind::value) {
      Reply value;
      require(parse_reply(reply.data, value).status == ReplyStatus::complete && value.key == key);
    }
    if (exchange.traits.command == Command::stats) {
      PoolReply merged(exchange.line());
      merged.add(reply.data);
      merged.add(reply.data);
      require(merged.finish({}).size() <= 40 + 10 * reply.data.size());
    } else if (!reply.data.empty()) {
      const MetaReply meta(answer.bytes, key);
      require(meta.value().size() < reply.data.size());
      static_cast<void>(std::tuple(meta.number<std::int64_t>('t'), meta.has('W'), meta.echoes_base64()));
      if (!key.empty() && !needs_base64(key))
        require(with_key_restored(answer, "own", key).view.ends_with(crlf));
    }
    on_failure(exchange, {});
  }

  void on_failure(Exchange& exchange, Failure /*failure*/) override {
    require(waiting-- > 0);
    exchange.destroy();
  }
};

void enqueue_all(std::string_view requests, BackendPipeline& pipeline, Judge& judge) {
  TextParser parser;
  RequestStorage storage;
  for (Parsed parsed{.complete = true}; parsed.complete || parsed.consumed > 0;) {
    Request request;
    parsed = parser.next(requests, {}, storage, request);
    if (parsed.complete && request.traits.command == Command::close) return;
    if (parsed.complete && request.traits.command != Command::answer) {
      ++judge.waiting;
      require(pipeline.enqueue(Exchange::create(request, &judge), {request.data}, never) ==
              Admission::queued);
    }
    requests.remove_prefix(parsed.consumed);
  }
}

}  // namespace

void fuzz(std::string_view input) {
  const std::size_t step = take_step(input);
  const std::size_t divide = std::min(input.find('\f'), input.size());
  Memory::set_limit(step % 2 == 0 ? Memory::default_limit
                                  : 200);  // So that some values are too large to hold.
  Judge judge;
  BackendPipeline pipeline(12345);
  enqueue_all(input.substr(0, divide), pipeline, judge);
  pipeline.release().clear();
  InputBuffer received;
  for (std::size_t offset = divide + 1; offset < input.size(); offset += step) {
    feed(received, input.substr(offset, step));
    if (!pipeline.receive(received, {})) break;
  }
  pipeline.fail_all(Failure::connection_lost);
  require(judge.waiting == 0);
}

}  // namespace mcring::test
