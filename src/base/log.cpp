#include "base/log.h"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

#include "base/printable.h"

namespace mcring::log {
namespace {

class Writer {
 public:
  Writer() { logger_->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc); }

  void write(spdlog::level::level_enum level, std::string_view message) {
    logger_->log(level, printable(message));
  }

 private:
  static constexpr std::size_t queued_lines = 512;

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

void info(std::string_view message) {
  writer().write(spdlog::level::info, message);
}

void warning(std::string_view message) {
  writer().write(spdlog::level::warn, message);
}

void error(std::string_view message) {
  writer().write(spdlog::level::err, message);
}

}  // namespace mcring::log
