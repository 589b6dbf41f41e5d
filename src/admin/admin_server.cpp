#include "admin/admin_server.h"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <utility>

#include "admin/pages.h"
#include "net/endpoints.h"

namespace mcring {
namespace {

namespace http = boost::beast::http;

constexpr auto visit_time_limit = std::chrono::seconds(10);
constexpr std::size_t max_visits = 64;

}  // namespace

class AdminVisit : public std::enable_shared_from_this<AdminVisit> {
 public:
  AdminVisit(Socket socket, Service& service)
      : socket_(std::move(socket)), limit_(socket_.get_executor(), visit_time_limit), service_(service) {}

  void start() {
    limit_.async_wait([visit = weak_from_this()](ErrorCode /*cancelled*/) { end(visit); });
    http::async_read_header(socket_, buffer_, request_,
                            [self = shared_from_this()](ErrorCode error, std::size_t /*size*/) {
                              if (!error) self->on_request();
                            });
  }

  static void end(const std::weak_ptr<AdminVisit>& visit) {
    ErrorCode ignored;
    if (const auto self = visit.lock()) self->socket_.close(ignored);
  }

 private:
  void on_request() {
    const http::verb method = request_.get().method();
    if (method != http::verb::get && method != http::verb::head)
      return respond(text_page(405, "the admin port is read-only"));
    render_page(request_.get().target(), is_local(), service_,
                [self = shared_from_this()](Page page) { self->respond(std::move(page)); });
  }

  // A service mesh or a web page can lead a stranger to loopback, but under another name.
  [[nodiscard]] bool is_local() const {
    ErrorCode error;
    const Endpoint reached = socket_.local_endpoint(error);
    if (error) return false;
    if (reached.protocol().family() == AF_UNIX) return true;
    const Result<Address> host = parse_address(request_.get()[http::field::host], default_admin_port);
    if (!host || !is_this_host(reached)) return false;
    return host->kind == Address::Kind::ip ? is_this_host(literal_endpoint(*host))
                                           : host->host == "localhost";
  }

  void respond(Page page) {
    response_.result(page.code);
    response_.set(http::field::content_type, page.content_type);
    response_.set(http::field::allow, "GET, HEAD");
    response_.set(http::field::cache_control, "no-store");
    response_.set("X-Content-Type-Options", "nosniff");
    response_.keep_alive(false);
    response_.content_length(page.body.size());
    if (request_.get().method() != http::verb::head) response_.body() = std::move(page.body);
    http::async_write(socket_, response_,
                      [self = shared_from_this()](ErrorCode /*error*/, std::size_t /*size*/) {});
  }

  Socket socket_;
  Timer limit_;
  Service& service_;
  boost::beast::flat_buffer buffer_;
  http::request_parser<http::empty_body> request_;
  http::response<http::string_body> response_;
};

AdminServer::AdminServer(asio::io_context& io, const Address& address, Service& service)
    : service_(service),
      listener_(io, address, [this, &io](Accepted visitor) { admit(visitor.adopt(io)); }) {}

// The oldest visitor makes room, so that idle connections cannot lock out a health probe.
void AdminServer::admit(Socket socket) {
  std::erase_if(visits_, [](const auto& visit) { return visit.expired(); });
  if (visits_.size() == max_visits) {
    AdminVisit::end(visits_.front());
    visits_.pop_front();
  }
  const auto visit = std::make_shared<AdminVisit>(std::move(socket), service_);
  visits_.push_back(visit);
  visit->start();
}

}  // namespace mcring
