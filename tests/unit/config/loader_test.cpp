#include "config/loader.h"

#include <cstdlib>

#include "config/overrides.h"
#include "config/reload_rules.h"
#include "support/buffers.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

using namespace std::chrono_literals;

Config load(const std::string& text) {
  Result<Config> config = parse_config({"a.yaml", text});
  if (!config) FAIL(config.error().message);
  return *config;
}

std::string backends_of(const Config& config) {
  std::string text;
  for (const BackendConfig& backend : config.pools.front().ring.backends) {
    text += backend.name + "=" + backend.address.to_string() + "*" +
            std::to_string(backend.weight).substr(0, 3) + " ";
  }
  return text;
}

TEST_CASE("only backends are required") {
  const Config config = load("backends: [cache-a]");
  CHECK(backends_of(config) == "cache-a=cache-a:11211*1.0 ");
  CHECK(config.pools.front().listen.at(0).to_string() == "127.0.0.1:11211");
  CHECK(config.process.admin.value_or(Address{}).to_string() == "127.0.0.1:9150");
  CHECK(config.pools.front().timeout == 1s);
  CHECK_FALSE(config.pools.front().ring.key_hash.tag);
}

TEST_CASE("every setting is read") {
  const Config config = load(R"(
listen: ["[::1]:1", "unix:/run/a.sock"]
admin: false
threads: 010
connections_per_backend: 2
timeout: 0.25s
max_value_size: 2 MiB
distribution: ring
hash: xxh3
virtual_nodes: 100
hash_tag: "{}"
backends:
  - {name: b, address: 10.0.0.1:2, weight: 0.5}
  - {address: 10.0.0.2, weight: 0}
)");
  CHECK(config.pools.front().listen.size() == 2);
  CHECK_FALSE(config.process.admin);
  CHECK(config.process.threads == 10);
  CHECK(config.process.connections_per_backend == 2);
  CHECK(config.pools.front().timeout == 250ms);
  CHECK(config.pools.front().max_value_size == 2 * mib);
  CHECK(config.pools.front().ring.key_hash.kind == HashKind::xxh3);
  CHECK(config.pools.front().ring.key_hash("a{b}") == config.pools.front().ring.key_hash("b"));
  CHECK(config.pools.front().ring.virtual_nodes == 100);
  CHECK(backends_of(config) == "b=10.0.0.1:2*0.5 10.0.0.2=10.0.0.2:11211*0.0 ");
}

TEST_CASE("the load is bounded by default, except under ketama, and the near cache is off") {
  const auto pool_with = [](const std::string& lines) {
    return load("backends: [a]\n" + lines).pools.front();
  };
  CHECK((pool_with("").bounded_load == 1.25 && !pool_with("").near_cache));
  CHECK(pool_with("bounded_load: 2").bounded_load == 2);
  CHECK_FALSE(pool_with("bounded_load: off").bounded_load);
  CHECK_FALSE(pool_with("distribution: ketama").bounded_load);
  CHECK(pool_with("bounded_load: true\ndistribution: ketama").bounded_load == 1.25);
  CHECK(pool_with("near_cache: {prefixes: [a, 'b:'], ttl: 0.5s, max_memory: 2MiB}").near_cache ==
        NearCacheConfig{{"a", "b:"}, 500ms, 2 * mib});
}

TEST_CASE("a file reads the same however it was saved or typed") {
  const std::string text = GENERATE(
      "\xef\xbb\xbf"
      "backends:\r\n  - name: a\r\n    address: x:1\r\n    weight: 2\r\n  - {name: b, address: y, weight: "
      "2}\r\n",
      "---\nbackends:   \n- {name: 'a', address: \"x:1\", weight: \"2\"}  # one\n\n- {name: b, address: y, "
      "weight: 2.0}\n...\n",
      "backends:\n  - &big {name: a, address: 'x:1', weight: 2}\n  - <<: *big\n    name: b\n    address: "
      "y\n---\n",
      R"({"backends": [{"name": "a", "address": "x:1", "weight": 2}, {"name": "b", "address": "y", "weight": 2}]})");
  CHECK(backends_of(load(text)) == "a=x:1*2.0 b=y:11211*2.0 ");
}

