package duppy.api.internal.sync;

import duppy.api.Cancelled;
import duppy.api.Computation;
import duppy.api.internal.cancel.Cancellable;
import duppy.api.internal.cancel.Cause;
import duppy.api.internal.cancel.PlainThread;
import duppy.api.internal.cancel.Region;
import duppy.api.internal.cancel.Regions;
import duppy.api.internal.computation.Computations;
import duppy.api.internal.computation.Fork;
import duppy.api.internal.computation.Parkable;
import duppy.api.internal.computation.Parking;
import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.platform.SpinLock;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.Classes;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.wait.Wait;
import duppy.api.sync.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A scope: a region of its owner's code, and the forks that share the fate of that region. */
final class ForkScope<P> extends Region implements Scope<P>, Wait.Outlasted {
  /** What ties one fork to this scope. */
  private final class Member extends ForkList.Link implements Fork.Parent {
    Member(Fork<?> fork) {
      super(fork);
    }

    @Override
    public void forkFailed(Throwable failure) {
      fail(failure);
    }

    @Override
    public void forkEnded(boolean cancelled, @Nullable Throwable unwinding) {
      if (cancelled && isCutShort()) {
        noteCutShort(unwinding instanceof Cancelled own ? own : null);
      }
      remove(this);
    }
  }

  private static final int MOST_SUPPRESSED = 1_000;
  private static final BiConsumer<ForkScope<?>, Throwable> ADD_LATER = ForkScope::addLater;
  private static final BiConsumer<ForkScope<?>, Throwable> SUPPRESS_LATER =
      ForkScope::suppressLater;
  private static final BiConsumer<Cancelled, Throwable> ADD_SUPPRESSED = ForkScope::addSuppressedOf;

  static {
    // Asking what kind a failure is would load these, which takes memory.
    Classes.initialize(Cancelled.class, CancellationException.class, CompletionException.class);
  }

  private final Computations computations;
  private final SpinLock lock = new SpinLock();

  // Guarded by the lock. While no fork is unfinished, there is no list.
  private @Nullable ForkList forks;
  private @Nullable Throwable firstFailure;
  private final List<Throwable> laterFailures = new ArrayList<>(0);
  private Cause givenToForks = Cause.NONE;
  private boolean bodyEnded;
  private @Nullable Wait ownersWait;

  /** Set once a cancel of the scope or a stop has cut its work short. */
  private boolean wasCutShort;

  /** The first that unwound the owner or a fork, if one did. */
  private @Nullable Cancelled cancellation;

  private ForkScope(Regions regions, Computations computations) {
    super(regions);
    this.computations = computations;
  }

  static <P, T extends @Nullable Object> T run(
      Parking parking, Computations computations, Scope.Owner<P, T> body) throws Exception {
    Objects.requireNonNull(body, "body");
    Parkable parker = parking.parkerOrOutsider(false);
    Regions regions = parking.regionsOf(parker != null ? parker : Parkable.ofCaller());
    boolean isNewWork =
        Runner.current(computations.tasks().state()) == null && !regions.isInScope();
    try (var _ = isNewWork ? OutsideScope.open(computations) : null) {
      return new ForkScope<P>(regions, computations).own(parking, parker, body);
    } finally {
      PlainThread.forgetIfIdle(regions);
    }
  }

  @SuppressWarnings("NullAway") // Without a failure, the value is the body's own T.
  private <T extends @Nullable Object> T own(
      Parking parking, @Nullable Parkable parker, Scope.Owner<P, T> body) throws Exception {
    T value = null;
    enter();
    try {
      try {
        // A cancel that came just before this region was entered has missed it.
        cancel(regions.cause());
        value = body.run(this);
      } catch (Cancelled cancelled) {
        noteCutShort(cancelled);
        cancel(Cause.CANCEL);
      } catch (Throwable failure) {
        fail(failure);
      }
      awaitForks(parking, parker);
    } catch (RuntimeException | Error cannotPark) {
      cancel(Cause.CANCEL);
      throw cannotPark;
    } finally {
      leave();
    }
    Throwable failure = outcome();
    if (failure == null) {
      return value;
    }
    closeUnwanted(value, failure);
    throw ForkScope.<Exception>rethrow(failure);
  }

  private static void closeUnwanted(@Nullable Object value, Throwable failure) {
    try {
      if (value instanceof AutoCloseable resource) {
        resource.close();
      }
    } catch (Exception second) {
      failure.addSuppressed(second);
    }
  }

  @SuppressWarnings("unchecked") // The cast is erased.
  private static <X extends Throwable> Error rethrow(Throwable failure) throws X {
    throw (X) failure;
  }

  private void awaitForks(Parking parking, @Nullable Parkable parker) {
    Wait wait = parking.newWait(parker);
    wait.outlast(this);
    lock.lock();
    bodyEnded = true;
    boolean mustWait = forks != null;
    ownersWait = mustWait ? wait : null;
    lock.unlock();
    if (mustWait) {
      parking.outlast(parker, wait);
    }
  }

  /** For the owner, once everything has ended: returns what it must throw. */
  private @Nullable Throwable outcome() {
    Throwable first = firstFailure;
    if (first == null) {
      return cancellation == null && wasCutShort ? newCancellation() : cancellation;
    }
    // The first failure matters more than the later ones.
    FullHeap.attempt(SUPPRESS_LATER, this, first);
    return first;
  }

