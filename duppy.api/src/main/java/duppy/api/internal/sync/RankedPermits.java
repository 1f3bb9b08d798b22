package duppy.api.internal.sync;

import duppy.api.internal.computation.Parking;
import duppy.api.internal.platform.SpinLock;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Nanos;
import duppy.api.sync.Permits;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** A count that is changed without a lock until somebody has to wait. */
final class RankedPermits implements Permits {
  /** In place of a count of 0. It is set and cleared under the lock. */
  private static final int HAS_WAITERS = -1;

  private final Parking parking;
  private final AtomicInteger available;
  private final SpinLock lock = new SpinLock();
  private final WaiterQueue<Waiter> waiters = new WaiterQueue<>();

  RankedPermits(Parking parking, int count) {
    if (count < 0) {
      throw new IllegalArgumentException(
          "Permits need a count of 0 or more, but have " + count + ".");
    }
    this.parking = parking;
    available = new AtomicInteger(count);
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
    for (int seen = available.get(); seen > 0; seen = available.get()) {
      if (available.compareAndSet(seen, seen - 1)) {
        return true;
      }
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
    Waiter waiter = new Waiter(parking);
    waiter.wait.describeAs(new QueuePlace<>(lock, waiters, waiter, "a permit"));
    return !enlist(waiter) || waiter.await(timeoutNanos, () -> delist(waiter), this::release);
  }

  /** Returns false if it took a permit instead. */
  private boolean enlist(Waiter waiter) {
    lock.lock();
    try {
      while (available.get() != HAS_WAITERS && !available.compareAndSet(0, HAS_WAITERS)) {
        if (tryAcquire()) {
          return false;
        }
      }
      waiters.add(waiter, waiter.rank());
      return true;
    } finally {
      lock.unlock();
    }
  }

  private void delist(Waiter waiter) {
    if (!waiter.wait.wasResumed()) {
      lock.lock();
      try {
        waiters.remove(waiter);
        if (waiters.isEmpty()) {
          available.compareAndSet(HAS_WAITERS, 0);
        }
      } finally {
        lock.unlock();
      }
    }
  }

  @Override
  public void release() {
    FullStack.requireRoomToEnd();
    while (true) {
      int seen = available.get();
      if (seen == Integer.MAX_VALUE) {
        throw new IllegalStateException("There cannot be more than " + seen + " permits.");
      }
      if (seen == HAS_WAITERS ? handOver() : available.compareAndSet(seen, seen + 1)) {
        return;
      }
    }
  }

  /** Returns false if the first waiter has given up, or there is none by now. */
  private boolean handOver() {
    Waiter first;
    lock.lock();
    try {
      first = waiters.takeFirst();
      if (waiters.isEmpty()) {
        available.compareAndSet(HAS_WAITERS, 0);
      }
    } finally {
      lock.unlock();
    }
    return first != null && first.wait.resume();
  }
}
