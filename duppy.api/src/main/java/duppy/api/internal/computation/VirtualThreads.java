package duppy.api.internal.computation;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The members of {@code java.lang} that the mounted engine needs and the JDK does not export. */
record VirtualThreads(
    Constructor<?> builderWithScheduler,
    Executor defaultScheduler,
    VarHandle state,
    int yielded,
    int parked,
    int unparked) {
  private static final @Nullable VirtualThreads OPENED = open();

  static boolean areOpen() {
    return OPENED != null;
  }

  /** Returns an unstarted virtual thread whose continuation is given to {@code scheduler}. */
  static Thread unstarted(Executor scheduler, Runnable body) {
    try {
      Object builder = Objects.requireNonNull(OPENED).builderWithScheduler.newInstance(scheduler);
      return unstarted((Thread.Builder.OfVirtual) builder, body);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Could not make a virtual thread", e);
    }
  }

  static Thread unstarted(Thread.Builder.OfVirtual builder, Runnable body) {
    return builder
        .name(ComputationEngine.THREAD_NAME)
        .inheritInheritableThreadLocals(false)
        .unstarted(body);
  }

  static void runOnDefaultScheduler(Runnable continuation) {
    Objects.requireNonNull(OPENED).defaultScheduler.execute(continuation);
  }

  /** Makes a thread that has yielded show as waiting, in thread dumps and in {@code getState}. */
  static void markParked(Thread thread) {
    VirtualThreads jdk = Objects.requireNonNull(OPENED);
    var _ = (boolean) jdk.state.compareAndSet(thread, jdk.yielded, jdk.parked);
  }

  /** Undoes {@link #markParked}, and keeps the permit of an unpark that came meanwhile. */
  static void markYielded(Thread thread) {
    VirtualThreads jdk = Objects.requireNonNull(OPENED);
    var _ =
        (boolean) jdk.state.compareAndSet(thread, jdk.parked, jdk.yielded)
            || (boolean) jdk.state.compareAndSet(thread, jdk.unparked, jdk.yielded);
  }

  /**
   * The JDK's socket pollers are virtual threads that start on first use and never end. Started in
   * a computation, they would inherit its executor and keep Duppy's classes loaded.
   */
  static boolean startJdkPollers() {
    try {
      Class.forName("sun.nio.ch.Poller");
      return true;
    } catch (ClassNotFoundException changedInThisJdk) {
      return false;
    }
  }

  private static @Nullable VirtualThreads open() {
    try {
      Constructor<?> builder =
          Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
              .getDeclaredConstructor(Executor.class);
      Class<?> type = Class.forName("java.lang.VirtualThread");
      Method scheduler = type.getDeclaredMethod("defaultScheduler");
      if (!builder.trySetAccessible() || !scheduler.trySetAccessible()) {
        return null;
      }
      MethodHandles.Lookup inside = MethodHandles.privateLookupIn(type, MethodHandles.lookup());
      return new VirtualThreads(
          builder,
          (Executor) scheduler.invoke(null),
          inside.findVarHandle(type, "state", int.class),
          (int) inside.findStaticVarHandle(type, "YIELDED", int.class).get(),
          (int) inside.findStaticVarHandle(type, "PARKED", int.class).get(),
          (int) inside.findStaticVarHandle(type, "UNPARKED", int.class).get());
    } catch (ReflectiveOperationException | ClassCastException changedInThisJdk) {
      return null;
    }
  }
}
