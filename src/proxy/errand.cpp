#include "proxy/errand.h"

#include <utility>

namespace mcring {

Errand::~Errand() {
  for (Exchange* const exchange : exchanges_) {
    if (exchange != nullptr) exchange->requester = nullptr;
  }
}

// All have the position 0, so a batch lets none pass another.
std::size_t Errand::send(Link& link, const Request& request, const Bytes& data, TimePoint deadline) {
  const std::size_t index = answers_.size();
  Exchange& exchange = Exchange::create(request, this);
  exchange.size = static_cast<std::uint32_t>(index);
  answers_.push_back({Answer::Fate::unsent});
  exchanges_.push_back(nullptr);
  if (link.enqueue(exchange, Payload::of(data), deadline) == Admission::refused) {
    exchange.destroy();
  } else {
    exchanges_.back() = &exchange;
    ++outstanding_;
  }
  return index;
}

std::vector<Answer> Errand::take_answers() {
  exchanges_.clear();
  return std::exchange(answers_, {});
}

[[gnu::noinline]] void Errand::on_reply(Exchange& exchange, ReplyKind kind, const Payload& reply,
                                        TimePoint /*now*/) {
  finish(exchange, {Answer::Fate::answered, kind, reply.keep()});
}

[[gnu::noinline]] void Errand::on_failure(Exchange& exchange, Failure failure) {
  finish(exchange,
         {failure == Failure::connection_lost ? Answer::Fate::interrupted : Answer::Fate::unanswered});
}

void Errand::finish(Exchange& exchange, Answer answer) {
  answers_[exchange.size] = std::move(answer);
  exchanges_[exchange.size] = nullptr;
  exchange.destroy();
  if (--outstanding_ == 0) wake_();
}

}  // namespace mcring
