package duppy.examples.operating;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Permits;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class OverloadTest {
  @Test
  void exportsAreCappedAndShedWhileACheckoutGetsItsConnection() throws Exception {
    Semaphore exportsMayEnd = new Semaphore(0);
    try (Scheduler<Priority> s = Overload.builder().build();
        ExecutorService requests =
            Executors.newThreadPerTaskExecutor(s.threadFactory(Priority.direct(8)))) {
      s.start();
      Permits connections = Permits.of(s, 1);
      AtomicLong total = new AtomicLong();
      Runnable request =
          () -> total.set(Overload.query(connections, () -> Overload.total(s, new long[] {1, 2})));
      try {
        while (s.admits(Overload.EXPORT)) {
          s.spawn(
              Overload.EXPORT, Executors.callable(() -> exportsMayEnd.acquireUninterruptibly()));
        }
        assertThat(requests.submit(() -> Overload.handle(s, Overload.EXPORT, request)).get())
            .isEqualTo(503);
        for (Priority priority : List.of(Overload.CHECKOUT, Overload.REPORT)) {
          assertThat(requests.submit(() -> Overload.handle(s, priority, request)).get())
              .isEqualTo(200);
        }
        assertThat(total).hasValue(3);
        assertThat(s.snapshot().slotsInUse()).isLessThanOrEqualTo(8);
      } finally {
        exportsMayEnd.release(1_000);
      }
    }
  }
}
