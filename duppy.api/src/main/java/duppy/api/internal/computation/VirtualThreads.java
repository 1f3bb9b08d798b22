package duppy.api.internal.computation;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The two members of {@code java.lang} that the mounted engine needs and the JDK does not export.
 */
record VirtualThreads(Constructor<?> builderWithScheduler, Executor defaultScheduler) {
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
        .name(StrandKind.THREAD_NAME)
        .inheritInheritableThreadLocals(false)
        .unstarted(body);
  }

  static void runOnDefaultScheduler(Runnable continuation) {
    Objects.requireNonNull(OPENED).defaultScheduler.execute(continuation);
  }

  private static @Nullable VirtualThreads open() {
    try {
      Constructor<?> builder =
          Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
              .getDeclaredConstructor(Executor.class);
      Method scheduler =
          Class.forName("java.lang.VirtualThread").getDeclaredMethod("defaultScheduler");
      return builder.trySetAccessible() && scheduler.trySetAccessible()
          ? new VirtualThreads(builder, (Executor) scheduler.invoke(null))
          : null;
    } catch (ReflectiveOperationException | ClassCastException changedInThisJdk) {
      return null;
    }
  }
}
