package duppy.api.internal.ranked;

import duppy.api.Cancelled;
import duppy.api.internal.computation.Parkable;
import duppy.api.internal.platform.VirtualThreads;
import duppy.api.internal.queue.Among;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Loan;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runtime.EngineThread;
import duppy.api.internal.runtime.Runner;
import duppy.api.internal.support.Handles;
import duppy.api.internal.support.Stacks;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.wait.Events;
import duppy.api.internal.wait.Wait;
import duppy.api.internal.wait.Waits;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The priority of one virtual thread, and the executor to which the JDK gives its wake-ups. Threads
 * that it makes inherit that executor, and each gets one of these as it starts.
 *
 * <p>The JDK calls {@link #execute} from its timer and unblocker threads, from carriers and from
 * pinned threads, and sometimes twice for one wake-up. So that only queues a {@link Stretch}.
 */
final class RankedThread extends IndexedSet.Member
    implements Executor, Parkable, Parkable.Family, Thread.UncaughtExceptionHandler {
  private static final VarHandle PENDING =
      Handles.field(MethodHandles.lookup(), "pending", Stretch.class);
  private static final VarHandle SHIELDS =
      Handles.field(MethodHandles.lookup(), "shields", int.class);

  /** A thread that yields this often in a row may be waiting for less urgent work. */
  private static final int YIELDS_PER_LOAN = 4;

  private final RankedThreads owner;

  /** Null once it has ended, since the threads that it made keep this object. */
  private @Nullable Thread thread;

  /** The stretch that will mount the thread next. Whoever clears it must see to that. */
  private volatile @Nullable Stretch pending;

  private volatile @Nullable Wait wait;
  private volatile int shields;

  // Written by the thread or for its wake-up, and published by the JDK's state of the thread.
  private Object priority;
  private PriorityLevel level;
  private boolean started;
  private boolean blocking;
  private boolean unlocked;
  private byte yields;

  RankedThread(RankedThreads owner, Object priority, PriorityLevel level) {
    this.owner = owner;
    this.priority = priority;
    this.level = level;
  }

  /** Called once, before the thread starts. */
  RankedThread adopt(Thread own) {
    thread = own;
    if (own.getUncaughtExceptionHandler() instanceof ThreadGroup) {
      own.setUncaughtExceptionHandler(this);
    }
    return this;
  }

  @Nullable Thread thread() {
    return thread;
  }

  @Override
  public RankedThread member(Thread member) {
    RankedThread found = member.equals(thread) ? this : owner.children.get(member);
    // A stop forgets the children, which can then only learn that it has stopped.
    return found != null ? found : new RankedThread(owner, priority, level);
  }

  @Override
  public void execute(Runnable continuation) {
    if (owner.state.isClosed()) {
      VirtualThreads.runOnDefaultScheduler(continuation);
      return;
    }
    Thread woken = VirtualThreads.threadOf(continuation);
    RankedThread member = woken.equals(thread) ? this : owner.children.get(woken);
    (member != null ? member : newChild(woken)).wake(woken);
  }

  /** A thread that was made in this family, but is started elsewhere, takes this priority. */
  private RankedThread newChild(Thread child) {
    RankedThread parent =
        Parkable.ofCaller() instanceof RankedThread caller && caller.owner.equals(owner)
            ? caller
            : this;
    RankedThread made = new RankedThread(owner, parent.priority, parent.level).adopt(child);
    owner.addChild(child, made);
    return made;
  }

  private void wake(Thread own) {
    Stretch replaced;
    Stretch next;
    do {
      replaced = pending;
      PriorityLevel ownLevel = level;
      if (replaced != null && replaced.ownLevel.equals(ownLevel)) {
        return;
      }
      PriorityLevel queuedAt = owner.inheritance.levelOfWoken(own, ownLevel);
      next = new Stretch(this, own, priority, ownLevel, queuedAt, started);
    } while (!replace(replaced, next));
    boolean queued = false;
    try {
      if (!started) {
        started = true;
        owner.listOf(level).add(this);
      }
      noteWaker(next);
      owner.enqueue(next);
      queued = true;
    } finally {
      if (!queued) {
        // The JDK tries again when memory was short, and must not find this pending.
        replace(next, null);
      }
    }
  }

  /** A wake-up that comes from a carrier, just after a stretch, is a yield or the end of a join. */
  private void noteWaker(Stretch next) {
    Runner runner = Thread.currentThread() instanceof EngineThread ? Runner.current() : null;
    Stretch ended = runner != null && runner.running() instanceof Stretch each ? each : null;
    if (runner != null && runner.worker != null && ended != null) {
      runner.worker.sliceEnded();
    }
    if (ended == null || !equals(ended.owner)) {
      yields = 0;
    } else if (++yields == YIELDS_PER_LOAN) {
      yields = 0;
      owner.ready.loans.lendOnce(
          new Loan(next.level.urgency, Among.ALL_JOBS, Long.MAX_VALUE, next::isPending));
    }
  }

  /** Moves a stretch that is still pending to a more urgent level. */
  void promote(Stretch ready, PriorityLevel borrowed) {
    Stretch next = new Stretch(this, ready.thread, ready.priority, ready.ownLevel, borrowed, true);
    if (replace(ready, next)) {
      owner.ready.remove(ready);
      owner.enqueue(next);
    }
  }

  @Nullable Stretch pending() {
    return pending;
  }

  boolean replace(@Nullable Stretch expected, @Nullable Stretch next) {
    return PENDING.compareAndSet(this, expected, next);
  }

  /** Called by the carrier. The thread may be running elsewhere by now. */
  void afterStretch(Thread own) {
    if (own.isAlive()) {
      owner.inheritance.noteUnmounted(this, own);
      return;
    }
    owner.listOf(level).remove(this);
    if (!equals(VirtualThreads.schedulerOf(own))) {
      owner.children.remove(own, this);
    }
    thread = null;
  }

  /** For a stop: ends its wait in Duppy, and gives its wake-up to the JDK. */
  void release() {
    Wait awaited = wait;
    if (awaited != null) {
      awaited.abort();
    }
    Stretch ready = pending;
    if (ready != null) {
      ready.drop();
    }
  }

  void visitIfWaiting(BiConsumer<Job, Supplier<String>> visitor) {
    Thread own = thread;
    if (own != null && pending == null && VirtualThreads.carrierOf(own) == null && isParked(own)) {
      Stretch next = new Stretch(this, own, priority, level, level, true);
      visitor.accept(
          next, () -> "thread " + next.threadName() + describeWait(own) + Stacks.whereWaiting(own));
    }
  }

  private static boolean isParked(Thread own) {
    Thread.State state = own.getState();
    return state != Thread.State.RUNNABLE && state != Thread.State.TERMINATED;
  }

  private String describeWait(Thread own) {
    Wait awaited = wait;
    Object blocker = LockSupport.getBlocker(own);
    if (awaited != null) {
      return " waits for " + awaited;
    }
    if (blocker != null) {
      return " waits for a " + blocker.getClass().getName();
    }
    return own.getState() == Thread.State.BLOCKED ? " waits for a monitor" : " waits";
  }

  @Override
  public void uncaughtException(Thread failed, Throwable failure) {
    if (!(failure instanceof Cancelled && failed.isInterrupted())) {
      owner.tasks.failures().report(priority, failure);
    }
  }

  @Override
  public Wait newWait(Waits waits, PriorityLevel nextLevel) {
    return waits.unparkingCaller(nextLevel);
  }

  @Override
  public void park(@Nullable Wait awaited, Object nextPriority, PriorityLevel nextLevel) {
    Runnable parkEnded = owner.tracer.parkBegan(priority, awaited);
    if (nextLevel.urgency != level.urgency) {
      owner.move(this, level, nextLevel);
    }
    priority = nextPriority;
    level = nextLevel;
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

  private static @Nullable Job runningStretch() {
    Runner runner = Runner.current();
    return runner == null ? null : runner.running();
  }

  private void waitOut(Wait awaited) {
    boolean interrupted = false;
    // Publish before looking. Pairs with a stop or a shield's end, which then reads the wait.
    wait = awaited;
    try {
      if (!awaited.hasEnded()) {
        awaited.arm();
      }
      while (!awaited.hasEnded()) {
        // A wait for a call that has begun outlasts an abort, so the flag must not stay set.
        interrupted |= Thread.interrupted();
        if ((interrupted && shields == 0) || owner.state.isClosed()) {
          awaited.abort();
        }
        if (!awaited.hasEnded()) {
          // A cell shows as what it is, a result that another thread may owe.
          Object blocker = awaited.blocker();
          LockSupport.park(blocker instanceof Events.Filled filled ? filled.cell() : blocker);
        }
      }
    } finally {
      wait = null;
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public boolean mustUnwind() {
    return !blocking && (owner.state.isClosed() || (shields == 0 && isInterrupted()));
  }

  private boolean isInterrupted() {
    Thread own = thread;
    return own != null && own.isInterrupted();
  }

  @Override
  public Cancelled cancellation() {
    return new Cancelled(
        isInterrupted() ? "The thread was interrupted." : "The scheduler stopped.");
  }

  @Override
  public void raiseShield() {
    SHIELDS.getAndAdd(this, 1);
  }

  @Override
  public void lowerShield() {
    SHIELDS.getAndAdd(this, -1);
    if (wait != null) {
      LockSupport.unpark(thread);
    }
  }

  @Override
  public Tasks tasks() {
    return owner.tasks;
  }

  @Override
  public Object priority() {
    return priority;
  }

  @Override
  public PriorityLevel level() {
    return level;
  }

  @Override
  public boolean isFinished() {
    return false;
  }

  @Override
  public boolean isBlocking() {
    return blocking;
  }

  @Override
  public void setBlocking(boolean blocking) {
    this.blocking = blocking;
  }

  boolean isUnlocked() {
    return unlocked;
  }

  @Override
  public void noteUnlocked() {
    unlocked = true;
  }

  @Override
  public void relock() {
    unlocked = false;
    // The hook may block, and must return on the same runner.
    VirtualThreads.pin();
    try {
      Runner runner = Runner.current();
      if (runner != null) {
        runner.relock();
      }
    } finally {
      VirtualThreads.unpin();
    }
  }
}
