package duppy.api.internal.ranked;

import duppy.api.internal.platform.VirtualThreads;
import duppy.api.internal.support.Nanos;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Tries on this JDK each thing that ranked threads assume of virtual threads. */
final class SelfCheck extends ForkJoinPool {
  private static @Nullable Boolean passed;

  private final Queue<Runnable> submitted = new ConcurrentLinkedQueue<>();
  private final Thread carrier = Thread.currentThread();
  private @Nullable Thread child;
  private @Nullable Runnable expire;
  private boolean sawCarrier;

  private SelfCheck() {
    super(1);
    shutdown();
  }

  static synchronized boolean passes() {
    if (passed == null) {
      passed = VirtualThreads.passes(() -> new SelfCheck().run());
    }
    return passed;
  }

  @Override
  public void execute(Runnable continuation) {
    submitted.add(continuation);
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable timeout, long delay, TimeUnit unit) {
    expire = timeout;
    return new CancelOnly() {};
  }

  private void body() {
    sawCarrier = carrier.equals(VirtualThreads.carrierOf(Thread.currentThread()));
    child = Thread.startVirtualThread(() -> {});
    LockSupport.parkNanos(this, Nanos.SECOND);
    Thread.yield();
    try (var _ = VirtualThreads.pin()) {
      Thread.yield();
    }
  }

  private boolean run() {
    Thread thread = VirtualThreads.builder(this).unstarted(this::body);
    record Substitute(Runnable original) implements Runnable {
      @Override
      public void run() {
        original.run();
      }
    }
    Runnable substitute =
        new Substitute(Objects.requireNonNull(VirtualThreads.continuationOf(thread)));
    VirtualThreads.replaceContinuation(thread, substitute);
    thread.start();
    // It runs where it is mounted, and its child and its timeout come here.
    if (!runsNext(substitute) || !sawCarrier || expire == null || !runsChild()) {
      return false;
    }
    // A continuation that is run at the wrong time does nothing.
    substitute.run();
    if (thread.getState() != Thread.State.TIMED_WAITING || !submitted.isEmpty()) {
      return false;
    }
    expire.run();
    // A woken thread still shows its blocker. A yield comes back here, unless it is pinned.
    return equals(LockSupport.getBlocker(thread))
        && runsNext(substitute)
        && runsNext(substitute)
        && !thread.isAlive()
        && VirtualThreads.carrierOf(thread) == null
        && submitted.isEmpty();
  }

  private boolean runsChild() {
    Runnable continuation = submitted.peek();
    Thread made = child;
    return continuation != null
        && made != null
        && made.equals(VirtualThreads.threadOf(continuation))
        && VirtualThreads.isStarting(made)
        && runsNext(continuation)
        && !made.isAlive();
  }

  private boolean runsNext(Runnable expected) {
    boolean isNext = expected.equals(submitted.poll());
    if (isNext) {
      expected.run();
    }
    return isNext;
  }
}
