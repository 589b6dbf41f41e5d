# Cache::Memcached::Fast, which needs the values of a multi-get in request order. Usage: perl fast.pl HOST PORT
use strict;
use warnings;
use Cache::Memcached::Fast;

my $client = Cache::Memcached::Fast->new(
    {servers => ["$ARGV[0]:$ARGV[1]"], connect_timeout => 30, io_timeout => 30});
my @keys = map {"key:$_"} 1 .. 1000;
my @stored = grep { !/[037]$/ } @keys;
my @results = $client->set_multi(map { [$_, "value of $_"] } @stored);
die "set_multi" if @stored != grep {$_} @results;

for my $found ($client->get_multi(@keys), $client->gat_multi(100, @keys)) {
    die "values are missing" if keys %$found != @stored;
    $found->{$_} eq "value of $_" or die "wrong value for $_" for @stored;
}

my $token = $client->gets('key:1')->[0];
die "cas" if !$client->cas('key:1', $token, 40) || $client->cas('key:1', $token, 0);
die "incr" if $client->incr('key:1', 2) != 42;
die "delete" if !$client->delete('key:1') || defined $client->get('key:1');
print "done\n";
