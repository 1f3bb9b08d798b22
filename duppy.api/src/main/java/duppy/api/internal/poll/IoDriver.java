package duppy.api.internal.poll;

import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.library.Poller;
import duppy.api.internal.library.PollerProvider;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.support.Log;
import duppy.api.internal.support.Nanos;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One worker's poller, opened when first needed, and the right to poll it.
 *
 * <p>Only the worker ever blocks in a poll, and it declares itself asleep only while it owns the
 * poller. So another thread's poll cannot swallow a wake-up that was meant for it. The worker never
 * waits for ownership.
 *
 * <p>A ranked thread must be pinned while it calls this; {@link #wakeUp} sees to that itself. One
 * that left its carrier at a monitor would keep the workers, the event thread or the JDK's
 * unblocker waiting for its rank.
 */
public final class IoDriver {
  private record Interest(SelectableChannel channel, int operation) {}

  private final Platform platform;
  private final Runnable wakeWorker;
  private final Runnable onDeferred;
  private final Consumer<Throwable> onCrash;
  private final ReentrantLock ownership = new ReentrantLock();
  private final AtomicInteger claimants = new AtomicInteger();
  private volatile @Nullable Poller poller;
  private volatile boolean closed;

  /** The watches that wait for the poller to be opened. Guarded by this. */
  private final Map<Runnable, Interest> deferred = new LinkedHashMap<>();

  private boolean shortageWasPrinted;

  /** Written by the owner; the event thread reads it to see whether the worker still polls. */
  private volatile long polledAtNanos;

  private final Backlog backlog = new Backlog();
  private final Crowd crowd = new Crowd();

  // What the last poll of every channel found, and when. Written by the owner.
  private volatile int crowdFound = Crowd.NONE;
  private volatile long fullPollAtNanos;
  private volatile long crowdCostNanos;

  public IoDriver(
      Platform platform, Runnable wakeWorker, Runnable onDeferred, Consumer<Throwable> onCrash) {
    this.platform = platform;
    this.wakeWorker = wakeWorker;
    this.onDeferred = onDeferred;
    this.onCrash = onCrash;
  }

  public boolean isOpen() {
    return poller != null && !closed;
  }

  /** Returns false if the system has no poller to give, for want of descriptors as a rule. */
  public boolean tryOpen() {
    return poller != null || open() != null;
  }

  public void watch(SelectableChannel channel, int operation, Runnable onReady) {
    Poller open = poller;
    if (open == null) {
      open = openOrDefer(new Interest(channel, operation), onReady);
    }
    // The watch is published before the worker's state is read. Pairs with its going to sleep.
    if (open != null && open.watch(channel, operation, onReady)) {
      wakeWorker.run();
    }
  }

  public void unwatch(SelectableChannel channel, Runnable onReady) {
    Poller open = poller;
    if (open == null) {
      synchronized (this) {
        deferred.remove(onReady);
        open = poller;
      }
    }
    if (open != null) {
      open.unwatch(channel, onReady);
    }
  }

  /** Releases a watcher that the poller has run: now, or from the backlog. */
  public void tell(Watcher watcher) {
    if (ownership.isHeldByCurrentThread()) {
      int urgency = watcher.urgency();
      crowd.count(urgency);
      if (urgency == Watcher.IMMEDIATE && !closed && backlog.hold(watcher)) {
        return;
      }
    }
    watcher.release();
  }

  public boolean hasBacklog() {
    return !backlog.isEmpty();
  }

  public void releaseSlice() {
    backlog.releaseSlice();
  }

  /** Returns the urgency of the {@link Crowd} if the last full poll found any of it, or else -1. */
  public int crowdFound() {
    return crowdFound;
  }

  /** Returns how long the last full poll took, if it found a large crowd, or else 0. */
  public long crowdCostNanos() {
    return crowdCostNanos;
  }

  public long fullPollAtNanos() {
    return fullPollAtNanos;
  }

  public synchronized boolean hasDeferredWatches() {
    return !deferred.isEmpty();
  }

  /** Tries again to open the poller, if a watch waits for that. */
  public synchronized void retryOpen() {
    if (!deferred.isEmpty() && open() == null) {
      for (Runnable onReady : List.copyOf(deferred.keySet())) {
        if (!Objects.requireNonNull(deferred.get(onReady)).channel().isOpen()) {
          deferred.remove(onReady);
          onReady.run();
        }
      }
    }
  }

  /** Wakes the waiters of a closed channel, and lets go of its descriptor. */
  public void release(SelectableChannel channel) {
    if (poller == null) {
      retryOpen();
    }
    Poller open = poller;
    if (open != null && open.closed(channel)) {
      pollNow();
    }
  }

  /** Takes ownership, unless another thread has it or is asking for it. */
  public boolean tryOwn() {
    return !isWanted() && ownership.tryLock();
  }

  public void disown() {
    ownership.unlock();
  }

  public boolean isWanted() {
    return claimants.get() != 0;
  }

  /** Polls without blocking, unless somebody else is at it. Returns whether anything was ready. */
  public boolean tryPoll() {
    return tryPoll(true);
  }

  /** Does the same for the watchers outside the {@link Crowd}. */
  public boolean tryPollOthers() {
    return tryPoll(false);
  }

  private boolean tryPoll(boolean full) {
    if (!isOpen() || !tryOwn()) {
      return false;
    }
    try {
      return poll(0, full);
    } finally {
      disown();
    }
  }

  /** Takes the poller from its worker if need be, for one poll that begins after this call. */
  public void pollNow() {
    claim();
    try {
      poll(0);
    } finally {
      disown();
    }
  }

  /** For the owner. A poller that fails has crashed the event loop. */
  public boolean poll(long timeoutMillis) {
    return poll(timeoutMillis, true);
  }

  private boolean poll(long timeoutMillis, boolean full) {
    Poller open = poller;
    if (open == null || closed) {
      return false;
    }
    try {
      backlog.beginPoll();
      long began = full && crowdFound != Crowd.NONE ? platform.nowNanos() : Nanos.NEVER;
      boolean told = full ? open.poll(timeoutMillis) : open.pollAmong(crowd.others());
      long now = platform.nowNanos();
      polledAtNanos = now;
      // A poll that found so many did not sleep first.
      long cost = crowd.isLarge() ? Math.max(0, now - began) : 0;
      int found = crowd.endPoll(now);
      if (full) {
        crowdCostNanos = found == Crowd.NONE ? 0 : cost;
        crowdFound = found;
        fullPollAtNanos = now;
      }
      return told;
    } catch (OutOfMemoryError heapIsFull) {
      // A channel that is ready stays so for the next poll.
      return false;
    } catch (Throwable failure) {
      onCrash.accept(failure);
      close();
      return false;
    } finally {
      // The backlog is published before the worker's state is read. Pairs with its going to sleep.
      if (hasBacklog()) {
        wakeWorker.run();
      }
    }
  }

  public long polledAtNanos() {
    return polledAtNanos;
  }

  public void wakeUp() {
    Poller open = poller;
    if (open != null) {
      try (var _ = VirtualThreads.pin()) {
        open.wakeUp();
      }
    }
  }

  public void close() {
    claim();
    try {
      Poller open;
      synchronized (this) {
        open = closed ? null : poller;
        closed = true;
      }
      // Nobody would release these later, and they count as work.
      while (hasBacklog()) {
        releaseSlice();
      }
      if (open != null) {
        open.close();
      }
    } catch (IOException | RuntimeException failure) {
      Log.handlerFailed(failure);
    } finally {
      disown();
    }
  }

  private void claim() {
    if (ownership.tryLock()) {
      return;
    }
    // Ask before waking. The worker declares its sleep before it reads this count.
    claimants.incrementAndGet();
    try {
      wakeWorker.run();
      ownership.lock();
    } finally {
      claimants.decrementAndGet();
    }
  }

  private synchronized @Nullable Poller openOrDefer(Interest event, Runnable onReady) {
    if (open() == null && !closed) {
      deferred.put(onReady, event);
      onDeferred.run();
    }
    return poller;
  }

  /** Returns null if it cannot, and after a stop, which ends every wait by other means. */
  private synchronized @Nullable Poller open() {
    if (poller == null && !closed) {
      PollerProvider provider = platform.pollers().orElseThrow(IoDriver::noProvider);
      Poller opened;
      try {
        opened = provider.open();
      } catch (IOException shortage) {
        if (!shortageWasPrinted) {
          shortageWasPrinted = true;
          Log.print("Duppy could not open a poller, and will try again: " + shortage, null);
        }
        return null;
      }
      deferred.forEach(
          (onReady, event) -> opened.watch(event.channel(), event.operation(), onReady));
      deferred.clear();
      poller = opened;
      wakeWorker.run();
    }
    return poller;
  }

  private static IllegalStateException noProvider() {
    return new IllegalStateException(
        "Nothing provides channel readiness. Add duppy.io.nio to the module path or class path.");
  }
}
