package duppy.integration.scheduler.lifecycle;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.integration.scheduler.fixtures.Fixture;
import duppy.integration.scheduler.fixtures.OwnJvm;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What happens while the JVM exits. Each program has a JVM of its own. */
@Timeout(20)
class JvmExitTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "domains:1 mounted batch",
        "domains:1 mounted run",
        "domains:1 portable computation",
        "domains:2 mounted call",
        "domains:1 mounted onError",
        "threads:2 mounted computation"
      })
  void aBodyMayExitUnderAHookThatStopsTheScheduler(String setup) throws Exception {
    OwnJvm.Result result = OwnJvm.run(Exits.class, setup);
    assertThat(result.output().lines()).containsExactly("unwound", "closed");
    assertThat(result.exitCode()).isEqualTo(7);
  }

  @Test
  void aFailureDuringAShutdownHookIsPrinted() throws Exception {
    assertThat(OwnJvm.run(FailsInHook.class, "").output())
        .contains("direct(7)", "NumberFormatException");
  }

  static final class Exits {
    public static void main(String[] args) {
      String[] setup = args[0].split(" ", -1);
      System.setProperty("duppy.engine", setup[1]);
      Scheduler<Priority> s = Scheduler.standard().pool(setup[0]).onError((_, _) -> exit()).build();
      Runnable hook =
          () -> {
            s.close();
            System.out.println("closed");
          };
      Runtime.getRuntime().addShutdownHook(new Thread(hook));
      CompletableFuture<Runnable> resumer = new CompletableFuture<>();
      s.run(
          immediate(),
          () -> {
            try {
              s.suspend(immediate(), resumer::complete);
              return s.await(Event.delay(Fixture.LONG));
            } finally {
              System.out.println("unwound");
            }
          });
      switch (setup[2]) {
        case "batch" -> {
          s.submit(immediate(), Exits::exit);
          resumer.join().run();
        }
        case "run" -> s.submit(direct(0), () -> s.run(direct(0), Exits::exit));
        case "computation" -> s.spawn(direct(0), Exits::exit);
        case "call" -> s.spawn(direct(0), () -> s.call(threaded(0), Exits::exit));
        default -> s.submit(threaded(0), () -> Integer.parseInt("x"));
      }
      s.start();
    }

    private static boolean exit() {
      System.exit(7);
      return true;
    }
  }

  static final class FailsInHook {
    public static void main(String[] args) {
      Scheduler<Priority> s = Scheduler.standard().build();
      Logger root = Logger.getLogger("");
      Fixture.until(() -> root.getHandlers().length > 0);
      Runnable hook =
          () -> {
            // The JDK's logging has a hook of its own, which removes the handlers.
            Fixture.until(() -> root.getHandlers().length == 0);
            s.submit(direct(7), () -> Integer.parseInt("x"));
            Fixture.until(() -> s.snapshot().failures() == 1);
            s.close();
          };
      Runtime.getRuntime().addShutdownHook(new Thread(hook));
      s.start();
      System.exit(0);
    }
  }
}
