package duppy.benchmarks.harness;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * The user and system time of a whole process, to the nanosecond. The JDK reports it in steps of 10
 * ms, which is more than an idle scheduler may use in a round.
 */
public final class CpuClock {
  private static final MethodHandle CLOCK_OF = function("clock_getcpuclockid");
  private static final MethodHandle TIME_OF = function("clock_gettime");

  /** Linux's {@code CLOCK_THREAD_CPUTIME_ID}: the time of whichever thread or carrier reads it. */
  public static final CpuClock OF_CALLER = new CpuClock(3);

  private final int clock;

  private CpuClock(int clock) {
    this.clock = clock;
  }

  public CpuClock(ProcessHandle process) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment id = arena.allocate(ValueLayout.JAVA_INT);
      call(CLOCK_OF, Math.toIntExact(process.pid()), id);
      clock = id.get(ValueLayout.JAVA_INT, 0);
    }
  }

  public long nanos() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment time = arena.allocate(ValueLayout.JAVA_LONG, 2);
      call(TIME_OF, clock, time);
      return TimeUnit.SECONDS.toNanos(time.getAtIndex(ValueLayout.JAVA_LONG, 0))
          + time.getAtIndex(ValueLayout.JAVA_LONG, 1);
    }
  }

  /** Sleeps for {@code length}, and returns the share of one core that was used meanwhile. */
  public double percentOver(Duration length) throws InterruptedException {
    long start = System.nanoTime();
    long before = nanos();
    Thread.sleep(length);
    return 100.0 * (nanos() - before) / (System.nanoTime() - start);
  }

  private static void call(MethodHandle function, int argument, MemorySegment result) {
    int status;
    try {
      status = (int) function.invokeExact(argument, result);
    } catch (Throwable failure) {
      throw new IllegalStateException(failure);
    }
    Verify.that(status == 0, "The process has no CPU clock. It has probably ended.");
  }

  @SuppressWarnings("restricted")
  private static MethodHandle function(String name) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(
        linker.defaultLookup().findOrThrow(name),
        FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_INT, ValueLayout.ADDRESS));
  }
}
