package duppy.api.internal.platform;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The members of {@code java.lang} that mounting needs and the JDK does not export. */
public final class VirtualThreads {
  /** A record, since the JIT then takes its fields for constants. */
  private record Members(
      MethodHandle builderWithScheduler,
      ForkJoinPool defaultScheduler,
      VarHandle carrier,
      Class<?> continuationType,
      VarHandle continuation,
      MethodHandle setContinuation,
      MethodHandle threadOfContinuation,
      MethodHandle pin,
      MethodHandle unpin,
      VarHandle state,
      int started,
      int yielded,
      int parked,
      int unparked,
      int unblocked) {}

  /** What {@link #pin} did. */
  public enum Pin implements AutoCloseable {
    NONE,
    HELD;

    @Override
    public void close() {
      if (this == HELD) {
        invokeOnCaller(opened().unpin);
      }
    }
  }

  private static final @Nullable Members OPENED = open();

  private VirtualThreads() {}

  public static boolean areOpen() {
    return OPENED != null;
  }

  /** Returns a builder of threads whose continuations are given to {@code scheduler}. */
  public static Thread.Builder.OfVirtual builder(Executor scheduler) {
    try {
      return (Thread.Builder.OfVirtual) opened().builderWithScheduler.invokeExact(scheduler);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  /** Returns a builder of threads that do not inherit the caller's scheduler. */
  public static Thread.Builder.OfVirtual builderOnDefaultScheduler() {
    return OPENED != null ? builder(OPENED.defaultScheduler) : Thread.ofVirtual();
  }

  public static ForkJoinPool defaultScheduler() {
    return opened().defaultScheduler;
  }

  /** Returns the thread on which {@code thread} is mounted, if it is and that can be known. */
  public static @Nullable Thread carrierOf(Thread thread) {
    return OPENED != null && thread.isVirtual()
        ? (Thread) OPENED.carrier.getVolatile(thread)
        : null;
  }

  /**
   * Returns what the thread's scheduler is given to mount it, if that can be known. Running it does
   * nothing unless the thread can go on.
   */
  public static @Nullable Runnable continuationOf(Thread thread) {
    return OPENED != null && thread.isVirtual() ? (Runnable) OPENED.continuation.get(thread) : null;
  }

  /** Has the scheduler given {@code substitute} from now on. The thread must not have run yet. */
  public static void replaceContinuation(Thread thread, Runnable substitute) {
    try {
      opened().setContinuation.invokeExact(thread, substitute);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  /** Returns whether the thread was started and has not run yet. */
  public static boolean isStarting(Thread thread) {
    return (int) opened().state.getVolatile(thread) == opened().started;
  }

  /** Returns whether the thread was woken to enter a monitor, and has not run since. */
  public static boolean isUnblocked(Thread thread) {
    return (int) opened().state.getVolatile(thread) == opened().unblocked;
  }

  /** Returns the thread of one of the JDK's own continuations. */
  public static Thread threadOf(Runnable continuation) {
    try {
      return (Thread) opened().threadOfContinuation.invokeExact(continuation);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  /**
   * Keeps a caller whose continuation was replaced on its carrier, even while it blocks, until the
   * result is closed. Any other caller is left alone.
   */
  public static Pin pin() {
    Runnable continuation = continuationOf(Thread.currentThread());
    if (continuation == null || opened().continuationType.isInstance(continuation)) {
      return Pin.NONE;
    }
    invokeOnCaller(opened().pin);
    return Pin.HELD;
  }

  /** Makes a thread that has yielded show as waiting, in thread dumps and in {@code getState}. */
  public static void markParked(Thread thread) {
    Members jdk = opened();
    var _ = (boolean) jdk.state.compareAndSet(thread, jdk.yielded, jdk.parked);
  }

  /** Undoes {@link #markParked}, and keeps the permit of an unpark that came meanwhile. */
  public static void markYielded(Thread thread) {
    Members jdk = opened();
    var _ =
        (boolean) jdk.state.compareAndSet(thread, jdk.parked, jdk.yielded)
            || (boolean) jdk.state.compareAndSet(thread, jdk.unparked, jdk.yielded);
  }

  /** Runs a self-check on a new carrier, since the caller may be virtual or hold a monitor. */
  public static boolean passes(BooleanSupplier selfCheck) {
    AtomicBoolean passed = new AtomicBoolean();
    Thread carrier =
        Thread.ofPlatform()
            .name("duppy-self-check")
            .daemon()
            .uncaughtExceptionHandler((_, _) -> passed.set(false))
            .start(() -> passed.set(areOpen() && startJdkPollers() && selfCheck.getAsBoolean()));
    Platform.join(carrier);
    return passed.get();
  }

  /**
   * The JDK's socket pollers are virtual threads that start on first use and never end. Started in
   * one of Duppy's, they would inherit its scheduler and keep Duppy's classes loaded.
   */
  private static boolean startJdkPollers() {
    try {
      Class.forName("sun.nio.ch.Poller");
      return true;
    } catch (ClassNotFoundException changedInThisJdk) {
      return false;
    }
  }

  private static void invokeOnCaller(MethodHandle method) {
    try {
      method.invokeExact(Thread.currentThread());
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  private static Members opened() {
    return Objects.requireNonNull(OPENED);
  }

  /** An {@code OutOfMemoryError} must stay one, since the JDK then tries again. */
  private static Error unchecked(Throwable failure) {
    return failure instanceof Error error
        ? error
        : new LinkageError("This JDK's virtual threads are not as expected", failure);
  }

  private static @Nullable Members open() {
    try {
      Class<?> type = Class.forName("java.lang.VirtualThread");
      MethodHandles.Lookup inside = MethodHandles.privateLookupIn(type, MethodHandles.lookup());
      Constructor<?> builder =
          Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
              .getDeclaredConstructor(Executor.class);
      Method defaultScheduler = type.getDeclaredMethod("defaultScheduler");
      Field continuationField = type.getDeclaredField("runContinuation");
      VarHandle continuation = inside.unreflectVarHandle(continuationField);
      // The continuation is a lambda that has captured its thread, and nothing else.
      Runnable sample = (Runnable) continuation.get(Thread.ofVirtual().unstarted(() -> {}));
      Field captured = sample.getClass().getDeclaredFields()[0];
      AccessibleObject.setAccessible(
          new AccessibleObject[] {builder, defaultScheduler, continuationField, captured}, true);
      MethodType action = MethodType.methodType(void.class);
      MethodType onThread = MethodType.methodType(void.class, Thread.class);
      return new Members(
          inside
              .unreflectConstructor(builder)
              .asType(MethodType.methodType(Thread.Builder.OfVirtual.class, Executor.class)),
          (ForkJoinPool) defaultScheduler.invoke(null),
          inside.findVarHandle(type, "carrierThread", Thread.class),
          sample.getClass(),
          continuation,
          inside
              .unreflectSetter(continuationField)
              .asType(onThread.appendParameterTypes(Runnable.class)),
          inside
              .unreflectGetter(captured)
              .asType(MethodType.methodType(Thread.class, Runnable.class)),
          inside.findVirtual(type, "disableSuspendAndPreempt", action).asType(onThread),
          inside.findVirtual(type, "enableSuspendAndPreempt", action).asType(onThread),
          inside.findVarHandle(type, "state", int.class),
          (int) inside.findStaticVarHandle(type, "STARTED", int.class).get(),
          (int) inside.findStaticVarHandle(type, "YIELDED", int.class).get(),
          (int) inside.findStaticVarHandle(type, "PARKED", int.class).get(),
          (int) inside.findStaticVarHandle(type, "UNPARKED", int.class).get(),
          (int) inside.findStaticVarHandle(type, "UNBLOCKED", int.class).get());
    } catch (ReflectiveOperationException | RuntimeException closedOrChanged) {
      return null;
    }
  }
}
