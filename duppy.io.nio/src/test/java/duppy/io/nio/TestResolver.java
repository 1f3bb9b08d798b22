package duppy.io.nio;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.net.spi.InetAddressResolver;
import java.net.spi.InetAddressResolverProvider;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** The test JVM's name service. It answers for made-up names, so no query leaves the machine. */
public final class TestResolver extends InetAddressResolverProvider {
  interface Answer {
    Stream<InetAddress> get() throws UnknownHostException;
  }

  private static final Map<String, Answer> ANSWERS = new ConcurrentHashMap<>();
  private static final AtomicInteger NAMES = new AtomicInteger();

  /** Returns a new name, which the JDK cannot have cached. */
  static String nameOf(Answer answer) {
    String name = "host" + NAMES.incrementAndGet() + ".test";
    ANSWERS.put(name, answer);
    return name;
  }

  static String nameOf(String... literals) {
    return nameOf(() -> Stream.of(literals).map(InetAddress::ofLiteral));
  }

  @Override
  public String name() {
    return "test";
  }

  @Override
  public InetAddressResolver get(Configuration configuration) {
    return new InetAddressResolver() {
      @Override
      public Stream<InetAddress> lookupByName(String host, LookupPolicy policy)
          throws UnknownHostException {
        Answer answer = ANSWERS.get(host);
        return answer != null
            ? answer.get()
            : configuration.builtinResolver().lookupByName(host, policy);
      }

      @Override
      public String lookupByAddress(byte[] address) throws UnknownHostException {
        return configuration.builtinResolver().lookupByAddress(address);
      }
    };
  }
}
