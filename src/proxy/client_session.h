// One client's connection: moves bytes between its socket and its ClientPipeline, and decides when to close.
// It stays on one worker thread, and owns itself from start() until it closes.
#pragma once

#include <boost/intrusive/list.hpp>
#include <boost/smart_ptr/intrusive_ptr.hpp>

#include "net/access.h"
#include "net/flush_list.h"
#include "net/stream.h"
#include "proxy/client_pipeline.h"
#include "proxy/loop.h"

namespace mcring {

class ClientSession;

class SessionHost {
 public:
  [[nodiscard]] virtual bool draining() const = 0;
  virtual void on_closed(ClientSession& session) = 0;

 protected:
  ~SessionHost() = default;
};

class ClientSession final : public Stream,
                            public boost::intrusive::list_base_hook<>,
                            private Flushable,
                            private Timed {
 public:
  // With `guard`, the client must log in as one of its users.
  ClientSession(Loop& loop, SessionHost& host, const Entrance& entrance, unsigned lane, const Access* guard);

  void start(Socket socket, std::unique_ptr<Tls> tls);

  // Has the session look at its state again at the end of this turn.
  void wake() { loop_.flushes.add_client(*this); }

  void hang_up();

  // Call at intervals while memory is short. Returns for how many in a row the client has held it up.
  [[nodiscard]] unsigned count_stall();
  [[nodiscard]] std::size_t memory_held() { return input().capacity() + pipeline_.backlog(); }

 private:
  void flush() override;
  [[nodiscard]] TimePoint deadline() const override { return wake_by_; }
  void on_deadline() override;
  void on_input() override;
  void on_input_end(ErrorCode error) override;
  void on_writable() override;

  [[nodiscard]] bool reads_frugally() const override { return Memory::is_half_used(); }

  [[nodiscard]] std::unique_ptr<Gate> gate_of(const Access& guard);
  void log_refusal(std::string_view reason) const;
  [[nodiscard]] ErrorCode write_replies();
  void dispatch();
  void read_on(TimePoint now);
  void report_load();
  void wake_within(Duration time);
  [[nodiscard]] bool has_ended();
  void part();
  // All is written, and the kernel is still delivering it.
  [[nodiscard]] bool parting() const { return delivery_polls_ > 0; }

  Loop& loop_;
  SessionHost& host_;
  ClientPipeline pipeline_;
  boost::intrusive_ptr<ClientSession> self_;
  TimePoint wake_by_ = never;
  TimePoint awaits_memory_since_ = never;  // For the rest of a request.
  std::uint8_t load_ = 0;                  // Its part of the load of the loop.
  bool must_write_ = false;
  bool input_ended_ = false;
  std::uint8_t delivery_polls_ = 0;
  std::uint8_t stalls_ = 0;
};

}  // namespace mcring
