#include "net/dialer.h"

#include <algorithm>
#include <array>
#include <boost/asio/post.hpp>
#include <string>
#include <utility>

#include "net/endpoints.h"

namespace mcring {
namespace {

// System calls report in another category.
ErrorCode untrusted() {
  return make_error_code(boost::system::errc::operation_not_permitted);
}

}  // namespace

std::string Dialer::explain(ErrorCode error) {
  if (error == asio::error::host_not_found) return "its name does not resolve";
  return error == untrusted() ? "it is neither in the file nor within handoff.allow" : error.message();
}

bool Dialer::is_refusal(ErrorCode error) {
  return error == asio::error::connection_refused;
}

bool Dialer::is_local(ErrorCode error) {
  constexpr std::array shortages{EMFILE, ENFILE, ENOBUFS, ENOMEM, EADDRNOTAVAIL};
  return error.category() == boost::system::system_category() &&
         std::ranges::count(shortages, error.value()) > 0;
}

void Dialer::start(const Address& address) {
  if (address.kind == Address::Kind::host_name || trust_.is_barred(address))
    return refuse(asio::error::host_not_found);
  if (!trust_.allows(address)) return refuse(untrusted());
  socket_.async_connect(literal_endpoint(address),
                        [self = shared_from_this(), kind = address.kind](ErrorCode error) {
                          if (!error && kind == Address::Kind::ip)
                            self->socket_.set_option(asio::ip::tcp::no_delay(true), error);
                          self->finish(error);
                        });
}

void Dialer::cancel() {
  done_ = nullptr;
  ErrorCode ignored;
  socket_.close(ignored);
}

void Dialer::refuse(ErrorCode error) {
  asio::post(socket_.get_executor(), [self = shared_from_this(), error] { self->finish(error); });
}

void Dialer::finish(ErrorCode error) {
  if (done_) std::exchange(done_, nullptr)(error, std::move(socket_));
}

}  // namespace mcring
