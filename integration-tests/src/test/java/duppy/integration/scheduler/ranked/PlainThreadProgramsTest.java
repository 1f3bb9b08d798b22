package duppy.integration.scheduler.ranked;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.net.httpserver.HttpServer;
import duppy.api.Priority;
import duppy.integration.scheduler.fixtures.Pinned;
import duppy.integration.scheduler.fixtures.RankedFixture;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Exchanger;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** One suite of ordinary code, on the JDK's virtual threads and on ranked ones. */
@ParameterizedClass
@ValueSource(strings = {"plain", "domains:1", "domains:2"})
class PlainThreadProgramsTest extends RankedFixture {
  private static final int THREADS = 6;
  private static final int ROUNDS = 200;
  private static final List<Priority> PRIORITIES =
      List.of(direct(40), direct(0), threaded(20), immediate(), direct(63));
  private static final ScopedValue<Integer> SCOPED = ScopedValue.newInstance();
  private static final InheritableThreadLocal<Integer> INHERITED = new InheritableThreadLocal<>();

  @Parameter String kind;
  @TempDir Path folder;

  private final AtomicInteger made = new AtomicInteger();
  private int count;

  interface Part {
    void run(int index) throws Exception;
  }

  @BeforeEach
  void startPool() {
    if (!kind.equals("plain")) {
      start(kind);
    }
  }

  private Thread newThread(Runnable body) {
    Priority priority = PRIORITIES.get(made.getAndIncrement() % PRIORITIES.size());
    return s == null
        ? Thread.ofVirtual().unstarted(body)
        : s.threadFactory(priority).newThread(body);
  }

  private Thread started(Steps steps) {
    Thread thread = newThread(unchecked(steps));
    thread.setUncaughtExceptionHandler((_, failure) -> errors.add(failure));
    thread.start();
    return thread;
  }

  /** Runs {@code part} on several threads, of every class and of mixed ranks. */
  private void together(Part part) throws InterruptedException {
    joinAll(
        IntStream.range(0, THREADS)
            .mapToObj(i -> started(() -> part.run(i)))
            .toArray(Thread[]::new));
    assertThat(errors).isEmpty();
  }

  private void repeatedly(Part part) throws InterruptedException {
    together(index -> {
      for (int round = 0; round < ROUNDS; round++) {
        part.run(index);
      }
    });
  }

  private void incrementSlowly() {
    int before = count;
    Thread.yield();
    count = before + 1;
  }

  @Test
  void sleepsLastAndInterruptsEndThem() throws Exception {
    together(index -> {
      long began = System.nanoTime();
      Thread.sleep(index);
      assertThat(System.nanoTime() - began).isGreaterThanOrEqualTo(index * 1_000_000L);
      Thread sleeper =
          started(() ->
              assertThatThrownBy(() -> Thread.sleep(LONG))
                  .isInstanceOf(InterruptedException.class));
      assertThat(sleeper.join(ofMillis(1))).isFalse();
      sleeper.interrupt();
      sleeper.join();
      assertThat(sleeper.getState()).isEqualTo(Thread.State.TERMINATED);
    });
  }

  @Test
  void anInterruptStaysWithItsThread() throws Exception {
    repeatedly(index -> {
      if (index % 2 == 0) {
        Thread.currentThread().interrupt();
      }
      Thread.yield();
      assertThat(Thread.interrupted()).isEqualTo(index % 2 == 0);
    });
  }

  @Test
  void monitorsExcludeAndNotify() throws Exception {
    Object monitor = new Object();
    repeatedly(index -> {
      synchronized (monitor) {
        while (count % THREADS != index) {
          monitor.wait(index % 2 == 0 ? 0 : 1);
        }
        incrementSlowly();
        monitor.notifyAll();
      }
    });
    assertThat(count).isEqualTo(THREADS * ROUNDS);
  }

  @Test
  void everyLockExcludes() throws Exception {
    for (RankedLivenessTest.Exclusion exclusion : RankedLivenessTest.Exclusion.values()) {
      RankedLivenessTest.Guard guard = exclusion.create();
      count = 0;
      repeatedly(_ -> guard.hold(this::incrementSlowly));
      assertThat(count).as(exclusion.name()).isEqualTo(THREADS * ROUNDS);
    }
  }

  @Test
  void readersShareAndConditionsSignal() throws Exception {
    ReadWriteLock lock = new ReentrantReadWriteLock();
    CountDownLatch reading = new CountDownLatch(THREADS);
    together(_ ->
        RankedLivenessTest.Guard.of(lock.readLock())
            .hold(() -> {
              reading.countDown();
              reading.await();
            }));
    Condition changed = lock.writeLock().newCondition();
    repeatedly(index ->
        RankedLivenessTest.Guard.of(lock.writeLock())
            .hold(() -> {
              while (count % THREADS != index) {
                changed.await();
              }
              count++;
              changed.signalAll();
            }));
    assertThat(count).isEqualTo(THREADS * ROUNDS);
  }

