package duppy.api.internal.support;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one policy for a full heap, or a system with no thread to give. The error fails the user's
 * body or call that met it. A step of the engine's own is either needed, and then tried {@link
 * #untilDone}; or it can be done without, and is then only an {@link #attempt}.
 *
 * <p>Making a lambda takes memory too. So does the first run of each call of a {@code VarHandle}.
 * So each step is a constant that is given its arguments, and fields have updaters.
 */
public final class FullHeap {
  private static final long PAUSE_NANOS = 5 * Nanos.MILLI;

  static {
    // Linking the calls takes memory too.
    LockSupport.parkNanos(0);
    spin(0);
    var _ = Thread.currentThread().isVirtual();
  }

  private FullHeap() {}

  /** The step must be safe to begin again. */
  public static <A> void untilDone(Consumer<A> step, A on) {
    while (!attempt(step, on)) {
      pause();
    }
  }

  public static <A, B> void untilDone(BiConsumer<A, B> step, A on, B with) {
    while (!attempt(step, on, with)) {
      pause();
    }
  }

  /** Returns whether the step was done. */
  public static <A> boolean attempt(Consumer<A> step, A on) {
    try {
      step.accept(on);
      return true;
    } catch (OutOfMemoryError full) {
      return false;
    }
  }

  public static <A, B extends @Nullable Object> boolean attempt(
      BiConsumer<A, B> step, A on, B with) {
    try {
      step.accept(on, with);
      return true;
    } catch (OutOfMemoryError full) {
      return false;
    }
  }

  /**
   * An attempt at a step that only reports. A class or a lambda that met a full heap at its first
   * use may stay broken. That ends the scheduler in any other step, since a retry would hang.
   * Returns false if the heap was full.
   */
  public static <A> boolean report(Consumer<A> step, A on) {
    try {
      return attempt(step, on);
    } catch (LinkageError | InternalError broken) {
      // The JDK gives these for a class or a lambda that it had no memory to make ready.
      return true;
    }
  }

  /** An attempt that has a result, or else null. */
  public static <A, R> @Nullable R make(Function<A, ? extends @Nullable R> step, A from) {
    try {
      return step.apply(from);
    } catch (OutOfMemoryError full) {
      return null;
    }
  }

  /** Each failed allocation costs a full collection, so this leaves other threads some time. */
  public static void pause() {
    if (Thread.currentThread().isVirtual()) {
      // The JDK never wakes a virtual thread whose timer it had no memory to set.
      spin(PAUSE_NANOS);
    } else {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }

  private static void spin(long nanos) {
    long began = System.nanoTime();
    do {
      Thread.onSpinWait();
    } while (System.nanoTime() - began < nanos);
  }
}
