package duppy.examples.operating;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class OperatingSamplesTest {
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
