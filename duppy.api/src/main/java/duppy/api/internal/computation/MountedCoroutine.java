package duppy.api.internal.computation;

import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.support.Stacks;
import duppy.api.internal.worker.Carrier;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A virtual thread that is mounted on the thread which resumes it.
 *
 * <p>The JVM crashes if that carrier holds a monitor, or has a smaller stack than the last one. So
 * only the engine's own threads call {@link #resume}, with nothing but the engine's loop beneath.
 */
final class MountedCoroutine implements Coroutine {
  private final Relay relay = new Relay(this);
  private final @Nullable ComputationJob<?> computation;
  private final Thread thread;
  private @Nullable Runnable continuation;
  private @Nullable Thread carrier;

  /** Set by the body around its yield. Other threads read it only after a volatile JDK state. */
  private boolean parking;

  private boolean yielded;

  /** The JDK has asked for the continuation to be run, after an unmount that was no Duppy park. */
  private volatile boolean runnable;

  /** Whether the park that is under way waits for something. Set with {@code parking}. */
  private boolean waits;

  MountedCoroutine(@Nullable ComputationJob<?> computation, Runnable body) {
    this.computation = computation;
    thread = ComputationEngine.unstarted(VirtualThreads.builder(relay), body);
  }

  static void check() {
    MountedCoroutine[] coroutine = new MountedCoroutine[1];
    int[] steps = new int[1];
    coroutine[0] =
        new MountedCoroutine(null, () -> steps[0] = coroutine[0].park("a check") ? 1 : -1);
    VirtualThreads.require(coroutine[0].runSlice() && steps[0] == 0, "parking a thread");
    VirtualThreads.require(
        coroutine[0].thread.getState() == Thread.State.WAITING, "showing it as waiting");
    // The first walk of a parked thread links lambdas in the JDK, which a full heap could break.
    var _ = Stacks.of(coroutine[0].thread);
    VirtualThreads.require(!coroutine[0].runSlice() && steps[0] == 1, "resuming it");
  }

  @Override
  public @Nullable ComputationJob<?> resume(@Nullable Carrier worker) {
    return runSlice() ? computation : null;
  }

  /** Returns true once the body has parked, or false once it has ended. */
  private boolean runSlice() {
    carrier = Thread.currentThread();
    if (continuation == null) {
      thread.start();
    }
    Runnable slice = Objects.requireNonNull(continuation);
    if (waits) {
      VirtualThreads.markYielded(thread);
    }
    while (true) {
      slice.run();
      if (parking) {
        yielded = true;
        if (waits) {
          VirtualThreads.markParked(thread);
        }
        return true;
      }
      if (!thread.isAlive()) {
        relay.coroutine = null;
        return false;
      }
      // It blocked in the JDK. Waiting here, rather than queueing its wake-up behind other tasks,
      // keeps a task that wants the same lock from taking the worker first and deadlocking.
      while (!runnable) {
        Thread.interrupted();
        LockSupport.park(this);
      }
      runnable = false;
    }
  }

  /** Yields, because {@code LockSupport.park} would spin once interrupted and hang when pinned. */
  @Override
  @SuppressWarnings("ThreadPriorityCheck")
  public boolean park(@Nullable Object blocker) {
    yielded = false;
    waits = blocker != null;
    LockSupport.setCurrentBlocker(blocker);
    parking = true;
    try {
      Thread.yield();
    } finally {
      parking = false;
      LockSupport.setCurrentBlocker(null);
    }
    return yielded;
  }

  @Override
  public Thread thread() {
    return thread;
  }

  /** Returns whether {@code task} is this coroutine's own continuation. */
  @SuppressWarnings("ReferenceEquality")
  private boolean accept(Runnable task) {
    if (continuation == null) {
      continuation = task;
    } else if (task != continuation) {
      return false;
    } else if (!parking) {
      Thread waiting = carrier;
      runnable = true;
      LockSupport.unpark(waiting);
    }
    return true;
  }

  /**
   * Virtual threads started inside a computation inherit its executor, and may outlive the
   * scheduler. So this never rejects, and lets go of the coroutine when that ends.
   */
  private static final class Relay implements Executor {
    volatile @Nullable MountedCoroutine coroutine;

    Relay(MountedCoroutine coroutine) {
      this.coroutine = coroutine;
    }

    @Override
    public void execute(Runnable task) {
      MountedCoroutine owner = coroutine;
      if (owner == null || !owner.accept(task)) {
        VirtualThreads.defaultScheduler().execute(task);
      }
    }
  }
}
