package duppy.api.internal.jdk;

import duppy.api.internal.support.Joins;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The members of {@code java.lang} that the JDK does not export, as two capabilities. Computations
 * need only the first. No field is written that is final.
 */
public final class VirtualThreads {
  // Records, since the JIT then takes their fields for constants.

  /** Runs a virtual thread on a carrier of one's own. */
  private record Mounting(
      MethodHandle builder,
      Executor jdkScheduler,
      VarHandle state,
      int yielded,
      int parked,
      int unparked) {}

  /** Tells whose thread a continuation is, why it was woken, and where it runs; and pins it. */
  private record Ranking(
      VarHandle scheduler,
      VarHandle carrier,
      MethodHandle threadOf,
      MethodHandle pin,
      MethodHandle unpin,
      int started,
      int unblocked) {}

  /** Why a thread that can go on is not running. */
  public enum WakeUp {
    STARTED,
    YIELDED,
    /** It is next for a monitor. */
    UNBLOCKED,
    UNPARKED
  }

  /** What {@link #pin} did. */
  public enum Pin implements AutoCloseable {
    NONE,
    HELD;

    @Override
    public void close() {
      if (this == HELD) {
        invokeOnCaller(ranking().unpin);
      }
    }
  }

  /** Why the first capability that is missing could not be had. */
  private static @Nullable String missing;

  private static final @Nullable Mounting MOUNTING = find(VirtualThreads::findMounting);
  private static final @Nullable Ranking RANKING =
      MOUNTING == null ? null : find(VirtualThreads::findRanking);

  private VirtualThreads() {}

  /**
   * Runs a self-check of mounting, and perhaps of {@code ranking} too. It gets a new carrier, since
   * the caller may be virtual or hold a monitor. Returns the step that failed, if one did.
   */
  public static Optional<String> check(boolean ranking, Runnable steps) {
    if ((ranking ? RANKING : MOUNTING) == null) {
      return Optional.of("looking up the JDK's members (" + missing + ")");
    }
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    Joins.join(
        Thread.ofPlatform()
            .name("duppy-self-check")
            .daemon()
            .uncaughtExceptionHandler((_, thrown) -> failure.set(thrown))
            .start(() -> {
              startJdkPollers();
              steps.run();
            }));
    return Optional.ofNullable(failure.get())
        .map(thrown -> Objects.requireNonNullElse(thrown.getMessage(), thrown.toString()));
  }

  /** One step of a self-check. */
  public static void require(boolean holds, String step) {
    if (!holds) {
      throw new IllegalStateException(step);
    }
  }

