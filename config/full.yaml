# Every setting, at its default unless a comment says otherwise. Only `backends` is required.
# Validate a file with `mcring check FILE`. docs/configuration.md has the details.

# A change to these four needs a restart.

listen:                           # one address or a list
  - 127.0.0.1:11211
  # - "[::1]:11211"               # IPv6 needs the quotes
  # - unix:/run/mcring.sock
admin: 127.0.0.1:9150             # the status page, /metrics, /status, /live and /ready; or false
# threads: 2                      # default: the CPUs that the cgroup allows, at most 4
connections_per_backend: 1        # for each thread; raise it to use more of a backend's cores

# The rest is taken within a second of saving.

timeout: 1s                       # then a read misses and a write fails
max_value_size: 32MiB             # backends apply their own, usually lower, limit too
max_memory: 256MiB                # for requests and replies on their way; at least 8 times the line above
max_connections: 65536
failover: true                    # the others stand in for a backend that fails. See docs/failures.md
drain_period: 5s                  # of serving on after SIGTERM, while the application finishes
log_level: info                   # debug, info, warning or error
log_format: plain                 # or json

bounded_load: 1.25                # times a backend's share of reads; or false. See docs/hot-keys.md
show_keys: loopback               # who sees the names of hot keys on the admin port; or always, never
near_cache: false                 # or {prefixes: ["flags:"], ttl: 100ms, max_memory: 64MiB}; values can be `ttl` old

dns_refresh: 5s                   # between lookups of each name below. See docs/discovery.md
# nameservers: [127.0.0.1:8600]   # default: those of /etc/resolv.conf

handoff:                          # how keys follow a change of the ring; or false. See docs/scaling.md
  sweep_rate: 10000               # keys a second
  linger: 10m                     # without progress, before the keys not yet moved are given up
  flush_if_no_dump: false         # whether to empty a backend in use that gains keys and refuses dumps
  # allow: [10.0.0.0/8]           # where backends that only the board names may be; default: near those below

# These and the backends' names and weights decide where keys go.
# A change starts once no proxy of the pool has the old values.
distribution: ring                # or ketama, as twemproxy. See docs/migrating.md
hash: murmur3                     # or xxh3
virtual_nodes: 2048               # points on the ring for each unit of weight
# hash_tag: "{}"                  # keeps user{42}:name and user{42}:mail together

backends:
  - 10.0.0.1:11211                # named by its address as written; the port defaults to 11211

  - name: cache-b                 # keys follow the name, so the address can change
    address: ${CACHE_B:-cache-b.internal}:11211   # from the environment, with a default
    weight: 2                     # twice the share; fractions work, and 0 owns nothing

  - name: local
    address: unix:/run/memcached/memcached.sock
    weight: 0.5

  # - dns: memcached.internal:11211                 # a backend for each A or AAAA record
  # - srv: _memcache._tcp.memcached.default.svc     # a backend for each SRV record

# TLS and logins. Turning one of the first three on or off needs a restart. See docs/security.md
# tls: {certificate: proxy.crt, key: proxy.key, client_ca: ca.crt}
# auth: {file: users}             # lines of USER:PASSWORD; or {env: VARIABLE}
# backend_tls: {ca: ca.crt, server_name: cache.internal, certificate: proxy.crt, key: proxy.key, verify: true}
# backend_auth: {env: MEMCACHED_LOGIN}

# pools:                          # each with backends and ring settings of its own
#   sessions:
#     prefixes: ["sess:"]         # or its own `listen`
#     backends: [10.0.1.1]