  @Test
  void everyQueueDeliversEachItemOnce() throws Exception {
    List<BlockingQueue<Integer>> queues =
        List.of(
            new ArrayBlockingQueue<>(2),
            new LinkedBlockingQueue<>(2),
            new LinkedBlockingDeque<>(2),
            new PriorityBlockingQueue<>(),
            new SynchronousQueue<>(),
            new SynchronousQueue<>(true),
            new LinkedTransferQueue<>());
    for (BlockingQueue<Integer> queue : queues) {
      AtomicInteger sum = new AtomicInteger();
      repeatedly(index -> {
        if (index % 2 == 0) {
          queue.put(index);
        } else {
          sum.addAndGet(queue.take());
        }
      });
      assertThat(sum).hasValue((2 + 4) * ROUNDS);
    }
  }

  @Test
  void barriersPhasersAndExchangersKeepThreadsInStep() throws Exception {
    CyclicBarrier barrier = new CyclicBarrier(THREADS, () -> count++);
    Phaser phaser = new Phaser(THREADS);
    List<Exchanger<Integer>> pairs =
        Stream.generate(Exchanger<Integer>::new).limit(THREADS / 2).toList();
    repeatedly(index -> {
      barrier.await();
      phaser.arriveAndAwaitAdvance();
      assertThat(pairs.get(index / 2).exchange(index)).isEqualTo(index ^ 1);
    });
    assertThat(count).isEqualTo(phaser.getPhase()).isEqualTo(ROUNDS);
  }

  @Test
  void futuresAndExecutorsGiveTheirResults() throws Exception {
    together(index -> {
      try (ExecutorService children = Executors.newVirtualThreadPerTaskExecutor();
          ScheduledExecutorService timers = Executors.newScheduledThreadPool(1, this::newThread)) {
        assertThat(children.submit(() -> index).get()).isEqualTo(index);
        assertThat(timers.schedule(() -> index, 1, MILLISECONDS).get()).isEqualTo(index);
        assertThat(
                CompletableFuture.supplyAsync(() -> index, children)
                    .thenApplyAsync(value -> value + 1)
                    .join())
            .isEqualTo(index + 1);
        assertThatThrownBy(() -> new CompletableFuture<>().get(1, MILLISECONDS))
            .isInstanceOf(TimeoutException.class);
        assertThat(Stream.of(1, 2).gather(Gatherers.mapConcurrent(2, value -> value * index)))
            .containsExactly(index, 2 * index);
      }
    });
  }

  @Test
  void threadLocalsAndScopedValuesStayWithTheirThread() throws Exception {
    repeatedly(index -> {
      INHERITED.set(index);
      ScopedValue.where(SCOPED, index)
          .call(() -> {
            started(() -> assertThat(INHERITED.get()).isEqualTo(index)).join();
            return assertThat(SCOPED.get()).isEqualTo(INHERITED.get()).isEqualTo(index);
          });
    });
  }

  @Test
  void staticInitializersMayWaitAndBeWaitedFor() throws Exception {
    URL classes = Slow.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes}, null)) {
      together(_ ->
          assertThat(Class.forName(Slow.class.getName(), true, loader).getClassLoader())
              .isSameAs(loader));
    }
    RankedLivenessTest.Guard guard = RankedLivenessTest.Exclusion.LOCK.create();
    together(_ ->
        Pinned.run(() ->
            guard.hold(() -> {
              Thread.sleep(1);
              incrementSlowly();
            })));
    assertThat(count).isEqualTo(THREADS);
  }

  static final class Slow {
    static {
      LockSupport.parkNanos(20_000_000);
    }
  }

  @Test
  void socketsAndHttpWorkOverLoopback() throws Exception {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(Executors.newThreadPerTaskExecutor(this::newThread));
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    server.start();
    int port = server.getAddress().getPort();
    URI uri = new URI("http", null, server.getAddress().getHostString(), port, "/", null, null);
    try (HttpClient client = HttpClient.newHttpClient()) {
      together(_ -> {
        HttpRequest request = HttpRequest.newBuilder(uri).build();
        assertThat(client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode())
            .isEqualTo(204);
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
          socket.setSoTimeout(1);
          assertThatThrownBy(socket.getInputStream()::read)
              .isInstanceOf(SocketTimeoutException.class);
          socket.setSoTimeout(0);
          socket.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes(US_ASCII));
          assertThat(socket.getInputStream().readAllBytes()).asString(US_ASCII).contains(" 204 ");
        }
      });
    } finally {
      server.stop(0);
    }
  }

  @Test
  void filesAreWrittenAndRead() throws Exception {
    together(index -> {
      String text = ("" + index).repeat(100_000);
      assertThat(Files.readString(Files.writeString(folder.resolve("" + index), text)))
          .isEqualTo(text);
    });
  }

  @Test
  void stacksAndThreadDumpsShowThemAndDisturbNothing() throws Exception {
    Latch latch = latch();
    awaitBlocked(started(latch::pass)).setName("at-the-latch");
    AtomicBoolean over = flag();
    Thread busy =
        started(() -> {
          while (!over.get()) {
            Thread.yield();
            LockSupport.parkNanos(1);
          }
        });
    repeatedly(_ -> assertThat(busy.getStackTrace()).isNotNull());
    Path dump = folder.resolve("threads.txt");
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
        .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
    over.set(true);
    busy.join();
    assertThat(dump).content().contains("\"at-the-latch\" virtual WAITING");
  }
}
