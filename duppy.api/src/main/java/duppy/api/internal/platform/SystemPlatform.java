package duppy.api.internal.platform;

import duppy.api.internal.library.PollerProvider;
import duppy.api.internal.support.Nanos;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The real machine. */
public final class SystemPlatform implements Platform {
  private static final ThreadLocal<@Nullable Supplier<Optional<Platform>>> DRIVEN =
      new ThreadLocal<>();

  private final long originNanos = System.nanoTime();
  private final ClassLoader loader;
  private volatile @Nullable PollerProvider pollers;

  /** Providers are looked up through {@code loader}. */
  public SystemPlatform(ClassLoader loader) {
    this.loader = loader;
  }

  /** Returns a platform for a thread that waits on no scheduler in particular. */
  public static Platform forOutsiders() {
    return Optional.ofNullable(DRIVEN.get())
        .flatMap(Supplier::get)
        .orElseGet(() -> new SystemPlatform(ClassLoader.getSystemClassLoader()));
  }

  /** Makes the calling thread wait on {@code driven}, while there is one: only it can run that. */
  public static void divertCaller(Supplier<Optional<Platform>> driven) {
    DRIVEN.set(driven);
  }

  @Override
  public long nowNanos() {
    return System.nanoTime() - originNanos;
  }

  @Override
  public boolean isRealTime() {
    return true;
  }

  @Override
  public void start(Thread thread, Role role) {
    thread.start();
  }

  @Override
  public void park(long deadlineNanos, Pause why) {
    if (why == Pause.WATCHING) {
      LockSupport.parkNanos(this, Math.min(deadlineNanos - nowNanos(), Nanos.MILLI));
    } else if (deadlineNanos == Nanos.NEVER) {
      LockSupport.park(this);
    } else {
      LockSupport.parkNanos(this, deadlineNanos - nowNanos());
    }
  }

  @Override
  public void unpark(Thread thread) {
    LockSupport.unpark(thread);
  }

  @Override
  public Optional<PollerProvider> pollers() {
    // Kept, since looking it up again may need a descriptor when there is none.
    PollerProvider found = pollers;
    if (found == null) {
      pollers = found = ServiceLoader.load(PollerProvider.class, loader).findFirst().orElse(null);
    }
    return Optional.ofNullable(found);
  }
}
