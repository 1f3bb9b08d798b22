package duppy.api.internal.ranked;

import duppy.api.Cancelled;
import duppy.api.internal.admission.Waiting;
import duppy.api.internal.cancel.Cause;
import duppy.api.internal.cancel.Regions;
import duppy.api.internal.computation.Parkable;
import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Lane;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.EngineThread;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.wait.Wait;
import duppy.api.internal.wait.Waits;
import duppy.api.internal.worker.Carrier;
import duppy.api.internal.worker.Dispatcher;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The priority of one virtual thread. It is the scheduler of a factory's thread, so the JDK calls
 * it for each wake-up, and the thread finds it without a thread-local. The threads that are made
 * inside that one inherit the scheduler, and have their own priorities looked up.
 */
final class RankedThread extends Parkable
    implements Executor, Parkable.Family, Thread.UncaughtExceptionHandler {
  private static final AtomicReferenceFieldUpdater<RankedThread, @Nullable Stretch> PENDING =
      AtomicReferenceFieldUpdater.newUpdater(RankedThread.class, Stretch.class, "pending");

  /** A thread that yields this often in a row may be waiting for less urgent work. */
  private static final int YIELDS_BEFORE_GIVING_WAY = 4;

  /** Or for one that has not begun. That is rarer, so that a backlog stays unstarted. */
  private static final int YIELDS_BEFORE_BACKLOG = 64;

  @SuppressWarnings(
      "UnnecessaryLambda") // It stands for a continuation, which is null before the start.
  private static final Runnable ENDED = () -> {};

  final RankedThreads owner;

  /** A hint. */
  long lastRanNanos = -1;

  /** The stretch that will mount the thread next. Whoever clears it must see to that. */
  private volatile @Nullable Stretch pending;

  /** Counted before each stretch is queued, and so published by the chooser. */
  private short wakeUps;

  // Its links in the list of those that are alive.
  @Nullable RankedThread younger;
  @Nullable RankedThread older;

  // Let go of once it has ended, since a child may keep this object for long.
  private @Nullable Thread thread;
  private @Nullable Runnable continuation;

  // Hints, written by its carrier or for its wake-up.
  private boolean hasRunAtRank;
  private boolean mayWaitForMonitor;

  private byte yields;

  /** Whether its scheduler is that of the thread which made it. */
  boolean isChild;

  RankedThread(RankedThreads owner, Object priority, PriorityLevel level) {
    super(priority, level);
    this.owner = owner;
  }

  /** Ranks a thread that has not run yet. */
  Thread adopt(Thread unstarted) {
    thread = unstarted;
    if (unstarted.getUncaughtExceptionHandler() instanceof ThreadGroup) {
      unstarted.setUncaughtExceptionHandler(this);
    }
    return unstarted;
  }

  @Override
  public @Nullable RankedThread memberFor(Thread member) {
    return member.equals(thread) ? this : owner.find(member);
  }

  /**
   * The JDK calls this from its own threads, from carriers and from pinned threads. So it never
   * refuses, mounts or runs user code.
   */
  @Override
  public void execute(Runnable task) {
    try {
      if (!tasks().state().isClosed()) {
        FullStack.requireRoomToQueue();
      }
    } catch (StackOverflowError full) {
      // The JDK does not ask again. A start then fails, and a wake-up is left to the event thread.
      owner.missedWakeUp = true;
      throw full;
    }
    Thread woken = VirtualThreads.threadOf(task);
    RankedThread ranked = memberFor(woken);
    ranked = ranked != null ? ranked : owner.adoptChild(woken);
    if (ranked == null || tasks().state().isClosed()) {
      VirtualThreads.defaultScheduler().execute(task);
    } else if (ranked.continuation == null) {
      ranked.start(woken, task);
    } else {
      ranked.wake(woken, VirtualThreads.wakeUpOf(woken));
    }
  }

  private void start(Thread own, Runnable task) {
    continuation = task;
    try {
      owner.register(this);
      wake(own, VirtualThreads.WakeUp.STARTED);
    } catch (Error cannotStart) {
      // The JDK ends the thread without ever running it.
      pending = null;
      end(own);
      throw cannotStart;
    }
  }

  /** Queues a stretch. The JDK may ask twice for one wake-up, and even while the thread runs. */
  private void wake(Thread woken, VirtualThreads.WakeUp why) {
    int inherited = inheritedRank();
    Stretch next = new Stretch(this, woken, inherited, laneFor(woken, why));
    Stretch replaced;
    do {
      replaced = pending;
      if (replaced != null && replaced.ownLevel.equals(next.ownLevel)) {
        return;
      }
    } while (!PENDING.compareAndSet(this, replaced, next));
    wakeUps++;
    yields = (byte) (why == VirtualThreads.WakeUp.YIELDED ? yields % YIELDS_BEFORE_BACKLOG + 1 : 0);
    if (yields > 0 && yields % YIELDS_BEFORE_GIVING_WAY == 0) {
      next.givesWayTo =
          yields == YIELDS_BEFORE_BACKLOG ? Lane.ALL : Lane.ALL - Lane.UNSTARTED.bit();
    }
    boolean queued = false;
    try {
      noteEndOfStretch();
      enqueue(next, inherited, Dispatcher.NOW);
      queued = true;
    } finally {
      if (!queued) {
        // The JDK tries again when memory was short, and must not find this pending.
        claim(next);
      }
    }
    // Publish before looking. A stop sets its flag and then releases the pending stretches.
    if (tasks().state().isClosed()) {
      next.drop();
    }
  }

  /** A woken thread still shows its blocker. */
  private Lane laneFor(Thread woken, VirtualThreads.WakeUp why) {
    if (!hasRunAtRank) {
      return Lane.UNSTARTED;
    }
    if (why == VirtualThreads.WakeUp.UNBLOCKED) {
      return mayWaitForMonitor ? Lane.FRONT : Lane.SIGNALLED;
    }
    Object blocker = LockSupport.getBlocker(woken);
    return isLock(blocker)
        ? Lane.FRONT
        : blocker instanceof AbstractQueuedSynchronizer.ConditionObject
            ? Lane.SIGNALLED
            : Lane.WOKEN;
  }

  private static boolean isLock(@Nullable Object blocker) {
    return blocker != null
        && !(blocker instanceof java.util.concurrent.locks.Condition)
        && blocker.getClass().getPackageName().equals(Lock.class.getPackageName());
  }

  /** A wake-up that comes from a carrier, just after a stretch, is a yield or the end of a join. */
  private static void noteEndOfStretch() {
    if (Thread.currentThread() instanceof EngineThread own
        && own.runner.running() instanceof Stretch
        && own.runner.duty instanceof Carrier carrier) {
      carrier.sliceEnded();
    }
  }

  int wakeUps() {
    return wakeUps;
  }

  boolean claim(Stretch stretch) {
    return PENDING.compareAndSet(this, stretch, null);
  }

  /**
   * Runs the thread until it next waits, and returns whether that is for a lock. By then it may be
   * running elsewhere.
   */
  boolean mount(Thread own) {
    Runner runner = Runner.current();

    if (runner != null) {
      runner.noteMount();
      chargeTicket(runner);
      if (unlocked) {
        runner.unlock();
      }
    }
    hasRunAtRank = mayWaitForMonitor = true;
    Objects.requireNonNull(continuation).run();
    Thread.State state = own.getState();
    lastRanNanos = tasks().platform().nowNanos();
    if (state == Thread.State.TERMINATED) {
      end(own);
      return false;
    }

    mayWaitForMonitor = state == Thread.State.BLOCKED || state == Thread.State.RUNNABLE;
    return state == Thread.State.BLOCKED
        || (state != Thread.State.RUNNABLE && isLock(LockSupport.getBlocker(own)));
  }

  /** Two carriers may both find it ended. */
  private void end(Thread own) {
    leaveTickets();
    owner.deregister(this, own);
    thread = null;
    continuation = ENDED;
    forgetRegions();
  }

  /** Asks for a stretch if the thread can go on. A second one would do no harm. */
  void wakeIfRunnable() {
    Thread own = thread;
    if (own != null
        && own.getState() == Thread.State.RUNNABLE
        && VirtualThreads.carrierOf(own) == null) {
      execute(Objects.requireNonNull(continuation));
    }
  }

  void leaveToJdk() {
    VirtualThreads.defaultScheduler().execute(Objects.requireNonNull(continuation));
  }

  @Override
  protected void requeue() {
    Stretch ready = pending;
    if (ready != null) {
      tasks().dispatcher().move(ready, () -> Stretch.queuedAt(ready.ownLevel, inheritedRank()));
    }
  }

  /** For a stop: ends its wait in Duppy, and gives its wake-up to the JDK. */
  @Override
  public void abort() {
    super.abort();
    Stretch ready = pending;
    if (ready != null) {
      ready.drop();
    }
  }

  void visitIfWaiting(BiConsumer<Job, Supplier<Waiting>> visitor) {
    Thread own = thread;
    Thread.State state = own == null ? Thread.State.TERMINATED : own.getState();
    if (own != null
        && state != Thread.State.RUNNABLE
        && state != Thread.State.TERMINATED
        && VirtualThreads.carrierOf(own) == null) {
      Stretch next = new Stretch(this, own, PriorityLevel.RANKS, Lane.WOKEN);
      next.level = next.ownLevel;
      visitor.accept(next, () -> Waiting.of("thread", next.name(), describeWait(own), own));
    }
  }

  private @Nullable Object describeWait(Thread own) {
    Wait awaited = currentWait();
    Object blocker = LockSupport.getBlocker(own);
    if (awaited != null) {
      return awaited;
    }
    if (blocker != null) {
      return "a " + blocker.getClass().getName();
    }
    return own.getState() == Thread.State.BLOCKED ? "a monitor" : null;
  }

  @Override
  public void uncaughtException(Thread failed, Throwable failure) {
    if (!(failure instanceof Cancelled && failed.isInterrupted())) {
      tasks().failures().report(priority(), failure);
    }
  }

  @Override
  public Wait newWait(Waits waits, PriorityLevel nextLevel) {
    return waits.unparkingCaller(nextLevel);
  }

  @Override
  public void park(
      @Nullable Wait awaited, @Nullable Object nextPriority, @Nullable PriorityLevel nextLevel) {
    Runnable parkEnded = owner.tracer.parkBegan(priority(), awaited);
    hasRunAtRank &= nextLevel == null || nextLevel.rank == level().rank;
    setPriority(nextPriority, nextLevel);
    Job before = runningStretch();
    if (awaited != null) {
      waitOut(awaited);
    }
    if (Objects.equals(before, runningStretch())) {
      // Every park goes through the queue, as a computation's does, and none counts as a yield.
      yields = 0;
      Thread.yield();
    }
    parkEnded.run();
  }

  @Override
  protected void goThroughQueue() {
    park(null, null, null);
  }

  @Override
  protected PriorityLevel queuedLevel() {
    return Stretch.queuedAt(levelToRunAt(), inheritedRank());
  }

  private static @Nullable Job runningStretch() {
    Runner runner = Runner.current();
    return runner == null ? null : runner.running();
  }

  private void waitOut(Wait awaited) {
    boolean interrupted = false;
    // Publish before looking. Pairs with a stop, a cancel or a shield's end, which then reads the
    // wait.
    setCurrentWait(awaited);
    try {
      awaited.lendRank(inheritedRank());
      if (!awaited.hasEnded()) {
        awaited.arm();
      }
      while (!awaited.hasEnded()) {
        Regions entered = regions();
        if (entered != null && cause() != Cause.NONE) {
          deliverCancel();
        }
        // A wait for a call that has begun outlasts an abort, so the flag must not stay set.
        interrupted |= Thread.interrupted();
        if ((interrupted && (entered == null || !entered.isShielded()))
            || tasks().state().isClosed()) {
          awaited.abort();
        }
        if (!awaited.hasEnded()) {
          LockSupport.park(awaited.blocker());
        }
      }
    } finally {
      setCurrentWait(null);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public boolean mustUnwind() {
    return (!blocking && tasks().state().isClosed()) || cause() != Cause.NONE;
  }

  @Override
  public Cancelled cancellation() {
    Cause cause = cause();
    if (cause == Cause.TIMEOUT || (cause == Cause.CANCEL && !isInterrupted())) {
      return Regions.cancellation(cause);
    }
    return new Cancelled(
        isInterrupted() ? "The thread was interrupted." : "The scheduler stopped.");
  }

  @Override
  public Cause ownCause() {
    return !blocking && isInterrupted() ? Cause.CANCEL : Cause.NONE;
  }

  boolean isAlive() {
    Thread own = thread;
    return own != null && own.isAlive();
  }

  private boolean isInterrupted() {
    Thread own = thread;
    return own != null && own.isInterrupted();
  }

  @Override
  public boolean isRankedThread() {
    return true;
  }

  @Override
  public boolean isCancelledByInterrupt() {
    return true;
  }

  /** While it waits it keeps its interrupt to itself, and so must look again. */
  @Override
  public void shieldFell() {
    if (currentWait() != null) {
      LockSupport.unpark(thread);
    }
  }

  @Override
  public Tasks tasks() {
    return owner.tasks;
  }
}
