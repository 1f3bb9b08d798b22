package duppy.api.internal.runner;

import duppy.api.internal.platform.Platform;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Log;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs user code that belongs to no task, in order: reports, or the unwinding after a stop. */
public final class BackgroundQueue implements Housekeeping {
  private static final Consumer<BackgroundQueue> START_THREAD = BackgroundQueue::startThread;

  private static final int MOST_THREADS = 256;

  private final OnDemandPool pool;
  private final ThreadRegistry registry;
  private final OnDemandPool.Work drain = this::drain;

  /** Linked, since an {@code ArrayDeque} that finds no memory to grow loses all that it holds. */
  private final Queue<OnDemandPool.Work> queue = new LinkedBlockingQueue<>();

  private int threads;
  private boolean progressed;

  public BackgroundQueue(ThreadRegistry registry, Platform.Role role) {
    pool = new OnDemandPool(registry, role);
    this.registry = registry;
  }

  public void add(OnDemandPool.Work work) {
    queue.add(work);
    ensureThreads(1);
  }

  /** Adds a thread if nothing was taken since the last call: one item may wait for another. */
  public void helpIfStuck() {
    int wanted;
    synchronized (this) {
      wanted = progressed ? 1 : Math.min(threads + 1, MOST_THREADS);
      progressed = false;
    }
    ensureThreads(wanted);
  }

  /** Tries again after the system had no thread to give. */
  @Override
  public void keep(long nowNanos) {
    ensureThreads(1);
  }

  @Override
  public boolean isPending() {
    return !queue.isEmpty();
  }

  int size() {
    return queue.size();
  }

  private void ensureThreads(int wanted) {
    synchronized (this) {
      if (queue.isEmpty() || threads >= wanted) {
        return;
      }
      threads++;
      progressed = true;
    }
    boolean hasStarted = false;
    try {
      hasStarted = FullHeap.attempt(START_THREAD, this);
    } finally {
      if (!hasStarted) {
        synchronized (this) {
          threads--;
        }
      }
    }
  }

  private void startThread() {
    try {
      pool.execute(drain);
    } catch (RejectedExecutionException stopIsComplete) {
      // Only a caller that raced with the stop gets here, and it may run user code.
      registry.runOnCaller(this::drain);
    }
  }

  private void drain(Runner runner) {
    for (OnDemandPool.Work work = next(); work != null; work = next()) {
      try {
        work.run(runner);
      } catch (Throwable failure) {
        Log.handlerFailed(failure);
      }
    }
  }

  private synchronized OnDemandPool.@Nullable Work next() {
    OnDemandPool.Work work = queue.poll();
    if (work == null) {
      threads--;
    }
    progressed = true;
    return work;
  }
}
