package duppy.stress.soak;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * Runs real schedulers for a long time. After each phase, every task must be accounted for once,
 * and the heap, the threads and the descriptors must be back where they began.
 */
public final class Soak {
  private static final int PARKED = 1_000_000;
  private static final int SOCKETS = 10_000;
  private static final long PARKED_HEAP_BYTES = 3072 * Baseline.MIB;
  private static final Duration WARM_UP = Duration.ofMillis(100);

  /** Room for what the JVM keeps of newly compiled code. */
  private static final long SLACK_BYTES = 2 * Baseline.MIB;

  /** The JDK's table of live virtual threads grows to hold the crowd, and never shrinks. */
  private static final long PARKED_SLACK_BYTES = SLACK_BYTES + 16L * PARKED;

  interface Phase {
    void run(Scheduler<Priority> scheduler, Ledger ledger) throws IOException;
  }

  private final Consumer<String> out;
  private final long beganNanos = System.nanoTime();
  private final Baseline baseline;
  private long slackBytes = SLACK_BYTES;

  Soak(Consumer<String> out) throws IOException {
    this(out, WARM_UP);
  }

  Soak(Consumer<String> out, Duration warmUp) throws IOException {
    this.out = out;
    // What the JDK loads and opens at first use is no leak.
    play(Setup.ALL.getFirst(), Soak::startJdkPollers);
    for (Setup setup : List.of(Setup.ALL.getFirst(), Setup.ALL.getLast())) {
      play(setup, (scheduler, ledger) -> RandomPhase.run(scheduler, ledger, warmUp, () -> {}));
    }
    // The first line of a log loads the locale's data, and this load makes ticks late.
    System.getLogger("duppy").log(System.Logger.Level.INFO, "Late ticks are expected in a soak.");
    baseline = new Baseline();
  }

  /** The first factory of ranked threads starts them, which random work may never ask for. */
  private static void startJdkPollers(Scheduler<Priority> scheduler, Ledger ledger) {
    var _ = scheduler.threadFactory(Priority.direct(0));
    stop(scheduler, ledger);
  }

  /**
   * Spends a quarter of the time on random work and a fifth on timers, on every setup. The two
   * large phases each run on the first setup, and on further ones while their share of the time
   * lasts. What they leave goes to more random work.
   *
   * @throws AssertionError at the first broken promise
   */
  public static void run(Duration length, Consumer<String> out) throws IOException {
    Soak soak = new Soak(out);
    soak.requireRoom();
    soak.allPhases(length, SOCKETS, PARKED);
  }

  void allPhases(Duration length, int sockets, int parked) {
    random(length.dividedBy(4));
    Duration each = length.dividedBy(5L * Setup.ALL.size());
    Setup.ALL.forEach(setup -> timers(setup, each));
    int withSockets =
        eachSetupUntil(length.multipliedBy(3).dividedBy(5), setup -> sockets(setup, sockets));
    int withCrowd = eachSetupUntil(length, setup -> parked(setup, parked));
    Duration left = length.minus(elapsed());
    if (left.isPositive()) {
      random(left);
    }
    out.accept(
        "The soak passed: random work and timers on %d setups, %,d sockets on %d, %,d parked on %d."
            .formatted(Setup.ALL.size(), sockets, withSockets, parked, withCrowd));
  }

  void random(Duration length) {
    Duration each = length.dividedBy(Setup.ALL.size());
    Runnable whenIdle = () -> baseline.requireHeap(slackBytes);
    for (Setup setup : Setup.ALL) {
      check(
          "random",
          setup,
          (scheduler, ledger) -> RandomPhase.run(scheduler, ledger, each, whenIdle));
    }
  }

  void timers(Setup setup, Duration length) {
    check("timers", setup, (scheduler, ledger) -> TimersPhase.run(scheduler, ledger, length));
  }

  void sockets(Setup setup, int count) {
    check("sockets", setup, (scheduler, ledger) -> new SocketsPhase(scheduler, ledger).run(count));
  }

  void parked(Setup setup, int count) {
    slackBytes = PARKED_SLACK_BYTES;
    check("parked", setup, (scheduler, ledger) -> ParkedPhase.run(scheduler, ledger, count));
    if (!setup.pool().startsWith("threads")) {
      check("ranked", setup, (scheduler, ledger) -> RankedCrowdPhase.run(scheduler, ledger, count));
    }
  }

  static void stop(Scheduler<Priority> scheduler, Ledger ledger) {
    ledger.check(scheduler.stop(Ledger.PATIENCE).isEmpty(), "A stop did not end in time.");
  }

  private void requireRoom() {
    if (baseline.freeDescriptors() < SOCKETS + 100) {
      throw new IllegalStateException(
          "The soak opens %,d sockets. Raise the limit with ulimit -n.".formatted(SOCKETS));
    }
    if (Runtime.getRuntime().maxMemory() < PARKED_HEAP_BYTES) {
      throw new IllegalStateException(
          "The soak needs 3 GiB of heap. Set JAVA_TOOL_OPTIONS=-Xmx4g.");
    }
  }

  private int eachSetupUntil(Duration end, Consumer<Setup> phase) {
    int done = 0;
    do {
      phase.accept(Setup.ALL.get(done++));
    } while (done < Setup.ALL.size() && elapsed().compareTo(end) < 0);
    return done;
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - beganNanos);
  }

  private void check(String name, Setup setup, Phase phase) {
    try {
      Ledger ledger = play(setup, phase);
      String heap = baseline.requireAll(slackBytes);
      long seconds = elapsed().toSeconds();
      out.accept("%4d s  %-7s %s: %s; %s".formatted(seconds, name, setup, ledger, heap));
    } catch (IOException | AssertionError failure) {
      throw new AssertionError("The " + name + " phase failed on " + setup + ".", failure);
    }
  }

  private static Ledger play(Setup setup, Phase phase) throws IOException {
    Ledger ledger = new Ledger();
    Scheduler<Priority> scheduler = setup.start(ledger);
    try {
      phase.run(scheduler, ledger);
      ledger.requireBalanced();
      return ledger;
    } finally {
      // A phase that passed has stopped it. One that failed may have left it stuck.
      scheduler.stop(Duration.ofSeconds(1));
    }
  }
}
