<?php
// The Memcache extension, and its session handler. Usage: php memcache.php HOST PORT
require __DIR__ . '/expect.php';

$client = new Memcache();
$client->connect($argv[1], (int) $argv[2], 30);
foreach (items() as $key => $item) {
    expect(true, $client->set($key, $item), 'set');
}
expect(items(), $client->get(['none', ...array_keys(items())]), 'multi-get');
expect(3 * 128 << 20, (int) $client->getStats()['limit_maxbytes'], 'stats');
expect([true, false], [$client->delete('key:1'), $client->get('key:1')], 'delete');

ini_set('session.save_handler', 'memcache');
ini_set('session.save_path', "tcp://$argv[1]:$argv[2]?timeout=30");
session_id('visitor');
for ($visit = 1; $visit <= 3; $visit++) {
    expect(true, session_start(), 'session_start');
    expect($visit, $_SESSION['visits'] = ($_SESSION['visits'] ?? 0) + 1, 'visits');
    session_write_close();
    $_SESSION = [];
}
echo "done\n";
