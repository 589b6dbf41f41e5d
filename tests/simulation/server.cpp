#include "server.h"

#include <fmt/core.h>

#include "base/text.h"
#include "protocol/request.h"

namespace mcring::sim {
namespace {

std::uint64_t number(std::optional<std::string_view> text) {
  return parse_number<std::uint64_t>(text.value_or("0")).value();
}

void raise(Server::Item& item) {
  item.value = std::to_string(number(item.value) + 1);
}

}  // namespace

std::optional<std::string_view> Server::Command::flag(char letter) const {
  for (std::size_t index = 2; index < words.size(); ++index) {
    if (words[index].front() == letter) return std::string_view(words[index]).substr(1);
  }
  return std::nullopt;
}

Server::Command Server::take_command(std::string_view& bytes) {
  Command command;
  std::string_view line = bytes.substr(0, bytes.find(crlf));
  bytes.remove_prefix(line.size() + crlf.size());
  while (!line.empty()) command.words.emplace_back(take_word(line));
  const std::string& verb = command.words.front();
  if (verb == "ms" || verb == "set" || verb == "add" || verb == "cas") {
    command.data = bytes.substr(0, number(command.words.at(verb == "ms" ? 2 : 4)));
    bytes.remove_prefix(command.data.size() + crlf.size());
  }
  return command;
}

std::int64_t Server::clock() const {
  return std::chrono::floor<std::chrono::seconds>(world_.now().time_since_epoch() + clock_phase_).count();
}

std::int64_t Server::expiry(std::string_view life) const {
  return life == "0" ? 0 : clock() + static_cast<std::int64_t>(number(life));
}

Server::Item* Server::find(const std::string& key) {
  const auto found = items_.find(key);
  if (found == items_.end() || (found->second.expires != 0 && found->second.expires <= clock()))
    return nullptr;
  return &found->second;
}

void Server::store(const std::string& key, Item item) {
  item.cas = ++last_cas_;
  items_[key] = std::move(item);
}

void Server::evict_one() {
  if (items_.empty()) return;
  const std::string key = world_.pick(items_).first;
  world_.trace([&] { return name + " evicts " + key; });
  items_.erase(key);
}

void Server::stop() {
  running = false;
  ++incarnation;
  last_cas_ = 0;
  frozen_until = long_ago;
  flush();
}

std::string Server::dump() {
  if (denies_dumps) return "ERROR metadump not allowed\r\n";
  std::string lines;
  for (const auto& [key, item] : items_) {
    if (find(key) != nullptr) lines += fmt::format("key={} exp=-1 cas={} size=70\n", key, item.cas);
  }
  return lines + "END\r\n";
}

std::string Server::execute(const Command& command) {
  const std::string& verb = command.words.front();
  if (verb.front() == 'm') return meta(command);
  if (verb.front() == 'g') return retrieve(command);
  if (verb == "set" || verb == "add" || verb == "cas") return classic_store(command);
  if (verb != "flush_all") return classic_change(command);
  if (denies_flushes) return "CLIENT_ERROR flush_all not allowed\r\n";
  flush();
  return "OK\r\n";
}

std::string Server::retrieve(const Command& command) {
  const std::string& verb = command.words.front();
  std::string reply;
  for (std::size_t index = verb.starts_with("gat") ? 2 : 1; index < command.words.size(); ++index) {
    const Item* const item = find(command.words[index]);
    if (item == nullptr) continue;
    const std::string token = verb.ends_with('s') ? fmt::format(" {}", item->cas) : "";
    reply += fmt::format("VALUE {} {} {}{}\r\n{}\r\n", command.words[index], item->flags, item->value.size(),
                         token, item->value);
  }
  return reply + "END\r\n";
}

std::string Server::classic_store(const Command& command) {
  const std::vector<std::string>& words = command.words;
  const Item* const old = find(words[1]);
  if (words[0] == "add" && old != nullptr) return "NOT_STORED\r\n";
  if (words[0] == "cas" && old == nullptr) return "NOT_FOUND\r\n";
  if (words[0] == "cas" && old->cas != number(words[5])) return "EXISTS\r\n";
  store(words[1], {command.data, static_cast<std::uint32_t>(number(words[2])), expiry(words[3])});
  return "STORED\r\n";
}

std::string Server::classic_change(const Command& command) {
  const std::string& key = command.words.at(1);
  Item* const item = find(key);
  if (item == nullptr) return "NOT_FOUND\r\n";
  if (command.words[0] == "touch") return "TOUCHED\r\n";
  if (command.words[0] == "delete") {
    items_.erase(key);
    return "DELETED\r\n";
  }
  raise(*item);
  item->cas = ++last_cas_;
  return item->value + "\r\n";
}

std::string Server::meta(const Command& command) {
  const std::string& verb = command.words[0];
  const std::string& key = command.words[1];
  if (world_.sabotage == Sabotage::no_lock && key.starts_with("mcring:default:l:")) {
    return meta_reply(command, verb == "mg" ? "EN" : "HD", nullptr);
  }
  if (world_.sabotage == Sabotage::no_invalidation && is_hot_copy(key) && verb != "mg" && !command.flag('C'))
    return "HD\r\n";
  Item* const item = find(key);
  if (world_.sabotage == Sabotage::no_lease && is_hot_copy(key) && verb == "ms")
    return meta_set(command, item);
  if (verb == "mg" && item == nullptr && command.flag('N')) {
    store(key, {.expires = expiry(*command.flag('N'))});
    std::string reply = meta_reply(command, "HD", find(key));
    return reply.insert(reply.find(crlf), " W");
  }
  if (verb == "mg" && item != nullptr && command.flag('T')) item->expires = expiry(*command.flag('T'));
  if (verb == "mg") return meta_reply(command, item == nullptr ? "EN" : "HD", item);
  if (verb == "ma") {
    if (item == nullptr) store(key, {std::string(command.flag('J').value())});
    if (item != nullptr) raise(*item);
    return meta_reply(command, "HD", find(key));
  }
  if (command.flag('C') || verb == "md") {
    if (item == nullptr) return meta_reply(command, "NF", nullptr);
    if (command.flag('C') && number(command.flag('C')) != item->cas)
      return meta_reply(command, "EX", nullptr);
  }
  if (verb == "ms") return meta_set(command, item);
  items_.erase(key);
  return meta_reply(command, "HD", nullptr);
}

std::string Server::meta_set(const Command& command, Item* old) {
  if (command.flag('M') == "A") {
    if (old != nullptr && world_.sabotage != Sabotage::no_journal) old->value += command.data;
    return meta_reply(command, old == nullptr ? "NS" : "HD", old);
  }
  if (command.flag('M') == "E" && old != nullptr) return meta_reply(command, "NS", nullptr);
  const auto flags = static_cast<std::uint32_t>(number(command.flag('F')));
  store(command.words[1], {command.data, flags, expiry(command.flag('T').value_or("0")), 0, command.sender});
  return meta_reply(command, "HD", find(command.words[1]));
}

std::string Server::meta_reply(const Command& command, std::string_view code, const Item* item) const {
  const bool with_value = item != nullptr && command.flag('v');
  std::string reply = with_value ? fmt::format("VA {}", item->value.size()) : std::string(code);
  if (item != nullptr && command.flag('f')) reply += fmt::format(" f{}", item->flags);
  if (item != nullptr && command.flag('t'))
    reply += fmt::format(" t{}", item->expires == 0 ? -1 : item->expires - clock());
  if (item != nullptr && command.flag('c')) reply += fmt::format(" c{}", item->cas);
  if (command.flag('k')) reply += " k" + command.words[1];
  return reply + (with_value ? "\r\n" + item->value + "\r\n" : "\r\n");
}

}  // namespace mcring::sim
