#include "base/log.h"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "base/printable.h"
#include "base/rate_limit.h"

namespace mcring::log {
namespace {

class Writer {
 public:
  Writer() { logger_->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc); }

  void write(spdlog::level::level_enum level, std::string_view message, Origin origin) {
    const std::scoped_lock lock(mutex_);
    Kind& kind = kinds_[{origin.file_name(), origin.line()}];
    if (!kind.limit.admits(Clock::now())) {
      if (kind.left_out++ == 0 && !kind.is_flooding)
        logger_->log(level, "{} (more lines like this are left out)", printable(message));
      return;
    }
    kind.is_flooding = kind.left_out > 0;
    if (!kind.is_flooding) return logger_->log(level, printable(message));
    logger_->log(level, "{} ({} more like this)", printable(message), std::exchange(kind.left_out, 0));
  }

  bool drain() {
    logger_->flush();  // It stays in the queue for as long as the line before it is being written.
    for (int tries = 0; tries < 1000 && thread_->queue_size() > 0; ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return thread_->queue_size() == 0;
  }

 private:
  struct Kind {
    RateLimit limit{50, std::chrono::seconds(5)};
    std::size_t left_out = 0;  // Since its last line.
    bool is_flooding = false;
  };

  static constexpr std::size_t queued_lines = 512;

  std::mutex mutex_;
  std::map<std::pair<std::string_view, std::uint32_t>, Kind> kinds_;
  // Its destructor writes out what is still queued.
  std::shared_ptr<spdlog::details::thread_pool> thread_ =
      std::make_shared<spdlog::details::thread_pool>(queued_lines, 1);
  std::shared_ptr<spdlog::async_logger> logger_ =
      std::make_shared<spdlog::async_logger>("mcring", std::make_shared<spdlog::sinks::stderr_sink_mt>(),
                                             thread_, spdlog::async_overflow_policy::overrun_oldest);
};

Writer& writer() {
  static Writer instance;
  return instance;
}

}  // namespace

void info(std::string_view message, Origin origin) {
  writer().write(spdlog::level::info, message, origin);
}

void warning(std::string_view message, Origin origin) {
  writer().write(spdlog::level::warn, message, origin);
}

void error(std::string_view message, Origin origin) {
  writer().write(spdlog::level::err, message, origin);
}

bool drain() {
  return writer().drain();
}

}  // namespace mcring::log
