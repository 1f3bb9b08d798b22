package duppy.integration.scheduler.failures;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import duppy.integration.scheduler.fixtures.Fixture;
import duppy.integration.scheduler.fixtures.OwnJvm;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A shortage that passes does no lasting harm. Each program has a JVM of its own. */
@Timeout(30)
class ShortageTest {
  @ParameterizedTest
  @ValueSource(strings = {"no poller yet", "one poller open"})
  void channelsAreWaitedForAcrossAShortageOfDescriptors(String before) throws Exception {
    assertThat(OwnJvm.run(NoDescriptors.class, before).output()).endsWith("8 woke");
  }

  @Test
  void thePortableEngineRecoversFromAShortageOfThreads() throws Exception {
    assertThat(OwnJvm.run(NoThreads.class, "", "-Xss256m", "-Xlog:disable").output())
        .contains("failed, then recovered");
  }

  @Test
  void busyCarriersHoldUpComputationsAndNoPlainTask() throws Exception {
    assertThat(OwnJvm.run(NoCarriers.class, "").output())
        .contains("plain tasks ran, then 600 computations");
  }

  /** Sets a soft limit of this process. */
  private static void limit(String resource, Object value) throws Exception {
    String pid = "" + ProcessHandle.current().pid();
    String option = "--" + resource + "=" + value + ":";
    if (new ProcessBuilder("prlimit", "--pid", pid, option).start().waitFor() != 0) {
      throw new AssertionError("prlimit failed.");
    }
  }

  static final class NoDescriptors {
    public static void main(String[] args) throws Exception {
      // Classes in folders cannot be loaded without descriptors, so this loads them first.
      try (Scheduler<Priority> first = Scheduler.standard().build()) {
        first.start();
        awaitByte(first, readyPipe()).join();
      }
      try (Scheduler<Priority> s = Scheduler.standard().pool("domains:4").build()) {
        s.start();
        boolean hasPoller = args[0].equals("one poller open");
        if (hasPoller) {
          awaitByte(s, readyPipe()).join();
        }
        List<Pipe> pipes = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
          pipes.add(readyPipe());
        }
        limit("nofile", 200);
        List<Closeable> held = useUpDescriptors();
        List<Computation<?>> waits = new ArrayList<>();
        pipes.forEach(pipe -> waits.add(awaitByte(s, pipe)));
        if (hasPoller) {
          waits.forEach(Computation::join);
        }
        for (Closeable file : held) {
          file.close();
        }
        waits.forEach(Computation::join);
        System.out.print(waits.size() + " woke");
      }
    }

    private static Computation<?> awaitByte(Scheduler<Priority> s, Pipe pipe) {
      return s.run(immediate(), () -> s.await(Event.read(pipe.source())));
    }

    private static Pipe readyPipe() throws IOException {
      Pipe pipe = Pipe.open();
      pipe.source().configureBlocking(false);
      pipe.sink().write(ByteBuffer.allocate(1));
      return pipe;
    }

    private static List<Closeable> useUpDescriptors() {
      List<Closeable> held = new ArrayList<>();
      try {
        while (true) {
          held.add(new FileInputStream("/dev/null"));
        }
      } catch (IOException noneLeft) {
        return held;
      }
    }
  }

  /** Leaves the process too little address space for another stack of 256 MB. */
  static final class NoThreads {
    public static void main(String[] args) throws Exception {
      System.setProperty("duppy.engine", "portable");
      AtomicInteger failed = new AtomicInteger();
      try (Scheduler<Priority> s =
          Scheduler.standard().pool("domains:2").onError((_, _) -> failed.addAndGet(1)).build()) {
        s.start();
        // The JDK's thread that waits for child processes must exist before the limit does.
        limit("as", "unlimited");
        long pages = Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ", 2)[0]);
        limit("as", pages * 4096 + (200 << 20));
        for (int i = 0; i < 8; i++) {
          s.spawn(direct(0), () -> true);
        }
        Fixture.until(() -> s.snapshot().ready() + s.snapshot().running() == 0);
        limit("as", "unlimited");
        String then = s.spawn(direct(0), () -> "recovered").join();
        System.out.print((failed.get() > 0 ? "failed" : "never failed") + ", then " + then);
      }
    }
  }

  static final class NoCarriers {
    private static volatile boolean busy = true;

    public static void main(String[] args) throws Exception {
      System.setProperty("duppy.engine", "portable");
      try (Scheduler<Priority> s = Scheduler.standard().pool("domains:1").build()) {
        s.start();
        IVar<Boolean> go = IVar.on(Runnable::run);
        List<Computation<?>> computations = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
          computations.add(s.run(immediate(), go::join));
          computations.add(s.run(direct(10), go::join));
        }
        occupyCarriers();
        go.fill(true);
        for (int i = 0; i < 200; i++) {
          computations.add(s.spawn(direct(10), () -> true));
        }
        CountDownLatch plain = new CountDownLatch(3);
        s.submit(immediate(), plain::countDown);
        s.schedule(direct(0), ofMillis(5), plain::countDown);
        s.submit(direct(63), plain::countDown);
        plain.await();
        busy = false;
        computations.forEach(Computation::join);
        System.out.print("plain tasks ran, then " + computations.size() + " computations");
      }
    }

    private static void occupyCarriers() throws InterruptedException {
      int carriers = Runtime.getRuntime().availableProcessors();
      CountDownLatch spinning = new CountDownLatch(carriers);
      for (int i = 0; i < carriers; i++) {
        Thread.startVirtualThread(() -> {
          spinning.countDown();
          while (busy) {
            Thread.onSpinWait();
          }
        });
      }
      spinning.await();
    }
  }
}
