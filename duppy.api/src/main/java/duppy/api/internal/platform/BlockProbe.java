package duppy.api.internal.platform;

import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.support.Nanos;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

/**
 * Tells whether the code on one carrier is blocked. A wait in a file, a look-up or native code
 * shows as runnable, so that is known by the processor time that it does not use.
 */
public final class BlockProbe {
  private static final boolean HAS_MANAGEMENT =
      ModuleLayer.boot().findModule("java.management").isPresent();

  /** Longer than a runnable thread usually waits for a core. */
  private static final long WINDOW_NANOS = 5 * Nanos.MILLI;

  private static final int IDLE_FACTOR = 16;

  private long windowBeganNanos = -WINDOW_NANOS;
  private long cpuNanos;
  private boolean waitsInNativeCode;

  /** Loading the JDK's classes takes too long for the event thread. */
  public static void prepare() {
    var _ = HAS_MANAGEMENT && Jvm.isInNativeCode(Thread.currentThread());
  }

  /** For one thread, which asks every few milliseconds while {@code thread} runs one job. */
  public boolean isBlocked(Thread thread, long nowNanos) {
    if (thread.getState() != Thread.State.RUNNABLE) {
      // The holder of a spin lock has only lost its core.
      return !(LockSupport.getBlocker(thread) instanceof SpinLock);
    }
    if (HAS_MANAGEMENT && nowNanos >= windowBeganNanos + WINDOW_NANOS) {
      Thread carrier = Objects.requireNonNullElse(VirtualThreads.carrierOf(thread), thread);
      long before = cpuNanos;
      cpuNanos = Jvm.THREADS.getThreadCpuTime(carrier.threadId());
      waitsInNativeCode =
          before > 0
              && (cpuNanos - before) * IDLE_FACTOR < nowNanos - windowBeganNanos
              && Jvm.isInNativeCode(carrier);
      windowBeganNanos = nowNanos;
    }
    return waitsInNativeCode;
  }

  /** Loaded only where the module is. */
  private static final class Jvm {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    static boolean isInNativeCode(Thread thread) {
      ThreadInfo info = THREADS.getThreadInfo(thread.threadId(), 0);
      return info != null && info.isInNative();
    }
  }
}