TEST_CASE("variables come from the environment, and stay text") {
  setenv("MCRING_TEST_HOST", "cache", 1);
  setenv("MCRING_TEST_EMPTY", "", 1);
  setenv("MCRING_TEST_NAME", "${MCRING_TEST_HOST}: [x]", 1);
  const Config config = load(
      "backends:\n  - ${MCRING_TEST_HOST}:${MCRING_TEST_UNSET:-7}\n"
      "  - name: ${MCRING_TEST_NAME}\n    address: ${MCRING_TEST_EMPTY:-other}\n");
  CHECK(backends_of(config) == "cache:7=cache:7*1.0 ${MCRING_TEST_HOST}: [x]=other:11211*1.0 ");
}

TEST_CASE("a bad file is refused with its line, cause and remedy") {
  const auto [text, line, words] = GENERATE(table<std::string, int, std::string>({
      {"", 1, "is empty"},
      {"# nothing\n", 1, "is empty"},
      {"backends: [a]\nhandoff: maybe\n", 2, "true or false"},
      {"backends: [a]\nhandoff:\n  sweep-rate: 5\n", 3, "did you mean 'sweep_rate'?"},
      {"backends: [a]\nhandoff:\n  linger: 10\n", 3, "with a unit"},
      {"backends: [a]\nhandoff:\n  allow:\n    - 10.0.0.0/33\n", 4, "10.0.0.0/8"},
      {"backends:\n  - {name: caf\xe9, address: a}\n", 2, "UTF-8"},
      {"backends:\n  - srv: _mc._tcp.x:11211\n", 2, "only the name"},
      {"backends:\n  - srv: a..b\n", 2, "between its dots"},
      {"backends:\n  - dns: 10.0.0.1\n", 2, "not a DNS name"},
      {"backends:\n  - dns: a\n    srv: b\n", 3, "already has 'dns'"},
      {"backends:\n  - {dns: a, name: b}\n", 2, "remove 'name'"},
      {"backends:\n  - dns: a\n  - dns: a\n", 3, "repeated"},
      {"backends: [a]\nnameservers: [consul]\n", 2, "an IP address"},
      {"backends: [a]\nhash: md5\n", 2, "distribution: ketama"},
      {"backends: [a]\ndistribution: ketama\nhash: xxh3\n", 3, "fnv1a_64"},
      {"backends: [a]\ndistribution: ketama\nvirtual_nodes: 9\n", 3, "remove 'virtual_nodes'"},
      {"backends: [a]\npools:\n  p: {backends: [b]}\n", 3, "'listen' or 'prefixes'"},
      {"backends: [a]\npools:\n  p: {backends: [a], prefixes: x}\n", 3, "cannot share"},
      {"backends: [a]\npools:\n  p: {backends: [b], listen: 127.0.0.1}\n", 3, "cannot share"},
      {"backends: [a]\npools:\n  p: {backends: [b], prefixes: x}\n  q: {backends: [c], prefixes: x}\n", 4,
       "of the pool 'p' too"},
      {"backends: [a]\npools:\n  p:\n    backends: [b]\n    prefixes:\n      - session:\n", 6, "in quotes"},
      {"backends: [a]\npools:\n  p: {backends: [b], prefixes: x, threads: 1}\n", 3, "unknown key 'threads'"},
      {"backends: [a]\npools:\n  p: {backends: [b], prefixes: x, auth: {env: X}}\n", 3, "set those there"},
      {"backends: [a]\npools:\n  default: {backends: [b], prefixes: x}\n", 3, "another name"},
      {"backends: [a]\ntls: true\n", 2, "no certificate"},
      {"backends: [a]\ntls: {certificate: c, client_ca: ''}\n", 2, "give a path"},
      {"backends: [a]\nlog_level: loud\n", 2, "debug, info, warning, error"},
      {"backends: [a]\ndrain_period: 5\n", 2, "with a unit"},
      {"backends: [a]\nbounded_load: 125%\n", 2, "from 1.1 to 100"},
      {"backends: [a]\nbounded_load: 1\n", 2, "from 1.1 to 100"},
      {"backends: [a]\nbounded_load: nan\n", 2, "from 1.1 to 100"},
      {"backends: [a]\nshow_keys: local\n", 2, "loopback, always, never"},
      {"backends: [a]\nnear_cache: true\n", 2, "which keys, and for how long"},
      {"backends: [a]\nnear_cache: {prefixes: x}\n", 2, "has no 'ttl'"},
      {"backends: [a]\nnear_cache: {ttl: 1s}\n", 2, "has no 'prefixes'"},
      {"backends: [a]\nnear_cache:\n  prefixes: x\n  ttl: 1\n", 4, "with a unit"},
      {"backends: [a]\nnear_cache:\n  ttl: 1s\n  prefixes:\n    - flags:\n", 5, "in quotes"},
      {"backends: [a]\nnear_cache: [a]\n", 2, "which keys, and for how long"},
      {"backends: [a]\nnear_cache: {prefixes: 'a:,b:', ttl: 1s}\n", 2, "as a list"},
      {"backends: [a]\nnear_cache: {prefixes: xy, ttl: 1s}\npools:\n  p: {backends: [b], prefixes: x}\n", 4,
       "go to this pool"},
      {"backends: [a]\nnear_cache:\n  prefixes: flags:\n", 3, "ends in a colon"},
      {"threads: 1\n", 1, "'backends' is missing"},
      {"threads: 1\nbackends:\n", 2, "no backends"},
      {"- a\n- b\n", 1, "key: value"},
      {"backends: [a]\nbackend: [b]\n", 2, "did you mean 'backends'?"},
      {"backends:\n  - address: a\n    wieght: 2\n", 3, "did you mean 'weight'?"},
      {"backends:\n  - address: a\nweight: 2\n", 3, "indentation"},
      {"backends:\n  - name: a\n     address: b\n", 3, "indentation"},
      {"backends:\n  - a\n    - b\n", 2, "dashes line up"},
      {"backends:\n  - address: a\n    name: a\n      - b\n", 3, "line up the dashes"},
      {"backends:\n  - a  # one\r  - b\n", 2, "lone CR"},
      {"admin:\xc2\xa0off\nbackends: [a]\n", 1, "no-break space"},
      {"backends:\n\t- a\n", 2, "not tabs"},
      {"backends: [a]\nthreads: 1\nthreads: 2\n", 3, "already set on line 2"},
      {"backends:\n  - {name: a, address: x}\n  - {name: a, address: y}\n", 3, "name 'a' is repeated"},
      {"backends:\n  - x\n  - X:11211\n", 3, "address 'x:11211' is repeated"},
      {"backends:\n  - name: a\n", 2, "no address"},
      {"backends:\n  - a\n  -\n  - b\n", 3, "empty value"},
      {"backends:\n  - a: 11211\n", 2, "no space after the colon"},
      {"backends:\n  - {address:a}\n", 2, "a space after the colon"},
      {"backends:\n  - [::1]:11211\n", 2, "in quotes"},
      {"backends: [a]\nlisten: [::1]:11211\n", 2, "in quotes"},
      {"backends: [a]\nlisten: [::1]\n", 2, "\"[::1]:11211\""},
      {"backends: [a]\nlisten: [x, x]\n", 2, "repeated"},
      {"backends:\n  - {address: ${HOST}}\n", 2, "in quotes"},
      {"backends:\n  - ${MCRING_TEST_UNSET}\n", 2, "'MCRING_TEST_UNSET' is not set"},
      {"backends:\n  - address: a\n    name: \"a\n  - address: b\n", 3, "close any quote"},
      {"backends:\n  - {address: a, name: \"a\\nb\"}\n", 2, "control character"},
      {"backends: [a]\nhash_tag: {}\n", 2, "in quotes"},
      {"backends: [a]\nhash: md5\n", 2, "murmur3 or xxh3"},
      {"backends: [a]\ndistribution: modula\n", 2, "use ring"},
      {"backends: [a]\ntimeout: 1000\n", 2, "with a unit"},
      {"backends: [a]\nmax_value_size: 1MB\n", 2, "MiB"},
      {"backends: [a]\nthreads: 0\n", 2, "from 1 to"},
      {"backends: [a]\nthreads:\n", 2, "empty value"},
      {"backends:\n  - {address: a, weight: -1}\n", 2, "from 0 to"},
      {"backends:\n  - {address: a, weight: nan}\n", 2, "from 0 to"},
      {"backends:\n  - address: a\n    weight: 0,5\n", 3, "0.5"},
      {"backends:\n  - {address: a, weight: 0}\n", 1, "every weight is 0"},
      {"backends:\n  - {address: a, weight: 10000}\n", 1,
       "divide virtual_nodes (now 2048) or every weight by 2"},
      {"backends: [a]\n---\nbackends: [b]\n", 3, "second YAML document"},
      {"backends:\n  - &a {<<: *a}\n", 2, "cycle"},
      {"backends: &a [*a]\n", 1, "plain value"},
      {",", 1, "stray"},
      {"backends: " + repeat("[", 5000), 1, "nest too deeply"},
  }));
  CAPTURE(text.substr(0, 100));
  const Result<Config> config = parse_config({"a.yaml", text});
  REQUIRE_FALSE(config);
  const std::string& message = config.error().message;
  CAPTURE(message);
  CHECK(message.starts_with("a.yaml:" + std::to_string(line) + ": "));
  CHECK(contains(message, words));
}

