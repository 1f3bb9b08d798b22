package duppy.io.nio;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Hundreds of sockets that are ready at once, beside work that must not wait for them all. */
class CrowdTest extends SocketFixture {
  private static final int CROWD = 400;
  private static final int SLICE = 16;

  private final AtomicInteger served = new AtomicInteger();
  private final List<Pair> crowd = new ArrayList<>();
  private final List<Computation<Boolean>> readers = new ArrayList<>();

  /** Returns once each reader is parked. The first to read runs {@code onFirst}. */
  private void gather(Priority priority, Steps onFirst) throws IOException {
    Listener listener = listen();
    for (int i = 0; i < CROWD; i++) {
      Pair pair = pair(listener);
      crowd.add(pair);
      Steps read =
          () -> {
            pair.server().readBytes(1);
            if (served.getAndIncrement() == 0) {
              onFirst.run();
            }
            work();
          };
      readers.add(scheduler.spawn(priority, asCallable(read)));
    }
    scheduler.spawn(priority, () -> true).join();
  }

  private static void work() {
    for (long began = System.nanoTime(); System.nanoTime() - began < 50_000; ) {
      Thread.onSpinWait();
    }
  }

  /** One batch sends, so that one poll finds them all. */
  private void sendToAll() throws Exception {
    compute(() -> crowd.forEach(pair -> spawn(() -> pair.client().write("x"))));
    for (Computation<Boolean> reader : readers) {
      finished(reader);
    }
  }

  @Test
  void aRankedTaskGoesBetweenSlicesOfImmediateSockets() throws Exception {
    List<Integer> servedBefore = new CopyOnWriteArrayList<>();
    Runnable probe =
        new Runnable() {
          @Override
          public void run() {
            servedBefore.add(served.get());
            if (served.get() < CROWD) {
              scheduler.execute(Priority.direct(0), this);
            }
          }
        };
    gather(Priority.immediate(), () -> scheduler.execute(Priority.direct(0), probe));
    sendToAll();
    // The event thread releases slices too while it finds the worker held up, so a few are larger.
    assertThat(servedBefore.stream().distinct()).hasSizeGreaterThan(CROWD / SLICE / 4);
  }

  @Test
  void anUrgentSocketIsServedAheadOfADirectCrowd() throws Exception {
    Pair urgent = pair();
    Computation<Integer> servedBefore =
        scheduler.spawn(
            Priority.direct(1),
            () -> {
              urgent.server().readBytes(1);
              return served.get();
            });
    gather(Priority.direct(10), () -> urgent.client().write("!"));
    sendToAll();
    assertThat(finished(servedBefore)).isLessThan(CROWD / 2);
  }

  @Test
  void aLessUrgentSocketWaitsForADirectCrowdAndIsThenServed() throws Exception {
    Pair late = pair();
    Computation<Integer> servedBefore =
        scheduler.spawn(
            Priority.direct(20),
            () -> {
              late.server().readBytes(1);
              return served.get();
            });
    gather(Priority.direct(10), () -> late.client().write("!"));
    sendToAll();
    assertThat(finished(servedBefore)).isEqualTo(CROWD);
  }

  @Test
  void anotherWorkerServesTheBacklogOfOneThatIsHeldUp() throws Exception {
    Scheduler<Priority> two = start(Scheduler.standard().pool("domains:2"));
    Io sockets = Io.of(two);
    Listener listener = closeLater(sockets.listen(ANY_PORT));
    CountDownLatch allServed = new CountDownLatch(CROWD);
    for (int i = 0; i < CROWD; i++) {
      Pair pair =
          two.blocking(() ->
              new Pair(
                  closeLater(sockets.connect(listener.address(), LONG)),
                  closeLater(listener.accept())));
      crowd.add(pair);
      two.launch(
          Priority.immediate(),
          () -> {
            pair.server().readBytes(1);
            allServed.countDown();
          });
    }
    Computation<Boolean> holder =
        two.spawn(
            Priority.direct(5),
            () -> {
              for (Pair pair : crowd) {
                pair.client().write("x");
              }
              return allServed.await(20, TimeUnit.SECONDS);
            });
    assertThat(holder.join()).isTrue();
  }
}
