package duppy.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Snapshot.GateCount;
import duppy.servlet.Container.Threads;
import duppy.servlet.recipes.FilterRecipe;
import jakarta.servlet.AsyncContext;
import java.net.http.HttpClient.Version;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.apache.catalina.filters.CorsFilter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** The filter in real containers, set up by the manual's recipes. */
@ParameterizedClass
@CsvSource({"TOMCAT,HTTP_1_1", "TOMCAT,HTTP_2", "JETTY,HTTP_1_1", "JETTY,HTTP_2"})
class ContainersTest {
  private static final Band BULK = Band.ranks(40, 49);
  private static final String TOO_BUSY = "503 Too busy. Try again shortly.\n";

  @TempDir static Path folder;

  private final Container container;
  private final Version version;
  private Site site;

  ContainersTest(Container container, Version version) {
    this.container = container;
    this.version = version;
  }

  private Site site(Band band) {
    site = new Site(container, folder, band);
    site.version = version;
    return site;
  }

  @AfterEach
  void stop() {
    site.close();
  }

  @Test
  void eachRequestOfOneConnectionHasItsOwnPriorityAndGivesItBack() throws Exception {
    BlockingQueue<Optional<Priority>> afterwards = new LinkedBlockingQueue<>();
    site(BULK).first =
        (_, context) ->
            Site.addFilter(
                context,
                "watcher",
                (request, response, chain) -> {
                  try {
                    chain.doFilter(request, response);
                  } finally {
                    afterwards.add(site.scheduler.currentPriority());
                  }
                });
    site.start();
    List<HttpResponse<String>> responses =
        IntStream.of(40, 10, 8, 40).mapToObj(rank -> site.send("/plain", rank).join()).toList();

    assertThat(responses)
        .map(HttpResponse::body)
        .containsExactly(
            "REQUEST at direct(40)",
            "REQUEST at direct(10)",
            "REQUEST at direct(8)",
            "REQUEST at direct(40)");
    assertThat(responses.stream().map(each -> each.headers().allValues("Client-Port")).distinct())
        .hasSize(1);
    assertThat(site.get("/move", 8)).isEqualTo("200 REQUEST at threaded(60)");
    assertThat(site.get("/dispatch", 40)).isEqualTo("200 ASYNC at direct(40)");
    assertThat(site.get("/throw", 40)).isEqualTo("500 ERROR at direct(40)");
    for (int dispatch = version == Version.HTTP_2 ? -1 : 0; dispatch < 9; dispatch++) {
      assertThat(afterwards.take()).contains(Priority.direct(10));
    }
  }

  @Test
  void anAsyncTimeoutKeepsThePriorityAndEndsTheCount() throws Exception {
    site(BULK).start();

    assertThat(site.get("/time-out", 30)).isEqualTo("500 ERROR at direct(30)");
    site.awaitInside(0);
  }

  @Test
  void asyncRequestsCountUntilTheyAreCompleteAndAreNeverRefusedLater() throws Exception {
    site(BULK.maxPending(2)).start();
    var dispatched = site.send("/suspend", 40);
    AsyncContext toDispatch = site.application.suspended.take();
    var completed = site.send("/suspend-unwrapped", 41);
    AsyncContext toComplete = site.application.suspended.take();
    int dispatchesBefore = site.application.dispatches.get();

    HttpResponse<String> refused = site.send("/plain", 45).join();

    assertThat(Site.textOf(refused)).isEqualTo(TOO_BUSY);
    assertThat(refused.headers().allValues("Retry-After")).containsExactly("1");
    assertThat(site.application.dispatches).hasValue(dispatchesBefore);
    assertThat(site.scheduler.snapshot().bands().getFirst().refused()).isEqualTo(1);
    assertThat(site.get("/plain", 10)).isEqualTo("200 REQUEST at direct(10)");

    toDispatch.dispatch("/plain");
    assertThat(dispatched.join().body()).isEqualTo("ASYNC at direct(40)");
    assertThat(site.application.completed.take()).isSameAs(toDispatch);
    site.awaitInside(1);
    toComplete.complete();
    assertThat(completed.join().statusCode()).isEqualTo(200);
    site.awaitInside(0);
  }

  @Test
  void aRequestOnAPlatformThreadIsServedWithinItsLimits() throws Exception {
    site(BULK.maxPending(1)).threads = Threads.PLATFORM;
    site.start();
    var holder = site.send("/hold", 40);
    site.application.held.acquire();

    assertThat(site.get("/plain", 40)).isEqualTo(TOO_BUSY);
    assertThat(site.get("/start", 10)).isEqualTo("200 task at direct(10)");
    site.application.letGo.release();
    assertThat(holder.join().body()).isEqualTo("REQUEST at direct(40)");
  }

