package duppy.examples.operating;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Io;
import duppy.testkit.MemoryListener;
import duppy.testkit.VirtualScheduler;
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