TEST_CASE("a service reads the same as a map, with or without the space, and as an option") {
  const Config config =
      GENERATE(load("backends:\n- dns: Cache:7\n- srv: _mc._tcp.x\n- dns:8"),
               load("backends:\n- dns:cache:7\n- srv:_mc._tcp.x\n- dns:8"),
               *parse_config({.overrides = {{"backends", {"dns:cache:7", "srv:_mc._tcp.x", "dns:8"}}}}));
  REQUIRE(config.pools.front().services.size() == 2);
  CHECK(config.pools.front().services[0].placeholder().name == "dns:cache:7");
  CHECK(config.pools.front().services[1].placeholder().name == "srv:_mc._tcp.x");
  CHECK(backends_of(config) == "dns:8=dns:8*1.0 ");
}

TEST_CASE("under ketama a backend without a name gets the one that twemproxy hashes") {
  CHECK(backends_of(load("distribution: ketama\nbackends: [A:11211, b, c:7, '[::1]:7', 'unix:/s']")) ==
        "A=a:11211*1.0 b=b:11211*1.0 c:7=c:7*1.0 ::1:7=[::1]:7*1.0 /s:=unix:/s*1.0 ");
}

TEST_CASE("a map can be given as an option") {
  const Overrides overrides{
      {"backends", {"a"}}, {"backend_auth", {"{env: LOGIN}"}}, {"handoff", {"{sweep_rate: 5}"}}};
  const PoolConfig pool = parse_config({.overrides = overrides})->pools.front();
  CHECK(pool.security.backend_auth.value_or(LoginSource{}).variable == "LOGIN");
  CHECK(pool.handoff.sweep_rate == 5);
}

