<?php
// Shards by itself, and stores each line of its input under that key. Usage: php ketama.php HOST:PORT:WEIGHT...
require __DIR__ . '/expect.php';

$client = new Memcached();
$client->setOption(Memcached::OPT_LIBKETAMA_COMPATIBLE, true);
$client->setOption(Memcached::OPT_BINARY_PROTOCOL, true);  // In text it refuses keys that are not ASCII.
$client->setOption(Memcached::OPT_TCP_NODELAY, true);
$client->addServers(array_map(fn($server) => explode(':', $server), array_slice($argv, 1)));
foreach (explode("\n", stream_get_contents(STDIN)) as $key) {
    expect(true, $client->set($key, $key), "set $key");
}
