package duppy.api.internal.sync;

import duppy.api.internal.computation.Parkable;
import duppy.api.internal.computation.Parking;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Nanos;
import duppy.api.sync.Mutex;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A holder that is changed without a lock until somebody has to wait; then {@link WaitForGraph}
 * does that.
 */
final class InheritingMutex implements Mutex {
  /**
   * In place of the holder, while there are waiters. It is set and cleared under the graph's lock.
   */
  static final Object HAS_WAITERS = new Object();

  /** Null, the holder's {@link Parkable} or else its thread, or {@link #HAS_WAITERS}. */
  final AtomicReference<@Nullable Object> state = new AtomicReference<>();

  /** Written by the holder alone, so a thread that reads itself here does hold it. */
  @Nullable Thread holderThread;

  final long number;

  private final Parking parking;
  private final WaitForGraph graph;

  InheritingMutex(Parking parking, WaitForGraph graph, long number) {
    this.parking = parking;
    this.graph = graph;
    this.number = number;
  }

  private static Object caller() {
    Parkable parkable = Parkable.ofCaller();
    return parkable != null ? parkable : Thread.currentThread();
  }

  @Override
  public void acquire() {
    parking.beforeWait();
    if (!tryAcquire()) {
      await(Nanos.NEVER);
    }
  }

  @Override
  public boolean tryAcquire() {
    if (state.compareAndSet(null, caller())) {
      holderThread = Thread.currentThread();
      return true;
    }
    if (Thread.currentThread().equals(holderThread)) {
      throw new IllegalStateException(
          "The caller already holds "
              + this
              + ", which is not reentrant. Release it before locking it again.");
    }
    return false;
  }

  @Override
  public boolean tryAcquire(Duration timeout) {
    long timeoutNanos = Nanos.of(timeout);
    if (timeoutNanos > 0) {
      parking.beforeWait();
    }
    return tryAcquire() || (timeoutNanos > 0 && await(timeoutNanos));
  }

  private boolean await(long timeoutNanos) {
    Object caller = caller();
    Waiter waiter = new Waiter(parking);
    waiter.wait.describeAs(this);
    boolean acquired =
        !graph.enlist(this, caller, waiter)
            || waiter.await(timeoutNanos, () -> graph.delist(caller), this::passOn);
    if (acquired) {
      holderThread = Thread.currentThread();
    }
    return acquired;
  }

  @Override
  public void release() {
    FullStack.requireRoomToEnd();
    if (!Thread.currentThread().equals(holderThread)) {
      throw new IllegalStateException(
          "Only its holder can release " + this + ", and the caller does not hold it.");
    }
    holderThread = null;
    passOn();
  }

  @SuppressWarnings("ReferenceEquality")
  private void passOn() {
    Object seen;
    do {
      seen = state.get();
    } while (!(seen == HAS_WAITERS ? graph.handOver(this) : state.compareAndSet(seen, null)));
  }

  @Override
  public String toString() {
    return "mutex " + number;
  }
}
