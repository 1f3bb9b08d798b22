import org.jspecify.annotations.NullMarked;

/** The radio server and short samples. */
@NullMarked
module duppy.examples {
  requires com.fasterxml.jackson.databind;
  requires duppy.api;
  requires duppy.io.nio;
  requires info.picocli;

  opens duppy.examples.radio to
      com.fasterxml.jackson.databind,
      info.picocli;

  provides duppy.api.spi.PoolProvider with
      duppy.examples.pool.CappedProvider;

  // Only samples use these, so a runtime image of the radio can leave them out.
  requires static duppy.pool.domains;
  requires static duppy.pool.growing;
  requires static duppy.pool.threads;
  requires static java.net.http;
  requires static jdk.httpserver;
  requires static org.slf4j;
}
