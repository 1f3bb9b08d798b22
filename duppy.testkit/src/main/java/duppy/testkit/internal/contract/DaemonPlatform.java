package duppy.testkit.internal.contract;

import duppy.api.internal.library.PollerProvider;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.platform.SystemPlatform;
import java.util.Optional;

/** The real machine, except that a worker lost in a broken pool does not keep the JVM alive. */
final class DaemonPlatform implements Platform {
  private final Platform real = new SystemPlatform(ClassLoader.getSystemClassLoader());

  @Override
  public long nowNanos() {
    return real.nowNanos();
  }

  @Override
  public boolean isRealTime() {
    return true;
  }

  @Override
  public void start(Thread thread, Role role) {
    thread.setDaemon(true);
    real.start(thread, role);
  }

  @Override
  public void park(long deadlineNanos, Pause why) {
    real.park(deadlineNanos, why);
  }

  @Override
  public void unpark(Thread thread) {
    real.unpark(thread);
  }

  @Override
  public Optional<PollerProvider> pollers() {
    return real.pollers();
  }
}
