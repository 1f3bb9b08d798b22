package duppy.examples.operating;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Io;
import duppy.testkit.MemoryListener;
import duppy.testkit.VirtualScheduler;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class OperatingSamplesTest {
  @Test
  void metersFollowTheScheduler() throws Exception {
    MeterRegistry registry = new SimpleMeterRegistry();
    CountDownLatch failed = new CountDownLatch(1);
    try (Scheduler<Priority> scheduler =
        Scheduler.standard().pool("domains:1").onError((_, _) -> failed.countDown()).build()) {
      SchedulerMetrics metrics = new SchedulerMetrics(scheduler, registry);
      scheduler.schedule(Priority.threaded(9), Duration.ofHours(1), () -> {});
      scheduler.submit(Priority.direct(3), () -> {});
      scheduler.submit(
          Priority.direct(3),
          () -> {
            throw new IllegalStateException();
          });

      metrics.refresh();
      assertThat(
              registry
                  .get("duppy.tasks")
                  .tags("class", "DIRECT", "rank", "3", "state", "ready")
                  .gauge()
                  .value())
          .isEqualTo(2);
      assertThat(registry.get("duppy.tasks").tags("rank", "9", "state", "waiting").gauge().value())
          .isEqualTo(1);

      scheduler.start();
      failed.await();
      metrics.refresh();
      assertThat(registry.get("duppy.workers").gauge().value()).isEqualTo(1);
      assertThat(registry.get("duppy.failures").functionCounter().count()).isEqualTo(1);
      assertThat(registry.get("duppy.lateness.p99").tags("rank", "3").gauge().value()).isPositive();
      assertThat(registry.find("duppy.tasks").tags("state", "ready").gauges())
          .allMatch(gauge -> gauge.value() == 0);
    }
  }

  @Test
  void finishingClosesTheListenerAndRunsWhatWasAccepted() throws Exception {
    List<String> log = new ArrayList<>();
    try (var scheduler = VirtualScheduler.standard()) {
      scheduler.start();
      MemoryListener clients = MemoryListener.open(scheduler, Priority.immediate());
      scheduler.schedule(Priority.direct(5), Duration.ofSeconds(19), () -> log.add("ran"));
      Production.finish(scheduler, Io.of(scheduler).listener(clients), log::add);
      assertThat(log).containsExactly("ran");
      assertThatThrownBy(clients::connect).isInstanceOf(ConnectException.class);
    }
  }

  @Test
  void aStuckTaskIsReportedAndThenNamedAtShutdown() throws Exception {
    BlockingQueue<String> log = new LinkedBlockingQueue<>();
    try (Scheduler<Priority> scheduler = Production.build(log::add)) {
      scheduler.start();
      ObjectName bean = new ObjectName("duppy:type=Scheduler,name=main");
      assertThat(ManagementFactory.getPlatformMBeanServer().getAttribute(bean, "Pool"))
          .isEqualTo("domains");
      CountDownLatch begun = new CountDownLatch(1);
      var stuck =
          scheduler.spawn(
              Priority.direct(7),
              () -> {
                begun.countDown();
                return new LinkedBlockingQueue<>().take();
              });
      begun.await();

      assertThat(log.take()).startsWith("direct(7) stalls in ");
      Production.shutDown(scheduler, Duration.ofMillis(10), log::add);

      assertThat(log).anyMatch(line -> line.startsWith("Interrupted direct(7) in "));
      assertThatThrownBy(stuck::join)
          .isInstanceOfAny(CompletionException.class, CancellationException.class);
    }
  }
}
