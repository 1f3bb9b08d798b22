package duppy.api.internal.computation;

import duppy.api.Cancelled;
import duppy.api.internal.cancel.Cause;
import duppy.api.internal.cancel.Regions;
import duppy.api.internal.ivar.Cell;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runtime.Admission;
import duppy.api.internal.runtime.Dispatcher;
import duppy.api.internal.runtime.VirtualJob;
import duppy.api.internal.runtime.Waiting;
import duppy.api.internal.runtime.Worker;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Handles;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.wait.Wait;
import duppy.api.internal.wait.Waits;
import duppy.api.ivar.IVar;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A computation: a job whose every run is one slice of its coroutine.
 *
 * <p>To park, the body publishes its wait and suspends the coroutine. The thread that resumed it
 * then arms the wait, so the computation cannot be ready again before it has really left that
 * thread.
 */
final class ComputationJob<T extends @Nullable Object> extends VirtualJob
    implements Fork<T>, Parkable, Wait.Owner {
  private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", int.class);

  // Each bit is set once.
  // STARTED     by the first dispatch, unless CANCELLED came first: then the canceller finishes it
  // CANCELLED   by the first cancel, unless FINISHED came first
  // FINISHED    when the body has ended
  // BY_SCOPE    with CANCELLED, by its scope: then the first dispatch finishes it after all
  // TIMED_OUT   by its scope, after CANCELLED
  private static final int STARTED = 1;
  private static final int CANCELLED = 2;
  private static final int FINISHED = 4;
  private static final int BY_SCOPE = 8;
  private static final int TIMED_OUT = 16;

  final Computations owner;
  private final Cell<T> result;
  private volatile int state;
  private volatile @Nullable Wait wait;
  private volatile @Nullable Regions regions;
  private volatile byte inheritedRank = PriorityLevel.RANKS;

  /** The level of its priority. It is queued at {@code level}, which may be more urgent. */
  private PriorityLevel ownLevel;

  private @Nullable Callable<T> body;
  private @Nullable Coroutine coroutine;

  boolean firstSliceIsInline;

  /** Set before it is queued, if it is a fork. */
  private Fork.@Nullable Parent parent;

  @Nullable String forkedName;

  // Used by the body alone.
  private boolean blocking;
  private boolean unlocked;

  ComputationJob(Computations owner, Object priority, Callable<T> body) {
    super(priority, owner.tasks().levelOf(priority));
    this.owner = owner;
    ownLevel = level;
    this.body = owner.tasks().wrap(priority, body);
    result = Cell.readOnly(new Computations.CallbackExecutor(owner.tasks(), priority));
  }

  /** Returns the computation, of any scheduler, whose thread is calling. */
  static @Nullable ComputationJob<?> ofCaller() {
    return VirtualJob.current() instanceof ComputationJob<?> own ? own : null;
  }

  static @Nullable ComputationJob<?> unfinishedCaller() {
    ComputationJob<?> caller = ofCaller();
    return caller != null && !caller.isFinished() ? caller : null;
  }

  ComputationJob<T> admit() {
    owner.admission().admit(this, level);
    return this;
  }

  @Override
  public void run() {
    boolean inline = firstSliceIsInline;
    firstSliceIsInline = false;
    Worker worker = inline ? null : runner().worker;
    Worker impatient = owner.platform().isRealTime() ? worker : null;
    if (!inline && owner.engine() == ComputationEngine.MOUNTED) {
      runner().noteMount();
    }
    ComputationJob<?> parked =
        coroutine != null ? coroutine.resume(impatient) : begin(inline, impatient);
    if (parked != null) {
      if (worker != null) {
        worker.sliceEnded();
      }
      parked.arm();
    }
  }

  /** Lets the computation become ready again, now that it has parked. */
  void arm() {
    Wait pending = wait;
    if (pending != null) {
      pending.arm();
    } else {
      makeReady(Dispatcher.NOW);
    }
  }

  @Override
  public void makeReady(long dueNanos) {
    int inherited = inheritedRank;
    queueAt(ownLevel.raisedTo(inherited));
    owner.dispatcher().enqueue(this, dueNanos);
    // Look after queueing. Pairs with inherit, which sets the rank and then looks in the queue.
    if (inheritedRank != inherited) {
      moveToInheritedRank();
    }
  }

  @Override
  public int inheritedRank() {
    return inheritedRank;
  }

  @Override
  public void inherit(int rank) {
    inheritedRank = (byte) rank;
    moveToInheritedRank();
    Wait pending = wait;
    if (pending != null) {
      pending.lendRank(rank);
    }
  }

  /** For one that was taken and then queued again, and so may have missed {@link #inherit}. */
  void recheckInheritedRank() {
    if (inheritedRank < PriorityLevel.RANKS) {
      moveToInheritedRank();
    }
  }

  private void moveToInheritedRank() {
    owner.dispatcher().move(this, () -> ownLevel.raisedTo(inheritedRank));
  }

  /** The thread is made only now, since the JDK keeps every started one reachable. */
  private @Nullable ComputationJob<?> begin(boolean inline, @Nullable Worker worker) {
    int seen = setBit(STARTED, STARTED | CANCELLED);
    if (seen != 0 && (seen & BY_SCOPE) == 0) {
      return null;
    }
    if (seen != 0 || owner.state().isClosed()) {
      finish(null, cancellation());
      return null;
    }
    try {
      Coroutine made = owner.engine().create(this, this::runBody);
      coroutine = made;
      return (inline && owner.engine() == ComputationEngine.MOUNTED)
          ? owner.resumeOnSpareThread(made)
          : made.resume(worker);
    } catch (RuntimeException | Error noThread) {
      finish(null, noThread);
      return null;
    }
  }

  private void runBody() {
    T value = null;
    Throwable failure = null;
    try {
      becomeCurrent();
      if (forkedName != null) {
        Thread.currentThread().setName(forkedName);
      }
      if (mustUnwind()) {
        // A portable computation may have waited long for a carrier.
        throw cancellation();
      }
      value = Objects.requireNonNull(body).call();
    } catch (Throwable thrown) {
      failure = thrown;
    }
    finish(value, failure);
  }

  @SuppressWarnings("NullAway") // Without a failure, the value is the body's own T.
  private void finish(@Nullable T value, @Nullable Throwable failure) {
    boolean cancelled = (setBit(FINISHED, 0) & CANCELLED) != 0;
    boolean unwound = (cancelled || owner.state().isClosed()) && failure instanceof Cancelled;
    body = null;
    try {
      if (failure != null && !unwound) {
        if (parent != null) {
          parent.forkFailed(failure);
        } else {
          owner.failures().report(priority, failure);
        }
      }
      if (cancelled || unwound) {
        owner.failures().closeUnwanted(priority, value);
      }
      while (!result.isDone()) {
        try {
          if (cancelled || unwound) {
            result.completeExceptionally(new CancellationException(cancellationMessage()));
          } else if (failure != null) {
            result.completeExceptionally(failure);
          } else {
            result.complete(value);
          }
        } catch (OutOfMemoryError full) {
          FullHeap.pause();
        }
      }
    } finally {
      Fork.Parent scope = parent;
      parent = null;
      if (scope != null) {
        owner.admission().release(ownLevel);
        scope.forkEnded(cancelled || unwound, unwound ? failure : null);
      } else {
        owner.admission().deregister(this, ownLevel);
      }
    }
  }

  @Override
  public Wait newWait(Waits waits, PriorityLevel nextLevel) {
    return waits.releasing(this, nextLevel);
  }

  @Override
  public void park(@Nullable Wait awaited, Object nextPriority, PriorityLevel nextLevel) {
    if (!tryPark(awaited, nextPriority, nextLevel)) {
      throw new IllegalStateException(
          "This computation is pinned, in a class initializer or under a native frame, and cannot"
              + " park. Wait inside blocking instead.");
    }
  }

  /** Returns false if it is pinned. */
  boolean tryPark(@Nullable Wait awaited, Object nextPriority, PriorityLevel nextLevel) {
    Object ownPriority = priority;
    PriorityLevel levelBefore = ownLevel;
    if (awaited != null) {
      publish(awaited);
    }
    Runnable parkEnded = runner().context.tracer().parkBegan(ownPriority, awaited);
    PortableCoroutine next = coroutine instanceof PortableCoroutine ? takeSuccessor() : null;
    Admission.move(levelBefore, nextLevel);
    setPriority(nextPriority, nextLevel);
    boolean parked = false;
    try {
      Object blocker = awaited == null ? null : awaited.blocker();
      if (next != null && coroutine instanceof PortableCoroutine own) {
        parked = own.parkInFavourOf(next, blocker);
        if (!parked) {
          runner().show(this);
        }
      } else {
        parked = Objects.requireNonNull(coroutine).park(blocker);
      }
    } finally {
      if (awaited != null) {
        wait = null;
      }
      if (!parked) {
        Admission.move(nextLevel, levelBefore);
        setPriority(ownPriority, levelBefore);
      }
    }
    if (parked) {
      parkEnded.run();
      if (unlocked) {
        runner().unlock();
      }
    }
    return parked;
  }

  /** G1 fences each store into a computation that has grown old, and most would change nothing. */
  @SuppressWarnings("ReferenceEquality")
  private void setPriority(Object nextPriority, PriorityLevel nextLevel) {
    if (priority != nextPriority || ownLevel != nextLevel) {
      priority = nextPriority;
      ownLevel = nextLevel;
    }
    queueAt(nextLevel);
  }

  @SuppressWarnings("ReferenceEquality")
  private void queueAt(PriorityLevel nextLevel) {
    if (level != nextLevel) {
      level = nextLevel;
    }
  }

  /** If a parked computation is next in the worker's batch, takes it without waking the worker. */
  private @Nullable PortableCoroutine takeSuccessor() {
    if (runner().successor() instanceof ComputationJob<?> next
        && next.coroutine instanceof PortableCoroutine theirs) {
      runner().switchToSuccessor();
      return theirs;
    }
    return null;
  }

  private void publish(Wait awaited) {
    // Publish before looking. Pairs with a cancel or a stop, which sets a flag and reads the wait.
    wait = awaited;
    if (mustUnwind()) {
      awaited.abort(cause() == Cause.TIMEOUT);
    }
    awaited.lendRank(inheritedRank);
  }

  @Override
  public boolean mustUnwind() {
    return cause() != Cause.NONE || owner.state().isClosed();
  }

  @Override
  public Cause ownCause() {
    int seen = state;
    return (seen & CANCELLED) == 0
        ? Cause.NONE
        : (seen & TIMED_OUT) == 0 ? Cause.CANCEL : Cause.TIMEOUT;
  }

  @Override
  public @Nullable Regions regions() {
    return regions;
  }

  @Override
  public Regions openRegions() {
    Regions known = regions;
    if (known == null) {
      regions = known = new Regions(this, false);
    }
    return known;
  }

  @Override
  public @Nullable Wait currentWait() {
    return wait;
  }

  @Override
  public void setCurrentWait(@Nullable Wait awaited) {
    wait = awaited;
  }

  @Override
  public Cancelled cancellation() {
    Cause cause = cause();
    return cause != Cause.NONE && (state & CANCELLED) == 0
        ? Regions.cancellation(cause)
        : new Cancelled(cancellationMessage());
  }

  private String cancellationMessage() {
    return (state & CANCELLED) != 0 ? "The computation was cancelled." : "The scheduler stopped.";
  }

  /** Returns the old state. Start and end share this call site, since linking one takes memory. */
  private int setBit(int bit, int unlessAnyOf) {
    int seen;
    do {
      seen = state;
    } while ((seen & unlessAnyOf) == 0 && !STATE.compareAndSet(this, seen, seen | bit));
    return seen;
  }

  @Override
  public Tasks tasks() {
    return owner.tasks();
  }

  @Override
  public Object priority() {
    return priority;
  }

  @Override
  public PriorityLevel level() {
    return ownLevel;
  }

  @Override
  public boolean isFinished() {
    return (state & FINISHED) != 0;
  }

  @Override
  public boolean isBlocking() {
    return blocking;
  }

  @Override
  public void setBlocking(boolean blocking) {
    this.blocking = blocking;
  }

  @Override
  public void noteUnlocked() {
    unlocked = true;
  }

  @Override
  public void relock() {
    unlocked = false;
    runner().relock();
  }

  @Override
  public boolean cancel() {
    int seen = setBit(CANCELLED, CANCELLED | FINISHED);
    if ((seen & (CANCELLED | FINISHED)) != 0) {
      return false;
    }
    if ((seen & STARTED) == 0) {
      owner.dispatcher().withdraw(this);
      finish(null, null);
    } else {
      deliverCancel();
    }
    return true;
  }

  @Override
  public void start(Fork.Parent scope) {
    parent = scope;
    owner.admission().count(ownLevel);
    owner.dispatcher().enqueue(this, Dispatcher.NOW);
    // Look after queueing. Pairs with cancelByScope, which sets the bit and looks in the queue.
    if ((state & (STARTED | BY_SCOPE)) == BY_SCOPE) {
      owner.dispatcher().hurry(this);
    }
  }

  @Override
  public boolean cancelByScope(Cause cause) {
    int before = setBit(CANCELLED | BY_SCOPE, CANCELLED | FINISHED);
    if (before == 0) {
      // It ends on a worker, since its callbacks are user code; and at once, whatever its rank.
      owner.dispatcher().hurry(this);
    }
    return (cause == Cause.TIMEOUT && (setBit(TIMED_OUT, FINISHED) & (TIMED_OUT | FINISHED)) == 0)
        || (before & (CANCELLED | FINISHED)) == 0;
  }

  @Override
  public boolean holdsUpDrain(long deadlineNanos) {
    return true;
  }

  @Override
  public void abort() {
    Wait pending = wait;
    if (pending != null) {
      pending.abort();
    }
  }

  @Override
  public void drop() {
    owner.unwinder().add(unwinder -> unwinder.execute(this, false));
  }

  @Override
  public IVar<T> result() {
    return result;
  }

  @Override
  public T join() {
    if (!result.isDone()) {
      if (equals(ofCaller())) {
        throw new IllegalStateException("A computation cannot join itself.");
      }
      result.await(owner.platform());
    }
    return result.join();
  }

  @Override
  protected @Nullable Thread thread() {
    Coroutine own = coroutine;
    return own != null ? own.thread() : null;
  }

  @Override
  protected @Nullable String name() {
    Thread thread = thread();
    return thread == null ? null : ComputationEngine.nameOf(thread);
  }

  @Override
  public void forEachWaiting(BiConsumer<Job, Supplier<Waiting>> visitor) {
    Wait pending = wait;
    Coroutine own = coroutine;
    if (pending != null && own != null && !pending.isBlocking() && !pending.hasEnded()) {
      visitor.accept(this, () -> Waiting.of("computation", name(), pending, own.thread()));
    }
  }
}
