package duppy.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import duppy.api.Snapshot.GateCount;
import duppy.servlet.Container.Threads;
import java.net.http.HttpClient.Version;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Thousands of mixed requests, for what a container does only now and then. */
class CrowdTest {
  private static final int CLIENTS = 8;
  private static final String FORM_TYPE = "application/x-www-form-urlencoded";
  private static final String FORM = "a=b";

  private record Kind(String path, boolean hasBody, String answer) {
    String answerAt(int rank) {
      return answer + " at direct(" + rank + ")";
    }

    String onTheWire(int rank) {
      return hasBody
          ? Wire.head("POST", path, rank, "Content-Type: " + FORM_TYPE, "Content-Length: 3") + FORM
          : Wire.head("GET", path, rank);
    }
  }

  private static final List<Kind> KINDS =
      List.of(
          new Kind("/plain", false, "200 REQUEST"),
          new Kind("/forward", false, "200 FORWARD"),
          new Kind("/stream", false, "200 stream"),
          new Kind("/start", false, "200 task"),
          new Kind("/own-thread", false, "200 own thread"),
          new Kind("/dispatch", false, "200 ASYNC"),
          new Kind("/dispatch-twice", false, "200 task"),
          new Kind("/write-listener", false, "200 writer"),
          new Kind("/read-listener", true, "200 3 bytes"),
          new Kind("/form", true, "200 b"),
          new Kind("/text", true, "200 a=b"),
          new Kind("/send-error", false, "409 ERROR"),
          new Kind("/throw", false, "500 ERROR"),
          new Kind("/throw-when-async", false, "500 ERROR"));

  /** Tomcat closes a connection after a 500. */
  private static final List<Kind> KEEP_ALIVE =
      KINDS.stream().filter(kind -> !kind.answer.startsWith("500")).toList();

  @TempDir static Path folder;

  private interface Client {
    void run(Random random) throws Exception;
  }

  private static void together(Client client) throws Exception {
    List<Callable<Object>> clients =
        IntStream.range(0, CLIENTS)
            .<Callable<Object>>mapToObj(seed ->
                () -> {
                  client.run(new Random(seed));
                  return seed;
                })
            .toList();
    try (var threads = Executors.newCachedThreadPool()) {
      for (Future<Object> each : threads.invokeAll(clients)) {
        each.get();
      }
    }
  }

  private static <T> T anyOf(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static void assertNothingIsLeft(Site site) {
    site.awaitInside(0);
    Conditions.await(() -> site.scheduler.snapshot().bands().getFirst().pending() == 0);
  }

  @ParameterizedTest
  @CsvSource({"TOMCAT,HTTP_1_1", "TOMCAT,HTTP_2", "JETTY,HTTP_1_1", "JETTY,HTTP_2"})
  void eachIsServedAtItsRankOrRefusedAndCounted(Container container, Version version)
      throws Exception {
    AtomicInteger refusals = new AtomicInteger();
    try (Site site = new Site(container, folder, Band.ranks(40, 49).maxPending(4))) {
      site.version = version;
      site.start();
      together(random -> {
        for (int i = 0; i < 200; i++) {
          Kind kind = anyOf(KINDS, random);
          // A server may close the connection on a body that it has refused to read.
          int rank = anyOf(kind.hasBody ? List.of(10, 30) : List.of(10, 30, 40, 41), random);
          var request = site.request(kind.path, rank);
          if (kind.hasBody) {
            request.header("Content-Type", FORM_TYPE).POST(BodyPublishers.ofString(FORM));
          }
          String answer = Site.textOf(site.send(request).join());
          if (rank >= 40 && answer.startsWith("503")) {
            refusals.incrementAndGet();
          } else {
            assertThat(answer).as(kind.path).isEqualTo(kind.answerAt(rank));
          }
        }
      });

      assertNothingIsLeft(site);
      assertThat(Conditions.atGates(site.scheduler, GateCount::refusedFull))
          .isEqualTo(refusals.get());
      assertThat(site.application.onPlatformThreads).hasValue(0);
    }
  }

  @ParameterizedTest
  @CsvSource({"TOMCAT,RECIPE", "JETTY,RECIPE", "JETTY,RELEASED_RECIPE"})
  void pipelinedRequestsAreServedInOrderAtTheirRanks(Container container, Threads threads)
      throws Exception {
    try (Site site = new Site(container, folder, Band.ranks(40, 49))) {
      site.threads = threads;
      site.start();
      together(random -> {
        for (int connection = 0; connection < 2; connection++) {
          try (Wire wire = site.connect()) {
            if (container == Container.JETTY && connection == 0) {
              wire.send("PROXY TCP4 127.0.0.1 127.0.0.1 1 2\r\n");
            }
            // Tomcat allows a connection 100 requests.
            for (int batch = 0; batch < 9; batch++) {
              pipeline(wire, random, threads);
            }
          }
        }
      });

      assertNothingIsLeft(site);
      if (threads == Threads.RECIPE) {
        assertThat(site.application.onPlatformThreads).hasValue(0);
      } else {
        assertThat(site.application.onPlatformThreads).hasPositiveValue();
      }
    }
  }

  private static void pipeline(Wire wire, Random random, Threads threads) throws Exception {
    List<Kind> kinds = Stream.generate(() -> anyOf(KEEP_ALIVE, random)).limit(10).toList();
    List<Integer> ranks = kinds.stream().map(_ -> anyOf(List.of(10, 30, 40), random)).toList();
    StringBuilder requests = new StringBuilder();
    for (int i = 0; i < kinds.size(); i++) {
      requests.append(kinds.get(i).onTheWire(ranks.get(i)));
    }
    wire.send(requests.toString());
    for (int i = 0; i < kinds.size(); i++) {
      Kind kind = kinds.get(i);
      String answer = wire.receive();
      // Only a ranked thread can take a rank without a ticket.
      if (threads == Threads.RECIPE || !answer.equals("409 ERROR at none")) {
        assertThat(answer).as(kind.path).isEqualTo(kind.answerAt(ranks.get(i)));
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void clientsThatCrashLeaveNothingCounted(Container container) throws Exception {
    try (Site site = new Site(container, folder, Band.ranks(40, 49)).start()) {
      together(random -> {
        for (int i = 0; i < 50; i++) {
          Wire wire = site.connect();
          String request = anyOf(KINDS, random).onTheWire(40);
          // The first answer shows that the server is about to read the second request.
          wire.send(Wire.head("GET", "/plain", 10) + request.replace(FORM, "a"));
          wire.receive();
          wire.abort();
        }
      });

      assertNothingIsLeft(site);
      assertThat(site.application.dispatches).hasValueGreaterThan(CLIENTS * 50);
      assertThat(site.get("/plain", 40)).isEqualTo("200 REQUEST at direct(40)");
    }
  }
}
