#include "base/log.h"

#include <fmt/chrono.h>
#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "base/json.h"
#include "base/printable.h"
#include "base/rate_limit.h"

namespace mcring::log {
namespace {

std::string time_of_day() {
  const WallTime now = std::chrono::system_clock::now();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(now),
                     now.time_since_epoch() / std::chrono::milliseconds(1) % 1000);
}

thread_local std::string thread_prefix;

class Writer {
 public:
  Writer() { logger_->set_pattern("%v"); }

  void set_style(Style style) {
    const std::scoped_lock lock(mutex_);
    style_ = style;
  }

  void write(Level level, std::string_view message, Origin origin) {
    const std::scoped_lock lock(mutex_);
    if (level < style_.level) return;
    Kind& kind = kinds_[{origin.file_name(), origin.line()}];
    if (!kind.limit.admits(Clock::now())) {
      if (kind.left_out++ == 0 && !kind.is_flooding)
        emit(level, fmt::format("{} (more lines like this are left out)", message));
      return;
    }
    kind.is_flooding = kind.left_out > 0;
    if (!kind.is_flooding) return emit(level, message);
    emit(level, fmt::format("{} ({} more like this)", message, std::exchange(kind.left_out, 0)));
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

  void emit(Level level, std::string_view text) {
    const std::string message = thread_prefix + std::string(text);
    const std::string time = time_of_day();
    const std::string_view name = level_names[static_cast<std::size_t>(level)];
    if (style_.format == Format::plain) return logger_->info("{} {} {}", time, name, printable(message));
    logger_->info(json_text({{"time", time}, {"level", name}, {"message", message}}));
  }

  std::mutex mutex_;
  Style style_;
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

void set_style(Style style) {
  writer().set_style(style);
}

void set_thread_prefix(std::string prefix) {
  thread_prefix = std::move(prefix);
}

void debug(std::string_view message, Origin origin) {
  writer().write(Level::debug, message, origin);
}

void info(std::string_view message, Origin origin) {
  writer().write(Level::info, message, origin);
}

void warning(std::string_view message, Origin origin) {
  writer().write(Level::warning, message, origin);
}

void error(std::string_view message, Origin origin) {
  writer().write(Level::error, message, origin);
}

bool drain() {
  return writer().drain();
}

}  // namespace mcring::log
