package duppy.api.internal.engine;

import duppy.api.internal.monitor.Running;
import duppy.api.internal.support.Log;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Blocking;
import duppy.api.internal.thread.EngineThread;
import duppy.api.internal.thread.Host;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Start, crash and stop, and waiting for the end. */
public final class Lifecycle {
  // NEW -> RUNNING                       start
  // NEW | RUNNING -> CRASHED             a failure of the event loop; ready jobs still run
  // NEW | RUNNING | CRASHED -> STOPPING  stop, or the event thread after a crash
  // STOPPING -> TERMINATED               the event thread, as its last act
  // All are made under this object's lock.
  private static final int NEW = 0;
  private static final int RUNNING = 1;
  private static final int CRASHED = 2;
  private static final int STOPPING = 3;
  private static final int TERMINATED = 4;

  private final Core core;
  private final Set<Thread> awaitingEnd = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean crashPrinted = new AtomicBoolean();
  private volatile int state;
  private volatile boolean started;
  private volatile @Nullable EngineThread eventThread;
  private volatile long interruptAtNanos = Nanos.NEVER;
  private volatile Runnable onTermination = () -> {};

  Lifecycle(Core core) {
    this.core = core;
  }

  public boolean wasStarted() {
    return started;
  }

  /** Returns whether new work and new waits are refused. */
  public boolean isClosed() {
    return state >= CRASHED;
  }

  /** Returns whether ready jobs are dropped too. */
  public boolean isStopping() {
    return state >= STOPPING;
  }

  public boolean isTerminated() {
    return state == TERMINATED;
  }

  /** Runs {@code register} unless it is too late, and what that returns once all has ended. */
  synchronized void start(Supplier<Runnable> register) {
    if (state != NEW) {
      throw new IllegalStateException(
          started
              ? "The scheduler was already started."
              : "The scheduler was stopped before it started. Build a new one.");
    }
    onTermination = register.get();
    state = RUNNING;
    started = true;
    try {
      core.log("Pool " + core.settings.poolName() + " starts " + workerCount() + ".");
      startEventThread();
      core.workers.start();
    } catch (RuntimeException | Error noThread) {
      beginStop(Nanos.NEVER);
      throw noThread;
    }
  }

  public void crash(Throwable cause) {
    // Printed first: what follows lets the application end, and onFatal may halt the JVM.
    if (!crashPrinted.getAndSet(true)) {
      Log.print("Duppy's event loop failed on ".concat(Thread.currentThread().getName()), cause);
    }
    synchronized (this) {
      if (isClosed()) {
        return;
      }
      state = CRASHED;
      wakeOrStartEventThread();
    }
    core.failures.reportFatal(cause);
  }

  /** The event thread does the rest, and at {@code deadlineNanos} interrupts what still runs. */
  synchronized void beginStop(long deadlineNanos) {
    interruptAtNanos = Math.min(interruptAtNanos, deadlineNanos);
    if (!isStopping()) {
      // Logged first, so that the stop finds the reporter and waits for it.
      core.log("Pool " + core.settings.poolName() + " stops.");
      state = STOPPING;
    }
    wakeOrStartEventThread();
  }

  /** Returns what still ran at the deadline. */
  List<Running> stop(long deadlineNanos) {
    if (core.seatOfCaller() != null) {
      beginStop(deadlineNanos);
      return List.of();
    }
    beginStop(Nanos.NEVER);
    Thread caller = Thread.currentThread();
    awaitingEnd.add(caller);
    try {
      Blocking.until(core.host, deadlineNanos, this::isTerminated);
    } finally {
      awaitingEnd.remove(caller);
    }
    return hasEnded() ? List.of() : Running.interruptAll(core);
  }

  boolean awaitTermination(long deadlineNanos) throws InterruptedException {
    Thread caller = Thread.currentThread();
    awaitingEnd.add(caller);
    try {
      while (!isTerminated() && core.host.nowNanos() < deadlineNanos) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        core.host.park(deadlineNanos, Host.Pause.BLOCKED);
      }
    } finally {
      awaitingEnd.remove(caller);
    }
    return hasEnded();
  }

  /** If the stop is complete, also waits the moment that the event thread needs to end. */
  private boolean hasEnded() {
    if (!isTerminated()) {
      return false;
    }
    Blocking.join(Objects.requireNonNull(eventThread));
    return true;
  }

  /** Returns true once, when the deadline of a stop from inside has come. */
  synchronized boolean takeDueInterrupt(long nowNanos) {
    boolean due = nowNanos >= interruptAtNanos;
    if (due) {
      interruptAtNanos = Nanos.NEVER;
    }
    return due;
  }

  /** Tells a stop in progress that one of the things it waits for has gone. */
  public void partyLeft() {
    if (isClosed()) {
      wakeEventThread();
    }
  }

  public void wakeEventThread() {
    Thread events = eventThread;
    if (events != null) {
      core.host.unpark(events);
    }
  }

  private void wakeOrStartEventThread() {
    if (eventThread == null) {
      startEventThread();
    } else {
      wakeEventThread();
    }
  }

  private void startEventThread() {
    EngineThread events = core.crew.create(Host.Role.EVENTS, null, _ -> runEventThread());
    eventThread = events;
    try {
      core.crew.start(events);
    } catch (RuntimeException | Error noThread) {
      eventThread = null;
      throw noThread;
    }
  }

  private void runEventThread() {
    try {
      core.watchdog.run();
    } catch (Throwable failure) {
      crash(failure);
    }
    try {
      new Shutdown(core).run();
      onTermination.run();
    } finally {
      synchronized (this) {
        state = TERMINATED;
      }
      awaitingEnd.forEach(core.host::unpark);
    }
  }

  private String workerCount() {
    int workers = core.workers.all().length;
    return workers + (workers == 1 ? " worker" : " workers");
  }
}