TEST_CASE("handoffs are on, and take their settings") {
  CHECK(load("backends: [a]").pools.front().handoff.enabled);
  CHECK_FALSE(load("backends: [a]\nhandoff: off").pools.front().handoff.enabled);
  const HandoffConfig handoff =
      load("backends: [a]\nhandoff: {sweep_rate: 5, linger: 2h, flush_if_no_dump: yes, allow: 10.1.2.3/8}")
          .pools.front()
          .handoff;
  CHECK((handoff.enabled && handoff.flush_if_no_dump && !handoff.allow_neighbours));
  CHECK(handoff.sweep_rate == 5);
  CHECK(handoff.linger == 2h);
  CHECK(handoff.allow == std::vector{*parse_subnet("10.0.0.0/8")});
}

TEST_CASE("what an editor does not show is named, and UTF-16 is not taken for it") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"\ufeffthreads: 1\n\ufeffbackends: [a]", "2: this line holds a byte-order mark"},
      {"backends: [a:1\u200b]", "1: this line holds a zero-width space"},
      {"backends:\n\u3000- a", "2: this line holds a wide space"},
      {"backends:\r\r\n- a", "1: a line ends in a lone CR"},
  }));
  CHECK(contains(parse_config({"a.yaml", text}).error().message, cause));
  const std::u16string wide = u"\ufeffbackends: [a]  # 名前\r\n";
  CHECK(backends_of(load({reinterpret_cast<const char*>(wide.data()), 2 * wide.size()})) == "a=a:11211*1.0 ");
}

