package duppy.api.internal.lifecycle;

import duppy.api.RunningTask;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.runner.EngineThread;
import duppy.api.internal.runner.EventThreadWaker;
import duppy.api.internal.runner.Reporter;
import duppy.api.internal.runner.RunState;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Joins;
import duppy.api.internal.support.JvmExit;
import duppy.api.internal.support.Log;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.worker.Workers;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The steps of a start, a crash and a stop. Its lock guards every change of the run state. */
public final class Lifecycle {
  private static final BiConsumer<Shutdown, Lifecycle> SHUT_DOWN = Shutdown::run;
  private static final BiConsumer<Lifecycle, Throwable> START_ON_FATAL = Lifecycle::startOnFatal;

  private final Platform platform;
  private final RunState state;

  private final EventThreadWaker waker;
  private final Workers workers;
  private final Reporter reporter;
  final EventLoop eventLoop;
  final Shutdown shutdown;
  private final Consumer<? super Throwable> onFatal;
  private final String poolName;
  private final Set<Thread> awaitingEnd = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean crashPrinted = new AtomicBoolean();
  private volatile long interruptAtNanos = Nanos.NEVER;
  private volatile Runnable onTermination = () -> {};

  public Lifecycle(
      EventLoop eventLoop,
      Shutdown shutdown,
      Reporter reporter,
      Consumer<? super Throwable> onFatal) {
    this.eventLoop = eventLoop;
    this.shutdown = shutdown;
    this.reporter = reporter;
    this.onFatal = onFatal;
    platform = shutdown.shared().platform();
    state = shutdown.shared().state();
    waker = shutdown.shared().waker();
    workers = shutdown.workers();
    poolName = shutdown.shared().partitions().poolName();
  }

  /** Runs {@code register} unless it is too late, and what that returns once all has ended. */
  public synchronized void start(Supplier<Runnable> register) {
    if (state.phase != RunState.NEW) {
      throw new IllegalStateException(
          state.started
              ? "The scheduler was already started."
              : "The scheduler was stopped before it started. Build a new one.");
    }
    onTermination = register.get();
    state.phase = RunState.RUNNING;
    state.started = true;
    try {
      int count = workers.all().length;
      reporter.log(
          "Pool " + poolName + " starts " + count + (count == 1 ? " worker." : " workers."));
      wakeOrStartEventThread();
      workers.start();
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
      if (state.isClosed()) {
        return;
      }
      beginClose();
    }
    if (!JvmExit.hasBegun() && !FullHeap.attempt(START_ON_FATAL, this, cause)) {
      Log.print("The event loop crashed, and onFatal could not be run.", null);
    }
  }

  /** Nobody joins this thread: it may be in System.exit, waiting for a hook that stops us. */
  private void startOnFatal(Throwable cause) {
    String name = workers.threads.namePrefix + "reporter-fatal";
    Thread.ofPlatform().name(name).daemon(false).start(() -> onFatal.accept(cause));
  }

  private synchronized void beginClose() {
    if (!state.isClosed()) {
      boolean needsWorkers = !state.started && workers.hasWork();
      state.started |= needsWorkers;
      state.phase = RunState.CLOSING;
      try {
        if (needsWorkers) {
          workers.start();
        }
      } catch (RuntimeException | Error noThread) {
        beginStop(Nanos.NEVER);
        throw noThread;
      }
      wakeOrStartEventThread();
    }
  }

  /** Lets the ready tasks run, and returns whether the caller could wait until all had ended. */
  public boolean close() {
    beginClose();
    boolean isOutside = Runner.current(state) == null;
    if (isOutside) {
      blockUntilEnd(Nanos.NEVER);
    }
    return isOutside;
  }

  private void blockUntilEnd(long deadlineNanos) {
    Thread caller = Thread.currentThread();
    awaitingEnd.add(caller);
    try {
      platform.blockUntil(deadlineNanos, state::isTerminated);
    } finally {
      awaitingEnd.remove(caller);
    }
  }

  synchronized void beginDrain() {
    if (!state.isEnding()) {
      reporter.log("Pool " + poolName + " drains.");
      state.drainBegan = true;
      state.phase = RunState.DRAINING;
      shutdown.shared().waker().wake();
    }
  }

  /** The event thread does the rest, and at {@code deadlineNanos} interrupts what still runs. */
  synchronized void beginStop(long deadlineNanos) {
    interruptAtNanos = Math.min(interruptAtNanos, deadlineNanos);
    if (!state.isStopping()) {
      // Logged first, so that the stop finds the reporter and waits for it.
      reporter.log("Pool " + poolName + " stops.");
      state.phase = RunState.STOPPING;
    }
    wakeOrStartEventThread();
  }

  /** Returns what still ran at the deadline. */
  public List<RunningTask<Object>> stop(long deadlineNanos) {
    if (Runner.current(state) != null) {
      beginStop(deadlineNanos);
      return List.of();
    }
    beginStop(Nanos.NEVER);
    blockUntilEnd(deadlineNanos);
    return hasEnded() ? List.of() : workers.threads.interruptAll();
  }

  public boolean awaitTermination(long deadlineNanos) throws InterruptedException {
    Thread caller = Thread.currentThread();
    awaitingEnd.add(caller);
    try {
      while (!state.isTerminated() && platform.nowNanos() < deadlineNanos) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        platform.park(deadlineNanos, Platform.Pause.BLOCKED);
      }
    } finally {
      awaitingEnd.remove(caller);
    }
    return hasEnded();
  }

  /** If the stop is complete, also waits the moment that the event thread needs to end. */
  private boolean hasEnded() {
    boolean ended = state.isTerminated();
    if (ended) {
      Joins.join(Objects.requireNonNull(waker.thread));
    }
    return ended;
  }

  /** Returns true once, when the deadline of a stop from inside has come. */
  synchronized boolean takeDueInterrupt(long nowNanos) {
    boolean due = nowNanos >= interruptAtNanos;
    if (due) {
      interruptAtNanos = Nanos.NEVER;
    }
    return due;
  }

  private void wakeOrStartEventThread() {
    if (waker.thread != null) {
      waker.wake();
      return;
    }
    EngineThread events = workers.threads.create(Platform.Role.EVENTS, _ -> runEventThread());
    waker.thread = events;
    try {
      workers.threads.start(events);
    } catch (RuntimeException | Error noThread) {
      waker.thread = null;
      throw noThread;
    }
  }

  private void runEventThread() {
    try {
      eventLoop.run();
    } catch (Throwable failure) {
      crash(failure);
    }
    try {
      FullHeap.untilDone(SHUT_DOWN, shutdown, this);
      onTermination.run();
    } finally {
      synchronized (this) {
        state.phase = RunState.TERMINATED;
      }
      awaitingEnd.forEach(platform::unpark);
    }
  }
}
