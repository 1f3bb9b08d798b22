package duppy.integration.scheduler.ranked;

import static duppy.api.Priority.direct;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.integration.scheduler.fixtures.OwnJvm;
import duppy.integration.scheduler.fixtures.RankedFixture;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a new JVM shows: the JDK chooses its pollers once, and warns once. */
class RankedJvmTest extends RankedFixture {
  private static final OwnJvm.Result SILENT_SUCCESS = new OwnJvm.Result(0, "");

  @ParameterizedTest
  @ValueSource(strings = {"thread", "computation"})
  void aProgramRunsWithoutAWarning(String kind) throws Exception {
    assertThat(OwnJvm.run(Waits.class, kind)).isEqualTo(SILENT_SUCCESS);
  }

  @ParameterizedTest
  @EnabledForJreRange(minVersion = 26)
  @ValueSource(strings = {"thread", "computation"})
  void aProgramRunsWhereFinalFieldsCannotBeWritten(String kind) throws Exception {
    assertThat(OwnJvm.run(Waits.class, kind, "--illegal-final-field-mutation=deny"))
        .isEqualTo(SILENT_SUCCESS);
  }

  static final class Waits {
    public static void main(String[] args) throws Exception {
      try (Scheduler<Priority> s = Scheduler.standard().pool("domains:2").build()) {
        s.start();
        if (args[0].equals("computation")) {
          s.spawn(direct(10), () -> s.await(Event.delay(ofMillis(1)))).join();
          return;
        }
        FutureTask<Priority> child = new FutureTask<>(() -> s.currentPriority().orElseThrow());
        Steps parent =
            () -> {
              Thread.sleep(1);
              s.reschedule(direct(40));
              Thread.startVirtualThread(child);
            };
        s.threadFactory(direct(10)).newThread(unchecked(parent)).start();
        assertThat(child.get(10, SECONDS)).isEqualTo(direct(40));
      }
    }
  }

  @Test
  void anUrgentThreadReadsASocketWhilePlainVirtualThreadsHoldEveryCarrier() throws Exception {
    assertThat(OwnJvm.run(ReadsASocket.class, "", "-Djdk.virtualThreadScheduler.parallelism=1"))
        .isEqualTo(SILENT_SUCCESS);
  }

  static final class ReadsASocket {
    public static void main(String[] args) throws Exception {
      try (Scheduler<Priority> s = Scheduler.standard().pool("domains:2").build();
          ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
          Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
          Socket accepted = server.accept()) {
        s.start();
        FutureTask<Integer> read = new FutureTask<>(() -> client.getInputStream().read());
        Thread reader = s.threadFactory(direct(10)).newThread(read);
        CountDownLatch computing = new CountDownLatch(1);
        Thread.startVirtualThread(() -> {
          computing.countDown();
          while (!read.isDone()) {
            Thread.onSpinWait();
          }
        });
        computing.await();
        reader.start();
        awaitBlocked(reader);
        accepted.getOutputStream().write(7);
        assertThat(read.get(5, SECONDS)).isEqualTo(7);
      }
    }
  }
}
