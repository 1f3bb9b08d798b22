package duppy.pool.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import duppy.api.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class TurnTest {
  private final Pool<String> pool = Threads.of(List.of(Pool.<String>acceptAll()));

  /** Not thread-safe: the turn is all that guards it. */
  private final List<String> log = new ArrayList<>();

  private void inTurn(int rank, Runnable body) {
    pool.enter("any", rank);
    body.run();
    pool.leave("any");
  }

  /** Returns once the new thread is queued for the turn, which the test holds. */
  private Thread queue(int rank, Runnable body) {
    Thread thread = Thread.ofPlatform().daemon().start(() -> inTurn(rank, body));
    awaitQueued(thread);
    return thread;
  }

  private static void awaitQueued(Thread thread) {
    while (LockSupport.getBlocker(thread) == null || thread.isInterrupted()) {
      assertThat(thread.isAlive()).as("still waiting for the turn").isTrue();
      Thread.yield();
    }
  }

  @Test
  void isGivenByRankAndThenByAge() throws InterruptedException {
    pool.enter("test", 63);
    List<Thread> threads = new ArrayList<>();
    for (String name : List.of("9a", "3a", "9b", "0a", "3b", "9c", "3c", "0b")) {
      threads.add(queue(name.charAt(0) - '0', () -> log.add(name)));
    }

    pool.leave("test");
    for (Thread thread : threads) {
      thread.join();
    }

    assertThat(log).containsExactly("0a", "0b", "3a", "3b", "3c", "9a", "9b", "9c");
  }

  @Test
  void aHolderThatComesStraightBackDoesNotOvertake() {
    pool.enter("test", 5);
    queue(5, () -> log.add("waiter"));

    pool.leave("test");
    inTurn(5, () -> log.add("holder"));

    assertThat(log).containsExactly("waiter", "holder");
  }

  @Test
  void anInterruptNeitherEndsTheWaitNorIsLost() throws InterruptedException {
    pool.enter("test", 0);
    Thread waiter = queue(0, () -> log.add("interrupted: " + Thread.interrupted()));

    waiter.interrupt();
    awaitQueued(waiter);
    log.add("leaving");
    pool.leave("test");
    waiter.join();

    assertThat(log).containsExactly("leaving", "interrupted: true");
  }

  @Test
  void mayBeGivenUpByAnotherThread() throws InterruptedException {
    Thread.ofVirtual().start(() -> pool.enter("computation", 0)).join();
    Thread waiter = queue(0, () -> log.add("ran"));

    pool.leave("computation");
    waiter.join();

    assertThat(log).containsExactly("ran");
  }

  @Test
  void bodiesNeverOverlap() {
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      for (int rank : List.of(0, 0, 7, 63)) {
        threads.execute(() -> {
          for (int round = 0; round < 2_000; round++) {
            inTurn(rank, this::countSlowly);
          }
        });
      }
    }

    assertThat(log).hasSize(8_000).doesNotHaveDuplicates();
  }

  private void countSlowly() {
    int seen = log.size();
    if (seen % 100 == 0) {
      Thread.yield();
    }
    log.add(Integer.toString(seen));
  }

  @Test
  void leavingWithoutEnteringIsRefused() {
    assertThatIllegalStateException()
        .isThrownBy(() -> pool.leave("test"))
        .withMessageContaining("once for each enter");
  }
}
