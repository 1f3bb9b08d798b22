package duppy.api.internal.thread;

import duppy.api.internal.engine.Core;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * User code that the engine must run outside any task: reports, and unwinding after a stop. Errands
 * run in order, on a thread that exists only while there are some.
 */
public final class Errands {
  private static final int MOST_THREADS = 256;

  private final Core core;
  private final Host.Role role;

  /** Linked, since an {@code ArrayDeque} that finds no memory to grow loses all that it holds. */
  private final Queue<Consumer<Seat>> queue = new LinkedBlockingQueue<>();

  private int threads;
  private boolean progressed;

  public Errands(Core core, Host.Role role) {
    this.core = core;
    this.role = role;
  }

  public void add(Consumer<Seat> errand) {
    synchronized (this) {
      queue.add(errand);
    }
    ensureThreads(1);
  }

  /** Adds a thread if no errand was taken since the last call: one may be waiting for another. */
  public void helpIfStuck() {
    int wanted;
    synchronized (this) {
      wanted = progressed ? 1 : Math.min(threads + 1, MOST_THREADS);
      progressed = false;
    }
    ensureThreads(wanted);
  }

  /** Tries again after the system had no thread to give. */
  public void retry() {
    ensureThreads(1);
  }

  public synchronized int size() {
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
    try {
      core.crew.start(role, this::work);
    } catch (RejectedExecutionException stopIsComplete) {
      // Only a caller that raced with the stop gets here, and it may run user code.
      work(new Seat(core, Thread.currentThread(), role, null));
    } catch (OutOfMemoryError noThread) {
      synchronized (this) {
        threads--;
      }
    }
  }

  private void work(Seat seat) {
    for (Consumer<Seat> errand = next(); errand != null; errand = next()) {
      try {
        errand.accept(seat);
      } catch (Throwable failure) {
        core.failures.reportHandler(failure);
      }
    }
  }

  private synchronized @Nullable Consumer<Seat> next() {
    Consumer<Seat> errand = queue.poll();
    if (errand == null) {
      threads--;
    }
    progressed = true;
    return errand;
  }
}
