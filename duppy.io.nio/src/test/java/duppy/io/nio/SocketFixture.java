package duppy.io.nio;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A started scheduler with one worker, so that anything which holds the worker shows as a hang. */
abstract class SocketFixture {
  static final Duration LONG = Duration.ofSeconds(30);
  static final Duration NEVER = Duration.ofDays(1);
  static final Duration SHORT = Duration.ofMillis(50);
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  interface Steps {
    void run() throws Exception;
  }

  record Pair(Connection client, Connection server) {}

  final BlockingQueue<Throwable> errors = new LinkedBlockingQueue<>();
  final Scheduler<Priority> scheduler =
      Scheduler.standard()
          .pool("domains:1")
          .onError((_, failure) -> errors.add(failure))
          .onFatal(errors::add)
          .build();
  final Io io = Io.of(scheduler);
  private final List<Closeable> opened = new CopyOnWriteArrayList<>();

  @BeforeEach
  void startScheduler() {
    scheduler.start();
  }

  @AfterEach
  void stopSchedulerAndExpectNoErrors() throws IOException {
    scheduler.stop();
    for (Closeable resource : opened) {
      resource.close();
    }
    assertThat(errors).isEmpty();
  }

  <C extends Closeable> C closeLater(C resource) {
    opened.add(resource);
    return resource;
  }

  Computation<Boolean> spawn(Steps steps) {
    return scheduler.spawn(Priority.immediate(), asCallable(steps));
  }

  /** Returns once the steps have ended or first parked. */
  Computation<Boolean> runUntilParked(Steps steps) {
    return scheduler.run(Priority.immediate(), asCallable(steps));
  }

  static Callable<Boolean> asCallable(Steps steps) {
    return () -> {
      steps.run();
      return true;
    };
  }

  void compute(Steps steps) {
    spawn(steps).join();
  }

  /** Runs the steps in a computation, and returns how often another of its rank got the worker. */
  int yieldsDuring(Steps steps) {
    Priority shared = Priority.direct(9);
    AtomicInteger yields = new AtomicInteger();
    AtomicBoolean done = new AtomicBoolean();
    Steps count =
        () -> {
          while (!done.get()) {
            yields.incrementAndGet();
            scheduler.reschedule(shared);
          }
        };
    Steps counted =
        () -> {
          scheduler.spawn(shared, asCallable(count));
          try {
            steps.run();
          } finally {
            done.set(true);
          }
        };
    scheduler.spawn(shared, asCallable(counted)).join();
    return yields.get();
  }

  /** Joins with a time limit, so that a test which fails can still release what it holds. */
  static <T> T finished(Computation<T> computation) throws Exception {
    return computation.result().toCompletionStage().toCompletableFuture().get(20, SECONDS);
  }

  /** Returns a started scheduler that is stopped after the test. */
  Scheduler<Priority> start(Scheduler.Builder<Priority> builder) {
    Scheduler<Priority> other =
        builder.onError((_, failure) -> errors.add(failure)).onFatal(errors::add).build();
    opened.addFirst(other::stop);
    other.start();
    return other;
  }

  static void assumeLinux() {
    assumeTrue(System.getProperty("os.name").equals("Linux"), "it needs Linux's sockets");
  }

  Listener listen() throws IOException {
    return closeLater(io.listen(ANY_PORT));
  }

  Pair pair() throws IOException {
    try (Listener listener = io.listen(ANY_PORT)) {
      return pair(listener);
    }
  }

  Pair pair(Listener listener) throws IOException {
    return scheduler.blocking(() ->
        new Pair(closeLater(io.connect(listener.address(), LONG)), closeLater(listener.accept())));
  }

  /** Keeps the system from holding much, so that a writer soon has to wait. */
  Pair narrowPair() throws IOException {
    Pair pair = pair();
    pair.server().setOption(StandardSocketOptions.SO_SNDBUF, 64 * 1024);
    pair.client().setOption(StandardSocketOptions.SO_RCVBUF, 128 * 1024);
    return pair;
  }

  static byte[] noise(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }
}