TEST_CASE("the limits on memory and on a value make way for each other") {
  const auto limits = [](const std::string& text) {
    const Config config = load("backends: [a]\n" + text);
    return std::pair(config.limits.max_memory / mib, config.pools.front().max_value_size / mib);
  };
  CHECK(limits("") == std::pair(256UL, 32UL));
  CHECK(limits("max_memory: 64MiB") == std::pair(64UL, 8UL));
  CHECK(limits("max_value_size: 128MiB") == std::pair(1024UL, 128UL));
  CHECK(contains(
      parse_config({"a.yaml", "backends: [a]\nmax_memory: 64MiB\nmax_value_size: 9MiB"}).error().message,
      "a.yaml:2: 'max_memory' must be at least 8 times"));
}

TEST_CASE("a list too long for the board needs handoffs off") {
  std::string text = "virtual_nodes: 1\nbackends:\n";
  for (int number = 0; number < 5000; ++number) text += "  - cache-" + std::to_string(number) + "\n";
  CHECK(contains(parse_config({"a.yaml", text}).error().message, "'handoff: false'"));
  CHECK(load(text + "handoff: false\n").pools.front().ring.backends.size() == 5000);
}

TEST_CASE("a file that cannot be read, or has no end, is refused") {
  CHECK(contains(load_config("/nonexistent/a.yaml").error().message, "No such file"));
  CHECK(contains(load_config("/").error().message, "Is a directory"));
  CHECK(contains(load_config("/dev/zero").error().message, "larger than 16 MiB"));
}

TEST_CASE("options win over the file, and a restart is needed for what the process is built on") {
  const Config file = load("backends: [a]\nlisten: [x, y]\nthreads: 3");
  const Result<Config> changed = parse_config(
      {"a.yaml", "backends: [a]\nlisten: [x, y]\nthreads: 3", {{"listen", {"z:1"}}, {"admin", {"off"}}}});
  CHECK(changed->process.threads == 3);
  CHECK(settings_for_restart(file, *changed) == std::vector<std::string>{"listen", "admin"});
  CHECK(settings_for_restart(file, load("backends: [b]\nlisten: [y, x]\nthreads: 3")).empty());
  CHECK(contains(parse_config({.overrides = {{"backends", {"a", "a"}}}}).error().message,
                 "MCRING_ variable: the name 'a' is repeated"));
  CHECK(parse_config({.overrides = {{"backends", {"a"}}, {"max_memory", {"64MiB"}}}})
            ->pools.front()
            .max_value_size == 8 * mib);
}

}  // namespace
}  // namespace mcring::test
