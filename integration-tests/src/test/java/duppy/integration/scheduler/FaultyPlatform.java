package duppy.integration.scheduler;

import duppy.api.internal.library.Poller;
import duppy.api.internal.library.PollerProvider;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.platform.Platform.Role;
import duppy.api.internal.platform.SystemPlatform;
import duppy.api.internal.support.Nanos;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** The real machine, but its pollers break, it can run out of threads, and its clock can jump. */
final class FaultyPlatform implements Platform {
  private final Platform real = new SystemPlatform(getClass().getClassLoader());
  volatile Role refused;
  volatile long skippedNanos;
  volatile boolean pollersBreak = true;
  volatile boolean allAreReadyAtTheBreak;
  volatile Runnable onThreadBegan = () -> {};
  volatile Runnable onPollerClose = () -> {};

  @Override
  public long nowNanos() {
    return real.nowNanos() + skippedNanos;
  }

  @Override
  public boolean isRealTime() {
    return true;
  }

  @Override
  public void start(Thread thread, Role role) {
    if (role == refused) {
      throw new OutOfMemoryError("unable to create native thread");
    }
    real.start(thread, role);
  }

  @Override
  public void threadBegan() {
    onThreadBegan.run();
  }

  @Override
  public void park(long deadlineNanos, Pause why) {
    real.park(deadlineNanos == Nanos.NEVER ? deadlineNanos : deadlineNanos - skippedNanos, why);
  }

  @Override
  public void unpark(Thread thread) {
    real.unpark(thread);
  }

  @Override
  public Optional<PollerProvider> pollers() {
    return Optional.of(BrokenPoller::new);
  }

  /** Breaks at the first poll after a channel is watched. */
  private final class BrokenPoller implements Poller {
    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
    private volatile Runnable watcher;

    @Override
    public boolean watch(SelectableChannel channel, int operation, Runnable onReady) {
      watchers.add(onReady);
      watcher = onReady;
      return true;
    }

    @Override
    public boolean poll(long timeoutMillis) throws IOException {
      if (pollersBreak && watcher != null) {
        if (allAreReadyAtTheBreak) {
          watchers.forEach(Runnable::run);
        }
        throw new IOException("The poller broke.");
      }
      return false;
    }

    @Override
    public boolean closed(SelectableChannel channel) {
      return false;
    }

    @Override
    public void unwatch(SelectableChannel channel, Runnable onReady) {}

    @Override
    public void wakeUp() {}

    @Override
    public void close() {
      if (watcher != null) {
        watcher.run();
      }
      onPollerClose.run();
    }
  }
}
