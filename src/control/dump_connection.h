// Feeds one Dump from a connection of its own, as fast as the backend writes. It keeps itself alive until
// then.
#pragma once

#include <functional>
#include <memory>

#include "handoff/dump.h"
#include "net/stream.h"
#include "proxy/dialer.h"
#include "proxy/loop.h"

namespace mcring {

class DumpConnection final : public Stream, private Timed {
 public:
  // `on_end` is called once the dump has an outcome.
  static void start(Loop& loop, Access& access, const Address& backend, std::shared_ptr<Dump> dump,
                    std::function<void()> on_end);

 private:
  DumpConnection(Loop& loop, std::shared_ptr<Dump> dump, std::function<void()> on_end)
      : Stream(loop.io), loop_(loop), dump_(std::move(dump)), on_end_(std::move(on_end)) {}

  void on_dialed(const Health::Report& outcome, Stream& stream);
  void on_input() override;
  void on_input_end(ErrorCode error) override { end(Dump::Outcome::unreachable, error.message()); }
  void on_writable() override;
  [[nodiscard]] TimePoint deadline() const override { return deadline_; }
  void on_deadline() override { end(Dump::Outcome::unreachable, "no reply in time"); }
  void wait_at_most(Duration time);
  void end(Dump::Outcome outcome, std::string_view reason);

  Loop& loop_;
  std::shared_ptr<Dump> dump_;
  std::function<void()> on_end_;
  Dialer* dialer_ = nullptr;  // Until it is done. It holds this.
  OutputQueue output_;
  TimePoint deadline_ = never;
};

}  // namespace mcring
