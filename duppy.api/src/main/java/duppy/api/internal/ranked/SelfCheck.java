package duppy.api.internal.ranked;

import duppy.api.internal.platform.VirtualThreads;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Tries on this JDK each thing that ranked threads assume of virtual threads. */
final class SelfCheck {
  private static @Nullable Boolean passed;

  private final Queue<Runnable> submitted = new ConcurrentLinkedQueue<>();
  private final Executor scheduler = submitted::add;
  private final Thread carrier = Thread.currentThread();
  private @Nullable Thread child;
  private boolean sawCarrier;

  private SelfCheck() {}

  static synchronized boolean passes() {
    if (passed == null) {
      passed = VirtualThreads.passes(() -> new SelfCheck().run());
    }
    return passed;
  }

  private void body() {
    sawCarrier = carrier.equals(VirtualThreads.carrierOf(Thread.currentThread()));
    child = Thread.startVirtualThread(() -> {});
    LockSupport.park(this);
    Thread.yield();
    VirtualThreads.pin();
    Thread.yield();
    VirtualThreads.unpin();
  }

  private boolean run() {
    Thread thread = VirtualThreads.builder(scheduler).start(this::body);
    // It runs where it is mounted, and its child comes to the same scheduler.
    if (!runsNext(thread) || !sawCarrier || child == null || !runsNext(child) || child.isAlive()) {
      return false;
    }
    // A continuation that is run at the wrong time does nothing.
    VirtualThreads.continuationOf(thread).run();
    if (thread.getState() != Thread.State.WAITING || !submitted.isEmpty()) {
      return false;
    }
    LockSupport.unpark(thread);
    // A woken thread still shows its blocker. A yield comes back here, unless it is pinned.
    return equals(LockSupport.getBlocker(thread))
        && runsNext(thread)
        && runsNext(thread)
        && !thread.isAlive()
        && submitted.isEmpty();
  }

  private boolean runsNext(Thread expected) {
    Runnable continuation = submitted.poll();
    if (continuation == null
        || !continuation.equals(VirtualThreads.continuationOf(expected))
        || !expected.equals(VirtualThreads.threadOf(continuation))
        || !scheduler.equals(VirtualThreads.schedulerOf(expected))) {
      return false;
    }
    continuation.run();
    return VirtualThreads.carrierOf(expected) == null;
  }
}
