package duppy.benchmarks.web;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.netflix.concurrency.limits.Limiter;
import duppy.benchmarks.harness.Jvm;
import duppy.benchmarks.harness.Server;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.web.beans.AdaptiveLimit;
import duppy.benchmarks.web.beans.InFlight;
import duppy.benchmarks.web.beans.NothingMarked;
import duppy.benchmarks.web.beans.SemaphoreSweep;
import duppy.web.rig.Postgres;
import duppy.web.rig.ShopProcess;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One contender's shop: its JVM, its database, and the threads of its clients. */
final class RunningShop implements Server {
  private static final Duration DRAIN_POLL = Duration.ofMillis(100);
  private static final int MOST_DRAIN_POLLS = 3_000;
  private static final Pattern COMPLAINT = Pattern.compile(" (?:WARN|ERROR) .*?] (\\S+) +: ");

  /** Platform threads, so that no urgent client queues behind the bulk ones. */
  final ExecutorService clients = Executors.newCachedThreadPool();

  private final ShopKind kind;
  private final Database database;
  private final Sizes sizes;
  private final Set<String> loggersHeard = ConcurrentHashMap.newKeySet();
  private @Nullable Postgres postgres;
  private @Nullable ShopProcess shop;

  RunningShop(ShopKind kind, Database database, Sizes sizes) {
    this.kind = kind;
    this.database = database;
    this.sizes = sizes;
  }

  @Override
  public void start(Jvm jvm) throws Exception {
    List<String> options = new ArrayList<>(List.of("--threads=" + threads()));
    if (database == Database.POSTGRESQL) {
      postgres = Postgres.create();
      options.add("--db=" + postgres.url());
    }
    shop =
        ShopProcess.start(
            javaCommand(jvm), List.of(RunningShop.class, Limiter.class), options, this::hear);
    if (sizes.smoke()) {
      WarmUp.step(this, 1, Duration.ZERO);
    } else {
      WarmUp.run(this);
    }
    if (kind.usesDuppy()) {
      checkWhatDuppyDoes();
    }
  }

  private String threads() {
    return switch (kind) {
      case DUPPY, DUPPY_NO_FLAG, DUPPY_UNMARKED -> "ranked";
      // On virtual threads, the backlog would form in the JDK's scheduler, where no limit sees it.
      case SEMAPHORE, NETFLIX -> "platform";
      case VIRTUAL_THREADS -> "virtual";
    };
  }

  private List<String> javaCommand(Jvm jvm) {
    List<String> command = new ArrayList<>(jvm.wrapper());
    command.add(ShopProcess.JAVA);
    command.addAll(sizes.smoke() ? List.of("-XX:TieredStopAtLevel=1") : Jvm.MEMORY);
    if (kind == ShopKind.DUPPY || kind == ShopKind.DUPPY_UNMARKED) {
      command.add(ShopProcess.FLAG);
    }
    String ownBean =
        switch (kind) {
          case DUPPY_UNMARKED -> "," + NothingMarked.class.getName();
          case SEMAPHORE -> "," + SemaphoreSweep.class.getName();
          case NETFLIX -> "," + AdaptiveLimit.class.getName();
          case DUPPY, DUPPY_NO_FLAG, VIRTUAL_THREADS -> "";
        };
    command.add("-Dspring.main.sources=" + InFlight.class.getName() + ownBean);
    command.addAll(jvm.extraFlags());
    return command;
  }

  /** The starter falls back by itself, so a contender could otherwise pass for another. */
  private void checkWhatDuppyDoes() throws IOException {
    JsonNode state = new ObjectMapper().readTree(Get.text(uri("/actuator/duppy")));
    Verify.that(
        state.path("rankedThreads").asBoolean() == (kind != ShopKind.DUPPY_NO_FLAG),
        "Its threads are of the wrong kind: " + state);
    Verify.that(
        (state.at("/tiers/bulk/admitted").asLong() > 0) == (kind != ShopKind.DUPPY_UNMARKED),
        "Its reports are in the wrong tier: " + state);
  }

  /** Each client that gives up may cost a warning, so only a logger's first is shown. */
  private void hear(String line) {
    Matcher complaint = COMPLAINT.matcher(line);
    if (!line.contains(" INFO ") && complaint.find() && loggersHeard.add(complaint.group(1))) {
      System.err.println(this + " logged:" + line.substring(complaint.start()));
    }
  }

  URI uri(String path) {
    return requireNonNull(shop, "The shop has not started.").uri(path);
  }

  /** Waits until it has finished the work of clients that gave up, and returns its meters then. */
  Meters awaitDrained() throws IOException, InterruptedException {
    for (int polls = 0; polls < MOST_DRAIN_POLLS; polls++) {
      if (Get.text(uri(InFlight.PATH)).equals("0")) {
        return new Meters(Get.text(uri("/actuator/prometheus")));
      }
      Thread.sleep(DRAIN_POLL);
    }
    throw new IllegalStateException("The shop did not work off its backlog.");
  }

  @Override
  public void close() {
    try (Postgres _ = postgres) {
      clients.shutdownNow();
      if (shop != null) {
        // Gently, so that a flight recording is written.
        shop.process().descendants().forEach(ProcessHandle::destroy);
        shop.process().toHandle().destroy();
        Jvm.reap(shop.process());
      }
    }
  }

  @Override
  public String toString() {
    return kind.contender() + " on " + database;
  }
}