  private void suppressLater(Throwable first) {
    laterFailures.forEach(first::addSuppressed);
    if (cancellation != null) {
      addSuppressedOf(cancellation, first);
    }
  }

  @Override
  public <T extends @Nullable Object> Computation<T> fork(P priority, Callable<T> body) {
    Fork<T> fork = computations.fork(Objects.requireNonNull(priority, "priority"), body);
    Member member = new Member(fork);
    // A ranked thread that left its carrier here would keep the scope waiting for its rank.
    try (var _ = VirtualThreads.pin()) {
      ForkList list = add(member);
      boolean registered = false;
      try {
        list.ensureRegistered(computations.tasks().admission());
        registered = true;
      } finally {
        if (!registered) {
          // The owner would wait for a fork that never starts.
          remove(member);
        }
      }
      // Look after adding. Pairs with a cancel, which sets the cause and then lists the forks.
      if (cause() != Cause.NONE) {
        fork.cancelByScope(cause());
      }
      fork.start(member);
    }
    return fork;
  }

  private ForkList add(Member member) {
    lock.lock();
    try {
      if (forks == null) {
        if (bodyEnded) {
          throw new IllegalStateException(
              "This scope has ended. Fork inside Scope.run, or use spawn.");
        }
        forks = new ForkList();
      }
      forks.add(member);
      return forks;
    } finally {
      lock.unlock();
    }
  }

  private void remove(Member member) {
    lock.lock();
    ForkList list = Objects.requireNonNull(forks);
    list.remove(member);
    boolean wasLast = list.isEmpty();
    if (wasLast) {
      forks = null;
    }
    Wait owner = ownersWait;
    lock.unlock();
    if (wasLast) {
      if (owner != null) {
        owner.resume();
      }
      computations.tasks().admission().deregister(list, null);
    }
  }

  /** Never waits for memory, which the code that the failure will unwind may be holding. */
  private void fail(Throwable failure) {
    boolean cancelled = isCutShort();
    lock.lock();
    // Whoever joins a fork that has failed or was cancelled with the scope adds nothing new.
    if (cancelled && failure instanceof CancellationException) {
      wasCutShort = true;
    } else if (firstFailure == null) {
      firstFailure = failure;
    } else {
      FullHeap.attempt(ADD_LATER, this, failure);
    }
    lock.unlock();
    cancel(Cause.CANCEL);
  }

  private void addLater(Throwable failure) {
    Throwable joined = failure instanceof CompletionException ? failure.getCause() : failure;
    if (laterFailures.size() < MOST_SUPPRESSED && !isKnown(failure) && !isKnown(joined)) {
      laterFailures.add(failure);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean isKnown(@Nullable Throwable failure) {
    boolean known = failure == firstFailure;
    for (Throwable later : laterFailures) {
      known |= failure == later;
    }
    return known;
  }

  private boolean isCutShort() {
    return cause() != Cause.NONE || computations.tasks().state().isClosed();
  }

  private Cancelled newCancellation() {
    Cause cause = cause();
    return cause != Cause.NONE
        ? Regions.cancellation(cause)
        : new Cancelled("The scheduler stopped.");
  }

  /** What a cancellation has suppressed is what interrupted functions threw. */
  @SuppressWarnings("ReferenceEquality")
  private static void addSuppressedOf(Cancelled cancelled, Throwable target) {
    for (Throwable thrown : cancelled.getSuppressed()) {
      if (thrown != target && target.getSuppressed().length < MOST_SUPPRESSED) {
        target.addSuppressed(thrown);
      }
    }
  }

  /** Takes what unwound the owner or a fork, or null for a fork that was not unwound. */
  private void noteCutShort(@Nullable Cancelled cancelled) {
    lock.lock();
    wasCutShort = true;
    if (cancellation == null) {
      cancellation = cancelled;
    } else if (cancelled != null) {
      FullHeap.attempt(ADD_SUPPRESSED, cancelled, cancellation);
    }
    lock.unlock();
  }

  @Override
  protected boolean isScope() {
    return true;
  }

  @Override
  protected @Nullable Queue<Cancellable> cancelForks(@Nullable Queue<Cancellable> reached) {
    Cause cause = cause();
    if (cause == Cause.NONE) {
      return reached;
    }
    ForkList running;
    lock.lock();
    try {
      running = cause.compareTo(givenToForks) > 0 ? forks : null;
      givenToForks = givenToForks.max(cause);
    } finally {
      lock.unlock();
    }
    if (running != null) {
      for (ForkList.Link link = running.after(null); link != null; link = running.after(link)) {
        if (link.fork.cancelByScope(cause)) {
          reached = link.fork.deliverCancelLater(reached);
        }
      }
    }
    return reached;
  }

  /** The owner waits for its forks whatever happens. A stop unwinds those by itself. */
  @Override
  public boolean abandon(boolean interrupt) {
    if (!computations.tasks().state().isClosed()) {
      cancel(Cause.CANCEL);
    }
    return false;
  }

  @Override
  public String toString() {
    return "the forks of its scope";
  }
}
