#include "admin/admin_client.h"

#include <fmt/core.h>

#include <boost/asio/connect.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "base/printable.h"
#include "base/units.h"
#include "net/endpoints.h"

namespace mcring {

Result<std::string> fetch_page(const Address& admin, std::string_view target) {
  namespace http = boost::beast::http;
  asio::io_context io;
  Socket socket(io);
  http::request<http::empty_body> request(http::verb::get, target, 11);
  request.set(http::field::host, admin.to_string());
  boost::beast::flat_buffer buffer;
  http::response_parser<http::string_body> response;
  response.body_limit(256 * mib);

  ErrorCode outcome = asio::error::timed_out;
  asio::async_connect(socket, resolve(io, admin), [&](ErrorCode error, const Endpoint& /*chosen*/) {
    if (!error) http::write(socket, request, error);
    if (error) outcome = error;
    if (!error)
      http::async_read(socket, buffer, response,
                       [&](ErrorCode last, std::size_t /*size*/) { outcome = last; });
  });
  io.run_for(std::chrono::seconds(10));
  if (outcome) {
    return failure(fmt::format(
        "no answer from an admin port at {} ({}); check that mcring runs, or name it with --admin",
        admin.to_string(), outcome.message()));
  }
  std::string& body = response.get().body();
  if (response.get().result() == http::status::ok) return std::move(body);
  return failure(fmt::format("{} answers {}: {}", admin.to_string(), response.get().result_int(),
                             quote(body.substr(0, body.find('\n')))));
}

}  // namespace mcring
