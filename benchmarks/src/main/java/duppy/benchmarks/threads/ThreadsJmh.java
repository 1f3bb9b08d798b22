package duppy.benchmarks.threads;

import duppy.benchmarks.harness.Verify;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** What ordinary blocking code does all day, on ranked threads and on the JDK's own. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class ThreadsJmh {
  public static final int PAIRS = 500;
  static final int SLEEPS = 10;

  @Param("DUPPY")
  public ThreadKind kind;

  @Param("2")
  public int threads;

  @Param("100000")
  public int operations;

  private ThreadKind.Source source;

  @Setup
  public void start() {
    source = kind.start(threads);
  }

  @TearDown
  public void stop() {
    source.close();
  }

  /** One thread starts the others, a hundred at a time, and joins them. */
  @Benchmark
  public void startAndJoin() throws InterruptedException {
    LongAdder ran = new LongAdder();
    Runnable child = ran::increment;
    runAll(
        1,
        _ -> {
          Thread[] children = new Thread[100];
          for (int done = 0; done < operations; done += children.length) {
            Arrays.setAll(children, _ -> source.start(child));
            for (Thread each : children) {
              each.join();
            }
          }
        });
    Verify.count("threads", operations, ran.sum());
  }

  /** Pairs of threads take turns. An operation is one turn. */
  @Benchmark
  public void parkAndUnpark() throws InterruptedException {
    int turns = operations / PAIRS;
    List<Pair> pairs = Stream.generate(Pair::new).limit(PAIRS).toList();
    runAll(2 * PAIRS, index -> pairs.get(index / 2).play(index % 2, turns));
    Verify.count("turns", operations, pairs.stream().mapToLong(pair -> pair.turn).sum());
  }

  /** So many threads sleep for a millisecond that the processors are the limit. */
  @Benchmark
  public void sleep() throws InterruptedException {
    runAll(
        operations / SLEEPS,
        _ -> {
          for (int i = 0; i < SLEEPS; i++) {
            Thread.sleep(1);
          }
        });
  }

  private interface Part {
    void run(int index) throws InterruptedException;
  }

  private void runAll(int count, Part part) throws InterruptedException {
    CountDownLatch ended = new CountDownLatch(count);
    for (int i = 0; i < count; i++) {
      int index = i;
      source.start(() -> {
        try {
          part.run(index);
          ended.countDown();
        } catch (InterruptedException unexpected) {
          throw new IllegalStateException(unexpected);
        }
      });
    }
    Verify.await("threads", ended);
  }

  private static final class Pair {
    private final AtomicReferenceArray<@Nullable Thread> players = new AtomicReferenceArray<>(2);
    volatile int turn;

    void play(int side, int turns) {
      players.set(side, Thread.currentThread());
      for (int own = side; own < turns; own += 2) {
        while (turn != own) {
          LockSupport.park();
        }
        turn = own + 1;
        LockSupport.unpark(players.get(1 - side));
      }
    }
  }
}