  /** Returns a builder of threads whose continuations are given to {@code scheduler}. */
  public static Thread.Builder.OfVirtual builder(Executor scheduler) {
    try {
      return (Thread.Builder.OfVirtual) mounting().builder.invokeExact(scheduler);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  /** Returns a builder of threads that do not inherit the caller's scheduler. */
  public static Thread.Builder.OfVirtual builderOnDefaultScheduler() {
    return MOUNTING != null ? builder(MOUNTING.jdkScheduler) : Thread.ofVirtual();
  }

  public static Executor defaultScheduler() {
    return mounting().jdkScheduler;
  }

  /** Makes a thread that has yielded show as waiting, in thread dumps and in {@code getState}. */
  public static void markParked(Thread thread) {
    Mounting jdk = mounting();
    var _ = (boolean) jdk.state.compareAndSet(thread, jdk.yielded, jdk.parked);
  }

  /** Undoes {@link #markParked}, and keeps the permit of an unpark that came meanwhile. */
  public static void markYielded(Thread thread) {
    Mounting jdk = mounting();
    var _ =
        (boolean) jdk.state.compareAndSet(thread, jdk.parked, jdk.yielded)
            || (boolean) jdk.state.compareAndSet(thread, jdk.unparked, jdk.yielded);
  }

  /** Returns what {@code thread} was built with or has inherited, if that can be known. */
  public static @Nullable Executor schedulerOf(Thread thread) {
    return RANKING != null && thread.isVirtual() ? (Executor) RANKING.scheduler.get(thread) : null;
  }

  /** Returns the thread on which {@code thread} is mounted, if it is and that can be known. */
  public static @Nullable Thread carrierOf(Thread thread) {
    return RANKING != null && thread.isVirtual()
        ? (Thread) RANKING.carrier.getVolatile(thread)
        : null;
  }

  /** Returns the thread of what the JDK has given to a scheduler. */
  public static Thread threadOf(Runnable continuation) {
    try {
      return (Thread) ranking().threadOf.invokeExact(continuation);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  public static WakeUp wakeUpOf(Thread thread) {
    int state = (int) mounting().state.getVolatile(thread);
    if (state == ranking().started) {
      return WakeUp.STARTED;
    }
    if (state == ranking().unblocked) {
      return WakeUp.UNBLOCKED;
    }
    return state == mounting().yielded ? WakeUp.YIELDED : WakeUp.UNPARKED;
  }

  /**
   * Keeps a virtual caller on its carrier, even while it blocks, until the result is closed. One on
   * the JDK's scheduler is left alone.
   */
  public static Pin pin() {
    Executor scheduler = schedulerOf(Thread.currentThread());
    if (scheduler == null || scheduler.equals(defaultScheduler())) {
      return Pin.NONE;
    }
    invokeOnCaller(ranking().pin);
    return Pin.HELD;
  }

  /**
   * The JDK's socket pollers start on first use and never end. By default they are virtual threads,
   * which would inherit a scheduler of Duppy's, or else wait behind every plain one that computes.
   */
  private static synchronized void startJdkPollers() {
    String mode = "jdk.pollerMode";
    boolean wasUnset = System.getProperties().putIfAbsent(mode, "1") == null;
    try {
      Class.forName("sun.nio.ch.Poller");
    } catch (ClassNotFoundException changed) {
      throw new IllegalStateException("starting the JDK's socket pollers", changed);
    } finally {
      if (wasUnset) {
        System.clearProperty(mode);
      }
    }
  }

  private static void invokeOnCaller(MethodHandle method) {
    try {
      method.invokeExact(Thread.currentThread());
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  private static Mounting mounting() {
    return Objects.requireNonNull(MOUNTING);
  }

  private static Ranking ranking() {
    return Objects.requireNonNull(RANKING);
  }

  /** An {@code OutOfMemoryError} must stay one, since the JDK then tries again. */
  private static Error unchecked(Throwable failure) {
    return failure instanceof Error error
        ? error
        : new LinkageError("This JDK's virtual threads are not as expected", failure);
  }

  private interface Finder<T> {
    T find(MethodHandles.Lookup inside, Class<?> type) throws ReflectiveOperationException;
  }

  private static <T> @Nullable T find(Finder<T> finder) {
    try {
      Class<?> type = Class.forName("java.lang.VirtualThread");
      return finder.find(MethodHandles.privateLookupIn(type, MethodHandles.lookup()), type);
    } catch (ReflectiveOperationException | RuntimeException closedOrChanged) {
      missing = closedOrChanged.toString();
      return null;
    }
  }

  private static Mounting findMounting(MethodHandles.Lookup inside, Class<?> type)
      throws ReflectiveOperationException {
    Class<?> builder = Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder");
    return new Mounting(
        inside
            .findConstructor(builder, MethodType.methodType(void.class, Executor.class))
            .asType(MethodType.methodType(Thread.Builder.OfVirtual.class, Executor.class)),
        (Executor) inside.unreflectVarHandle(type.getDeclaredField("DEFAULT_SCHEDULER")).get(),
        inside.findVarHandle(type, "state", int.class),
        constant(inside, "YIELDED"),
        constant(inside, "PARKED"),
        constant(inside, "UNPARKED"));
  }

  private static Ranking findRanking(MethodHandles.Lookup inside, Class<?> type)
      throws ReflectiveOperationException {
    // A continuation is a lambda that has captured its thread, and nothing else.
    Object sample =
        inside
            .findVarHandle(type, "runContinuation", Runnable.class)
            .get(Thread.ofVirtual().unstarted(() -> {}));
    Field captured = sample.getClass().getDeclaredFields()[0];
    captured.setAccessible(true);
    MethodType action = MethodType.methodType(void.class);
    MethodType onThread = MethodType.methodType(void.class, Thread.class);
    return new Ranking(
        inside.findVarHandle(type, "scheduler", Executor.class),
        inside.findVarHandle(type, "carrierThread", Thread.class),
        inside
            .unreflectGetter(captured)
            .asType(MethodType.methodType(Thread.class, Runnable.class)),
        inside.findVirtual(type, "disableSuspendAndPreempt", action).asType(onThread),
        inside.findVirtual(type, "enableSuspendAndPreempt", action).asType(onThread),
        constant(inside, "STARTED"),
        constant(inside, "UNBLOCKED"));
  }

  private static int constant(MethodHandles.Lookup inside, String name)
      throws ReflectiveOperationException {
    return (int) inside.findStaticVarHandle(inside.lookupClass(), name, int.class).get();
  }
}
