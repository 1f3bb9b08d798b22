package duppy.api.internal.ranked;

import static duppy.api.internal.jdk.VirtualThreads.require;

import duppy.api.internal.jdk.VirtualThreads;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Tries on this JDK each thing that ranked threads assume of virtual threads. */
final class SelfCheck implements Executor {
  private static volatile boolean passed;

  private final Queue<Runnable> submitted = new ConcurrentLinkedQueue<>();
  private final Thread carrier = Thread.currentThread();
  private @Nullable Thread child;
  private boolean sawCarrier;

  private SelfCheck() {}

  /** Throws unless this JVM can run ranked threads. */
  static void requirePass() {
    Optional<String> failed =
        passed ? Optional.empty() : VirtualThreads.check(true, () -> new SelfCheck().run());
    if (failed.isPresent()) {
      throw new IllegalStateException(
          Object.class.getModule().isOpen("java.lang", SelfCheck.class.getModule())
              ? "Ranked threads failed their self-check on Java %s, at %s."
                  .formatted(Runtime.version(), failed.get())
              : "Ranked threads need java.lang to be open. Start the JVM with --add-opens java.base/java.lang=duppy.api, or --add-opens java.base/java.lang=ALL-UNNAMED on the class path. For an executable jar, put Add-Opens: java.base/java.lang in its manifest.");
    }
    passed = true;
  }

  @Override
  public void execute(Runnable continuation) {
    submitted.add(continuation);
  }

  private void body() {
    sawCarrier = carrier.equals(VirtualThreads.carrierOf(Thread.currentThread()));
    child = Thread.startVirtualThread(() -> {});
    LockSupport.park(this);
    Thread.yield();
    try (var _ = VirtualThreads.pin()) {
      Thread.yield();
    }
  }

  private void run() {
    Thread thread = VirtualThreads.builder(this).start(this::body);
    Runnable continuation = runNext(thread, VirtualThreads.WakeUp.STARTED, "starting a thread");
    require(sawCarrier && VirtualThreads.carrierOf(thread) == null, "finding its carrier");
    require(child != null && equals(VirtualThreads.schedulerOf(child)), "inheriting a scheduler");
    runNext(Objects.requireNonNull(child), VirtualThreads.WakeUp.STARTED, "starting a child");
    continuation.run();
    require(thread.getState() == Thread.State.WAITING, "running a parked thread to no effect");
    LockSupport.unpark(thread);
    require(equals(LockSupport.getBlocker(thread)), "reading a woken thread's blocker");
    runNext(thread, VirtualThreads.WakeUp.UNPARKED, "waking a thread");
    runNext(thread, VirtualThreads.WakeUp.YIELDED, "yielding");
    require(!thread.isAlive() && submitted.isEmpty(), "pinning a thread");
  }

  private Runnable runNext(Thread thread, VirtualThreads.WakeUp why, String step) {
    Runnable next = submitted.poll();
    require(
        next != null
            && thread.equals(VirtualThreads.threadOf(next))
            && VirtualThreads.wakeUpOf(thread) == why,
        step);
    Objects.requireNonNull(next).run();
    return next;
  }
}