  @Test
  void anUrgentRequestPassesSixtySlowOnesOfItsClient() throws Exception {
    site(BULK).start();
    var slow = IntStream.range(0, 60).mapToObj(_ -> site.send("/hold", 40)).toList();
    site.application.held.acquire(60);

    assertThat(site.get("/plain", 10)).isEqualTo("200 REQUEST at direct(10)");
    site.application.letGo.release(60);
    assertThat(slow).allMatch(each -> each.join().statusCode() == 200);
  }

  @Test
  void aRequestThatWaitsTooLongNeverStarts() throws Exception {
    site(BULK.maxWait(Duration.ofMillis(20))).start();
    int dispatchesBefore = site.application.dispatches.get();

    try (var _ = new Spinner(site.scheduler)) {
      assertThat(site.get("/plain", 40)).isEqualTo(TOO_BUSY);
    }
    assertThat(site.application.dispatches).hasValue(dispatchesBefore);
    assertThat(Conditions.atGates(site.scheduler, GateCount::refusedWaitedTooLong)).isEqualTo(1);
  }

  @Test
  void aFullBandRefusesFromItsLargestFlow() throws Exception {
    site(BULK.maxPending(5)).options = f -> f.withFlows(request -> request.getHeader("Tenant"));
    site.start();
    BlockingQueue<String> flood = new LinkedBlockingQueue<>();
    try (Spinner spinner = new Spinner(site.scheduler)) {
      for (int i = 0; i < 4; i++) {
        var _ =
            site.send(site.request("/plain", 40).header("Tenant", "loud"))
                .thenAccept(response -> flood.add(Site.textOf(response)));
      }
      Conditions.awaitWaiting(site.scheduler, 4);

      var quiet = site.send(site.request("/plain", 40).header("Tenant", "quiet"));

      assertThat(flood.take()).isEqualTo(TOO_BUSY);
      spinner.close();
      assertThat(quiet.join().statusCode()).isEqualTo(200);
    }
    assertThat(List.of(site.application.tenants.take(), site.application.tenants.take()))
        .contains("quiet");
  }

  @Test
  void aRefusalHasTheHeadersOfEarlierFiltersAndTheUsersStatusAndBody() throws Exception {
    site(BULK.maxPending(1)).options = FilterRecipe::byUserWithJson;
    site.first =
        (_, context) -> {
          Site.addFilter(context, "cors", new CorsFilter());
          context.getFilterRegistration("cors").setInitParameter("cors.allowed.origins", "*");
        };
    site.start();
    var accepted = site.send("/suspend", 40);
    AsyncContext suspended = site.application.suspended.take();

    var refused = site.send(site.request("/plain", 40).header("Origin", "http://a.test")).join();

    assertThat(Site.textOf(refused)).isEqualTo("429 {\"reason\": \"FULL\"}");
    assertThat(refused.headers().allValues("Retry-After")).containsExactly("1");
    assertThat(refused.headers().allValues("Access-Control-Allow-Origin")).containsExactly("*");
    suspended.complete();
    accepted.join();
  }

  @Test
  void aDrainWaitsForAnAsyncRequest() throws Exception {
    site(BULK).start();
    var accepted = site.send("/suspend", 40);
    AsyncContext suspended = site.application.suspended.take();
    BlockingQueue<Boolean> drained = new LinkedBlockingQueue<>();
    Thread.ofPlatform().start(() -> drained.add(site.scheduler.drain(Duration.ofSeconds(30))));
    Conditions.await(() -> !site.scheduler.admits(Priority.direct(10)));

    assertThat(site.get("/plain", 10)).isEqualTo(TOO_BUSY);
    suspended.dispatch("/plain");

    assertThat(accepted.join().body()).isEqualTo("ASYNC at direct(40)");
    assertThat(drained.take()).isTrue();
  }

  @Test
  void afterAStopAcceptedRequestsFinishAndNewOnesAreRefused() throws Exception {
    site(BULK).start();
    var accepted = site.send("/suspend", 40);
    AsyncContext suspended = site.application.suspended.take();
    var holder = site.send("/hold", 40);
    site.application.held.acquire();

    site.scheduler.stop();
    site.application.letGo.release();
    suspended.dispatch("/plain");

    assertThat(holder.join().statusCode()).isEqualTo(200);
    assertThat(accepted.join().statusCode()).isEqualTo(200);
    assertThat(site.get("/plain", 10)).isEqualTo(TOO_BUSY);
  }
}
