package duppy.stress.rig;

import duppy.api.internal.library.PollerProvider;
import duppy.api.internal.platform.Platform;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A machine that starts no thread and whose clock stands still: actors play its threads. */
final class StillPlatform implements Platform {
  /** A thread that the engine asked for. */
  record Part(Thread thread, Role role) {}

  /** The threads that nobody has played to their end, or is playing. */
  final Queue<Part> parts = new ConcurrentLinkedQueue<>();

  final AtomicInteger starts = new AtomicInteger();
  final AtomicInteger ends = new AtomicInteger();
  final AtomicLong clock = new AtomicLong();
  volatile boolean workerWasUnparked;

  /** The thread for which reading the clock, or a park, takes a while. */
  volatile @Nullable Thread slowReader;

  /** What a park does for the calling actor. It is given the deadline. */
  static final ScopedValue<Consumer<Long>> ON_PARK = ScopedValue.newInstance();

  private final Set<Thread> workers = ConcurrentHashMap.newKeySet();

  @Override
  public long nowNanos() {
    if (Thread.currentThread().equals(slowReader)) {
      Spin.dawdle(14);
    }
    return clock.get();
  }

  @Override
  public boolean isRealTime() {
    return false;
  }

  @Override
  public void start(Thread thread, Role role) {
    starts.incrementAndGet();
    if (role == Role.WORKER) {
      workers.add(thread);
    }
    parts.add(new Part(thread, role));
  }

  @Override
  public void threadEnded() {
    ends.incrementAndGet();
  }

  @Override
  public void park(long deadlineNanos, Pause why) {
    if (ON_PARK.isBound()) {
      ON_PARK.get().accept(deadlineNanos);
    } else if (Thread.currentThread().equals(slowReader)) {
      Spin.dawdle(14);
    }
  }

  @Override
  public void unpark(Thread thread) {
    if (workers.contains(thread)) {
      workerWasUnparked = true;
    }
  }

  @Override
  public Optional<PollerProvider> pollers() {
    return Optional.empty();
  }
}
