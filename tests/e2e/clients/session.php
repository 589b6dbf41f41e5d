<?php
// Counts visits in one session, which the Memcached extension locks. Usage: php session.php HOST:PORT VISITS
require __DIR__ . '/expect.php';

ini_set('session.save_handler', 'memcached');
ini_set('session.save_path', $argv[1]);
expect(true, ini_get('memcached.sess_binary_protocol') && ini_get('memcached.sess_locking'), 'defaults');
for ($visits = 0; $visits < (int) $argv[2];) {
    session_id('shared');
    // By default it gives a lock up for lost after five tries, as a request under contention would.
    if (!@session_start()) {
        expect(true, str_contains(error_get_last()['message'], 'Failed to read session data'), 'session_start');
        continue;
    }
    $count = $_SESSION['count'] = ($_SESSION['count'] ?? 0) + 1;
    session_write_close();
    $visits++;
}
echo "$count\n";
