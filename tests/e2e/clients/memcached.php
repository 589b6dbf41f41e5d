<?php
// The Memcached extension. Usage: php memcached.php HOST PORT
require __DIR__ . '/expect.php';

$client = new Memcached();
$client->addServer($argv[1], (int) $argv[2]);
expect(['1.6.18'], array_values($client->getVersion()), 'version');
expect(true, $client->setMulti(items()), 'setMulti');
expect(items(), $client->getMulti(['none', ...array_keys(items())]), 'getMulti');
expect(3 * 128 << 20, (int) current($client->getStats())['limit_maxbytes'], 'stats');

$token = $client->get('key:1', null, Memcached::GET_EXTENDED)['cas'];
expect([true, false], [$client->cas($token, 'key:1', 'a'), $client->cas($token, 'key:1', 'b')], 'cas');
expect([true, false], [$client->add('count', 40), $client->add('count', 0)], 'add');
expect(42, $client->increment('count', 2), 'increment');
expect([true, false], [$client->touch('count', 100), $client->touch('none', 100)], 'touch');
expect([true, false], [$client->delete('count'), $client->get('count')], 'delete');
expect([true, false], [$client->flush(), $client->get('key:2')], 'flush');
echo "done\n";
