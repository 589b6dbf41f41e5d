# Dalli, by itself and under Rails' cache. Usage: ruby dalli.rb HOST PORT
require "dalli"
require "active_support"
require "active_support/cache/mem_cache_store"

def expect(expected, actual, what)
  abort "#{what}: got #{actual.inspect[0, 300]}" unless expected == actual
end

server = ARGV.join(":")
client = Dalli::Client.new(server, socket_timeout: 60)
items = (0...500).to_h { |number| ["a key #{number}", { number: number }] }
client.multi { items.each { |key, value| client.set(key, value) } }
expect items, client.get_multi("none", *items.keys), "get_multi"
token = client.set("k", "first")
expect ["first", token], client.get_cas("k"), "get_cas"
expect [true, false], [client.set_cas("k", "second", token), client.set_cas("k", "third", token)].map { |r| !!r }, "cas"
expect false, !!client.delete_cas("k", token), "delete_cas"
expect [40, 42, nil], [client.incr("count", 1, 0, 40), client.incr("count", 2), client.decr("none")], "incr"
expect [true, "second"], [client.touch("k", 100), client.gat("k", 100)], "touch"
expect [{ server => "1.6.18" }, true], [client.version, client.stats[server].key?("evictions")], "version and stats"

cache = ActiveSupport::Cache::MemCacheStore.new(server, socket_timeout: 60)
computed = 0
3.times { cache.fetch("view/1") { computed += 1 } }
cache.clear
expect [1, nil], [computed, cache.read("view/1")], "fetch and clear"
puts "done"
