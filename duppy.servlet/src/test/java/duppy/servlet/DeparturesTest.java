package duppy.servlet;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import jakarta.servlet.ServletRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.eclipse.jetty.ee11.servlet.ServletApiRequest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Clients of HTTP/2 that leave. The frames are written here, so that their order is known. */
@ParameterizedClass
@EnumSource(Container.class)
class DeparturesTest {
  private static final int HEADERS = 1;
  private static final int RESET = 3;
  private static final int SETTINGS = 4;
  private static final int PING = 6;
  private static final int END_OF_STREAM_AND_HEADERS = 5;
  private static final byte[] CANCEL = {0, 0, 0, 8};

  @TempDir static Path folder;

  private final Container container;
  private final BlockingQueue<ServletRequest> arrivals = new LinkedBlockingQueue<>();
  private Site site;
  private Wire wire;

  DeparturesTest(Container container) {
    this.container = container;
  }

  @BeforeEach
  void connect() throws Exception {
    site = new Site(container, folder, Band.ranks(40, 49));
    site.first =
        (_, context) ->
            Site.addFilter(
                context,
                "arrivals",
                (request, response, chain) -> {
                  arrivals.add(request);
                  chain.doFilter(request, response);
                });
    wire = site.start().connect();
    wire.send("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
    send(SETTINGS, 0, 0, new byte[0]);
  }

  @AfterEach
  void stop() throws IOException {
    wire.close();
    site.close();
  }

  private void send(int type, int flags, int stream, byte[] payload) throws IOException {
    ByteBuffer frame = ByteBuffer.allocate(9 + payload.length);
    wire.send(
        frame
            .putInt(payload.length << 8 | type)
            .put((byte) flags)
            .putInt(stream)
            .put(payload)
            .array());
  }

  private void request(int stream, String path, String tenant) throws IOException {
    ByteArrayOutputStream block = new ByteArrayOutputStream();
    String[] texts = {
      ":method",
      "GET",
      ":scheme",
      "http",
      ":authority",
      "localhost",
      ":path",
      path,
      "rank",
      "40",
      "tenant",
      tenant
    };
    for (int i = 0; i < texts.length; i++) {
      if (i % 2 == 0) {
        block.write(0);
      }
      block.write(texts[i].length());
      block.writeBytes(texts[i].getBytes(US_ASCII));
    }
    send(HEADERS, END_OF_STREAM_AND_HEADERS, stream, block.toByteArray());
  }

  /** Returns when the container has told the request, or whatever listens to it. */
  private void reset(int stream, ServletRequest request) throws Exception {
    Semaphore told = new Semaphore(1);
    if (request instanceof ServletApiRequest jetty) {
      told.acquire();
      jetty.getRequest().addFailureListener(_ -> told.release());
    }
    send(RESET, 0, stream, CANCEL);
    send(PING, 0, 0, new byte[8]);
    for (boolean isAnswered = false; !isAnswered; ) {
      int lengthAndType = wire.in.readInt();
      int flags = wire.in.readByte();
      wire.in.skipNBytes(4L + (lengthAndType >>> 8));
      isAnswered = (lengthAndType & 0xff) == PING && flags == 1;
    }
    told.acquire();
  }

  @Test
  void aRequestThatIsResetWhileItWaitsNeverStarts() throws Exception {
    try (var _ = new Spinner(site.scheduler)) {
      request(1, "/plain", "gone");
      Conditions.awaitWaiting(site.scheduler, 1);
      request(3, "/plain", "still here");
      Conditions.awaitWaiting(site.scheduler, 2);
      reset(1, arrivals.take());
    }

    assertThat(site.application.tenants.take()).isEqualTo("still here");
    site.awaitInside(0);
    assertThat(site.application.dispatches).hasValue(1);
  }

  @Test
  void anAsyncRequestThatIsResetStopsCounting() throws Exception {
    request(1, "/suspend", "gone");
    var suspended = site.application.suspended.take();
    site.awaitInside(1);

    reset(1, arrivals.take());

    assertThat(site.application.completed.take()).isSameAs(suspended);
    site.awaitInside(0);
  }
}
