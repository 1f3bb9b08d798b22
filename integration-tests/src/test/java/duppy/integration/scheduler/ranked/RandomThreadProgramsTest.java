package duppy.integration.scheduler.ranked;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.integration.scheduler.fixtures.Pinned;
import duppy.integration.scheduler.ranked.RankedLivenessTest.Exclusion;
import duppy.integration.scheduler.ranked.RankedLivenessTest.Guard;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded programs that are free of deadlock on plain threads, run beside a flood. */
class RandomThreadProgramsTest extends RankedLoadFixture {
  private static final int PARTIES = 24;
  private static final int STEPS = 12;

  /** Longer than a thread that waits for a lock keeps its place. */
  private static final int LONG_MILLIS = 12;

  /** A lock's two sides, which are the same unless it lets readers share it. */
  private record Shared(Guard writer, Guard reader) {
    static Shared of(Guard guard) {
      return new Shared(guard, guard);
    }

    static Shared of(ReadWriteLock lock) {
      return new Shared(Guard.of(lock.writeLock()), Guard.of(lock.readLock()));
    }
  }

  private final List<Shared> guards =
      Stream.concat(
              Stream.of(
                      new ReentrantReadWriteLock(),
                      new ReentrantReadWriteLock(true),
                      new StampedLock().asReadWriteLock())
                  .map(Shared::of),
              Stream.of(Exclusion.values()).map(Exclusion::create).map(Shared::of))
          .toList();
  private final int[] entries = new int[guards.size()];
  private final AtomicInteger expectedEntries = new AtomicInteger();
  private final AtomicInteger writesBesideReaders = new AtomicInteger();
  private Logger logger;

  static Stream<Arguments> programs() {
    List<String> pools =
        List.of("domains:1", "domains:2", "growing:1-2", "selective-domains:0-63,0-40");
    return IntStream.range(0, Integer.getInteger("duppy.programs", 12))
        .mapToObj(seed -> Arguments.of(seed, pools.get(seed % pools.size())));
  }

  @ParameterizedTest
  @MethodSource("programs")
  void everyPartyFinishes(int seed, String pool, @TempDir Path folder) throws Exception {
    logger = loggerIn(folder);
    start(on(pool).maxBlocking(2));
    Random random = new Random(seed);
    AtomicBoolean over = flag();
    flood(direct(20), over);
    // The flood ends only when the urgent parties have, so they must get what the others hold.
    CountDownLatch urgentEnded = new CountDownLatch(PARTIES / 2);
    CountDownLatch ended = new CountDownLatch(PARTIES);
    for (int party = 0; party < PARTIES; party++) {
      boolean urgent = party % 2 == 0;
      boolean isThread = random.nextInt(4) != 0;
      Random own = new Random(random.nextLong());
      Runnable body =
          unchecked(() -> {
            for (int step = 0; step < STEPS; step++) {
              step(own, 0, urgent, isThread);
            }
            ended.countDown();
            if (urgent) {
              urgentEnded.countDown();
            }
          });
      if (isThread) {
        s.threadFactory(priority(random, true)).newThread(body).start();
      } else if (random.nextBoolean()) {
        s.submit(priority(random, urgent), body);
      } else {
        s.spawn(priority(random, urgent), Executors.callable(body));
      }
    }
    urgentEnded.await();
    over.set(true);
    ended.await();
    assertThat(IntStream.of(entries).sum()).isEqualTo(expectedEntries.get());
    assertThat(writesBesideReaders).hasValue(0);
  }

  private static Priority priority(Random random, boolean urgent) {
    int rank = urgent ? random.nextInt(20) : 21 + random.nextInt(43);
    return switch (random.nextInt(urgent ? 5 : 4)) {
      case 0 -> threaded(rank);
      case 4 -> immediate();
      default -> direct(rank);
    };
  }

  /** Guards are taken in the order of the list, from {@code firstGuard} on. */
  private void step(Random random, int firstGuard, boolean urgent, boolean isThread)
      throws Exception {
    switch (random.nextInt(14)) {
      case 0 -> Thread.sleep(ofNanos(random.nextInt(500_000)));
      case 1 -> Thread.yield();
      case 2 -> {
        if (isThread) {
          s.reschedule(priority(random, urgent));
        }
      }
      case 3 -> ranked(priority(random, true), Thread::yield).join();
      case 4 -> {
        if (isThread && random.nextInt(4) == 0) {
          Pinned.run(() -> step(random, firstGuard, urgent, false));
        }
      }
      case 5 -> logger.info("step");
      case 6 -> compute(random.nextInt(8) == 0 ? LONG_MILLIS * MILLI : 300_000);
      case 7 -> Thread.sleep(random.nextInt(4) == 0 ? LONG_MILLIS : 1);
      case 8, 9 -> {
        if (firstGuard < guards.size()) {
          int guard = random.nextInt(firstGuard, guards.size());
          guards
              .get(guard)
              .reader()
              .hold(() -> {
                int before = entries[guard];
                step(random, guard + 1, urgent, isThread);
                writesBesideReaders.addAndGet(entries[guard] - before);
              });
        }
      }
      default -> {
        if (firstGuard < guards.size()) {
          int guard = random.nextInt(firstGuard, guards.size());
          expectedEntries.incrementAndGet();
          guards
              .get(guard)
              .writer()
              .hold(() -> {
                int before = entries[guard];
                step(random, guard + 1, urgent, isThread);
                entries[guard] = before + 1;
              });
        }
      }
    }
  }
}
