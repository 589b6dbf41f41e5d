<?php
function expect($expected, $actual, string $what): void
{
    if ($expected !== $actual) {
        fwrite(STDERR, "$what: got " . substr(var_export($actual, true), 0, 300) . "\n");
        exit(1);
    }
}

function items(): array
{
    $items = [];
    for ($number = 0; $number < 500; $number++) {
        $items["key:$number"] = ["number" => $number];
    }
    return $items;
}
