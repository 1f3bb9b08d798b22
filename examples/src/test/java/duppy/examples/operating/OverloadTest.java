package duppy.examples.operating;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Gate;
import duppy.api.sync.Permits;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class OverloadTest {
  @Test
  void exportsAreCappedAndShedWhileReportsAreServed() throws Exception {
    Semaphore exportsMayEnd = new Semaphore(0);
    try (Scheduler<Priority> s = Overload.builder().build();
        ExecutorService requests =
            Executors.newThreadPerTaskExecutor(s.threadFactory(Overload.CHECKOUT))) {
      s.start();
      Permits licences = Overload.licences(s);
      AtomicLong total = new AtomicLong();
      Runnable request =
          () -> total.set(Overload.render(licences, () -> Overload.total(s, new long[] {1, 2})));
      try {
        while (s.admits(Overload.EXPORT)) {
          s.spawn(
              Overload.EXPORT, Executors.callable(() -> exportsMayEnd.acquireUninterruptibly()));
        }
        Gate exports = Gate.of(s, Overload.EXPORT);
        assertThat(requests.submit(() -> Overload.handle(exports, "a", request)).get())
            .isEqualTo(503);
        assertThat(requests.submit(() -> Overload.handle(Overload.reports(s), "a", request)).get())
            .isEqualTo(200);
        assertThat(total).hasValue(3);
        assertThat(s.snapshot().slotsInUse()).isLessThanOrEqualTo(8);
      } finally {
        exportsMayEnd.release(1_000);
      }
    }
  }

  @Test
  void workThatIsHandedOverKeepsItsPriorityAndItsCount() {
    try (Scheduler<Priority> s = Overload.builder().build()) {
      s.start();
      Gate reports = Overload.reports(s);
      List<Runnable> later = new ArrayList<>();
      List<Priority> seen = new ArrayList<>();
      Runnable rest = () -> seen.add(s.currentPriority().orElseThrow());
      Overload.handOver(reports, "a", later::add, rest);
      assertThat(s.snapshot().gates().getFirst().inside()).isOne();
      later.getFirst().run();
      assertThat(seen).containsExactly(Overload.REPORT);

      ExecutorService ended = Executors.newSingleThreadExecutor();
      ended.close();
      assertThatThrownBy(() -> Overload.handOver(reports, "a", ended, rest))
          .isInstanceOf(RejectedExecutionException.class);
      assertThat(s.snapshot().gates().getFirst().inside()).isZero();
    }
  }
}
