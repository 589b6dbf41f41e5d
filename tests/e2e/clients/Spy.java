// spymemcached, in both of its protocols. Usage: java -cp spymemcached.jar Spy.java HOST PORT
import java.net.InetSocketAddress;
import java.util.*;
import net.spy.memcached.*;

public class Spy {
  static void expect(Object expected, Object actual, String what) {
    if (Objects.equals(expected, actual)) return;
    System.err.println(what + ": got " + actual);
    System.exit(1);
  }

  public static void main(String[] arguments) throws Exception {
    var servers = List.of(new InetSocketAddress(arguments[0], Integer.parseInt(arguments[1])));
    for (var protocol : ConnectionFactoryBuilder.Protocol.values()) {
      var factory = new ConnectionFactoryBuilder().setProtocol(protocol).setOpTimeout(60_000).setDaemon(true).build();
      var client = new MemcachedClient(factory, servers);
      var items = new HashMap<String, Object>();
      for (int number = 0; number < 500; number++) items.put("key:" + number, "value " + number);
      items.forEach((key, value) -> client.set(key, 0, value));
      expect(items, client.getBulk(items.keySet()), "getBulk");
      long token = client.gets("key:1").getCas();
      expect(List.of(CASResponse.OK, CASResponse.EXISTS),
             List.of(client.cas("key:1", token, "a"), client.cas("key:1", token, "b")), "cas");
      expect(List.of(40L, 42L), List.of(client.incr("count", 1, 40, 0), client.incr("count", 2)), "incr");
      expect(List.of(false, true), List.of(client.add("key:2", 0, "x").get(), client.delete("key:2").get()), "add");
      expect(true, client.flush().get(), "flush");
      expect(null, client.get("key:3"), "get");
      client.shutdown();
    }
    System.out.println("done");
  }
}
