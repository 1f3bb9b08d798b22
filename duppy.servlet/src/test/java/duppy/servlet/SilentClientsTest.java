package duppy.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import duppy.api.sync.Gate;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A client that never finishes its body cannot keep others out of a band. */
@ParameterizedClass
@EnumSource(Container.class)
class SilentClientsTest {
  private static final String PART =
      "--x\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\nbc\r\n--x--\r\n";

  /** Each way to read a body. The client holds back all but its first byte. */
  private enum Body {
    FORM("/form", "application/x-www-form-urlencoded", "a=bc", "bc"),
    PARTS("/parts", "multipart/form-data; boundary=x", PART, "2 bytes"),
    TEXT("/text", "text/plain", "abc\n", "abc"),
    BYTES("/bytes", "application/json", "[12]", "4 bytes"),
    LISTENER("/read-listener", "application/json", "[12]", "4 bytes");

    final String start;
    final String rest;
    final String answer;

    Body(String path, String type, String body, String read) {
      String length = "Content-Length: " + body.length();
      start = Wire.head("POST", path, 40, "Content-Type: " + type, length) + body.charAt(0);
      rest = body.substring(1);
      answer = "200 " + read + " at direct(40)";
    }
  }

  @TempDir static Path folder;

  private final Container container;
  private final List<Wire> wires = new ArrayList<>();
  private final Semaphore dispatchesEnded = new Semaphore(0);
  private Site site;

  SilentClientsTest(Container container) {
    this.container = container;
  }

  private void start(int limit) throws Exception {
    site = new Site(container, folder, Band.ranks(40, 49).maxPending(limit));
    site.first =
        (_, context) ->
            Site.addFilter(
                context,
                "cors",
                (request, response, chain) -> {
                  ((HttpServletResponse) response).setHeader("Access-Control-Allow-Origin", "*");
                  chain.doFilter(request, response);
                  if (request.isAsyncStarted()) {
                    dispatchesEnded.release();
                  }
                });
    site.start();
  }

  @AfterEach
  void stop() throws IOException {
    for (Wire wire : wires) {
      wire.close();
    }
    site.close();
  }

  private Wire stall(Body body) throws Exception {
    Wire wire = site.connect();
    wires.add(wire);
    if (body == Body.LISTENER) {
      // With no byte at all, no callback is due.
      wire.send(body.start.substring(0, body.start.length() - 1));
      dispatchesEnded.acquire();
    } else {
      wire.send(body.start);
      Thread reader = site.application.readers.take();
      Conditions.await(() -> reader.getState() != Thread.State.RUNNABLE);
    }
    return wire;
  }

  private static void finish(Wire wire, Body body) throws IOException {
    wire.send((body == Body.LISTENER ? "[" : "") + body.rest);
  }

  @Test
  void threeHundredUploadsGiveWayAndAreServedWhenTheirBodiesCome() throws Exception {
    start(300);
    Body[] bodies = Body.values();
    for (int i = 0; i < 300; i++) {
      stall(bodies[i % bodies.length]);
    }

    // Each of these stays, so each needs the place of another upload.
    var others = new ArrayList<Wire>();
    for (int i = 0; i < 300; i++) {
      Wire other = site.connect();
      others.add(other);
      other.send(Wire.head("GET", "/hold", 41));
      site.application.held.acquire();
    }
    assertThat(site.get("/plain", 40)).startsWith("503");
    site.application.letGo.release(300);
    for (Wire other : others) {
      try (other) {
        assertThat(other.receive()).isEqualTo("200 REQUEST at direct(41)");
      }
    }
    site.awaitInside(0);

    for (int i = 0; i < 300; i++) {
      finish(wires.get(i), bodies[i % bodies.length]);
      assertThat(wires.get(i).receive()).isEqualTo(bodies[i % bodies.length].answer);
    }
    site.awaitInside(0);
  }

  @Test
  void aLateBodyIsRefusedByAFullBandUnlessSomeOfItWasRead() throws Exception {
    start(1);
    for (Body body : Body.values()) {
      Wire upload = stall(body);
      var holder = site.send("/hold", 40);
      site.application.held.acquire();

      finish(upload, body);

      boolean hasRead = body == Body.TEXT || body == Body.BYTES;
      if (hasRead) {
        Conditions.awaitWaiting(site.scheduler, 1);
      } else if (body == Body.LISTENER) {
        assertThat(site.application.failedReads.take()).isInstanceOf(Gate.Refused.class);
      } else {
        StringBuilder headers = new StringBuilder();
        assertThat(upload.receive(headers)).isEqualTo("503 Too busy. Try again shortly.\n");
        assertThat(headers).contains("retry-after: 1", "access-control-allow-origin: *");
      }
      site.application.letGo.release();
      assertThat(holder.join().statusCode()).isEqualTo(200);
      if (hasRead) {
        assertThat(upload.receive()).isEqualTo(body.answer);
      }
      site.awaitInside(0);
    }
  }
}
