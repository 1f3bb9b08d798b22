package duppy.api.internal.computation;

import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.worker.Carrier;
import duppy.api.internal.worker.Dispatcher;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An ordinary virtual thread, which runs while the thread that resumed it waits. Waking that thread
 * is dear, so a coroutine that parks may pass the hand-off straight to another.
 *
 * <p>A coroutine needs one of the JDK's carriers to accept a hand-off. A worker withdraws one that
 * is not accepted in time, and the coroutine queues its computation again once it has a carrier.
 */
final class PortableCoroutine implements Coroutine {
  private static final Function<Thread, Handoff> NEW_HANDOFF = Handoff::new;

  private static final Function<Thread, String> DESCRIBE = Thread::toString;

  private static final long ROUND_NANOS = Nanos.MILLI;
  private static final int MOST_HOLD_DOUBLINGS = 7;
  private static final int SPINS_BEFORE_YIELD = 16;

  private final ComputationJob<?> computation;
  private final JdkCarriers carriers;
  private final Thread thread;
  private boolean started;

  /** Set by whoever resumes the body, and cleared by the body before it can be resumed again. */
  private volatile @Nullable Handoff handoff;

  /** How many hand-offs in a row came back to the queue. Published by queueing the computation. */
  private int missed;

  /** Set while the body waits on its carrier, because its stack was too full to unmount. */
  private volatile @Nullable StackOverflowError overflow;

  PortableCoroutine(ComputationJob<?> computation, Runnable body) {
    this.computation = computation;
    carriers = computation.owner.carriers();
    thread =
        ComputationEngine.unstarted(
            VirtualThreads.builderOnDefaultScheduler(),
            () -> {
              awaitHandoff(this);
              try {
                body.run();
              } finally {
                release(null).handBack();
              }
            });
  }

  @Override
  public @Nullable ComputationJob<?> resume(@Nullable Carrier worker) {
    Thread resumer = Thread.currentThread();
    Handoff given = started ? FullHeap.make(NEW_HANDOFF, resumer) : new Handoff(resumer);
    if (given == null) {
      // It is as if it had parked again at once.
      computation.job.makeReady(Dispatcher.NOW);
      return null;
    }
    if (started) {
      offer(given);
    } else {
      start(given);
    }
    while (true) {
      awaitReturn(given, worker);
      PortableCoroutine parked = given.parked;
      if (parked == null || !parked.isPinned()) {
        return parked == null ? null : parked.computation;
      }
      // It finds itself still named as parked, and so knows that its park is refused.
      parked.offer(given);
    }
  }

  @Override
  public boolean park(@Nullable Object blocker) {
    release(this).handBack();
    return awaitHandoff(blocker != null ? blocker : this);
  }

  /** Parks, and resumes {@code next}, which arms this computation's wait. */
  boolean parkInFavourOf(PortableCoroutine next, @Nullable Object blocker) {
    next.offer(release(this));
    return awaitHandoff(blocker != null ? blocker : this);
  }

  @Override
  public Thread thread() {
    return thread;
  }

  private void start(Handoff given) {
    started = true;
    given.state = this;
    handoff = given;
    boolean isRunning = false;
    try {
      thread.start();
      isRunning = true;
    } finally {
      if (!isRunning) {
        carriers.noteWait();
      }
    }
  }

  private void offer(Handoff given) {
    given.state = this;
    handoff = given;
    LockSupport.unpark(thread);
  }

  private Handoff release(@Nullable PortableCoroutine parked) {
    Handoff held = Objects.requireNonNull(handoff);
    handoff = null;
    held.parked = parked;
    return held;
  }

  /** For the resumer. It counts rounds and not time, so that a long collection is only one. */
  @SuppressWarnings("ReferenceEquality")
  private void awaitReturn(Handoff given, @Nullable Carrier worker) {
    boolean interrupted = false;
    Object seenBefore = null;
    for (Object seen = given.state; seen != Handoff.RETURNED; seen = given.state) {
      if (seen instanceof PortableCoroutine offered) {
        boolean waited = seen.equals(seenBefore);
        if (waited) {
          carriers.noteWait();
        }
        if (worker != null
            && !offered.equals(given.parked)
            && offered.isWorthWithdrawing(worker, waited)
            && given.change(offered, Handoff.RETURNED)) {
          break;
        }
      }
      seenBefore = seen;
      interrupted |= Thread.interrupted();
      LockSupport.parkNanos(this, ROUND_NANOS);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** A coroutine that missed a hand-off is holding a carrier for this one, so it gets a round. */
  private boolean isWorthWithdrawing(Carrier worker, boolean waited) {
    return waited
        ? carriers.areScarce() || worker.hasMoreUrgentWork(computation.job.level.rank)
        : carriers.areScarce() && missed == 0;
  }

  /** For the body. Returns false if its park is refused. */
  private boolean awaitHandoff(Object blocker) {
    boolean interrupted = false;
    try {
      while (true) {
        Handoff given = handoff;
        if (given == null) {
          interrupted |= Thread.interrupted();
          parkOrSpin(blocker);
        } else if (accept(given)) {
          boolean refused = equals(given.parked);
          StackOverflowError cause = overflow;
          given.parked = null;
          if (cause != null) {
            overflow = null;
            if (refused) {
              throw cause;
            }
          }
          return !refused;
        } else {
          queueAgain();
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** The JVM needs stack to unmount a thread, in proportion to the frames that it has to save. */
  private void parkOrSpin(Object blocker) {
    try {
      if (overflow == null) {
        LockSupport.park(blocker);
      }
    } catch (StackOverflowError cannotUnmount) {
      overflow = cannotUnmount;
    }
  }

  private boolean accept(Handoff given) {
    carriers.noteCarrier();
    if (!given.change(this, Handoff.ACCEPTED)) {
      return false;
    }
    PortableCoroutine before = given.parked;
    if (before != null && !equals(before)) {
      if (before.isPinned()) {
        given.handBack();
        return false;
      }
      before.computation.arm();
    }
    missed = 0;
    return true;
  }

  /** Keeps the carrier for a while, or the next hand-off might never find one either. */
  private void queueAgain() {
    long holdNanos = ROUND_NANOS << Math.min(missed++, MOST_HOLD_DOUBLINGS);
    handoff = null;
    computation.putBack();
    long began = System.nanoTime();
    while (handoff == null && System.nanoTime() - began < holdNanos) {
      Thread.onSpinWait();
    }
  }

  /**
   * Returns whether this coroutine, which is parking, has kept its carrier. No public method tells,
   * but the text of a mounted thread ends with its carrier's state and name.
   */
  private boolean isPinned() {
    for (int spins = 0; overflow == null; spins++) {
      String text = FullHeap.make(DESCRIBE, thread);
      if (text == null) {
        // A refusal fails the computation; a wrong guess the other way could hang the worker.
        return true;
      }
      int at = text.indexOf('@', text.lastIndexOf("]/"));
      if (at < 0 || text.startsWith("waiting", at - "waiting".length())) {
        return at >= 0;
      }
      if (spins < SPINS_BEFORE_YIELD) {
        Thread.onSpinWait();
      } else {
        Thread.yield();
      }
    }
    return true;
  }

  /** The right to run, which a resumer lends and then waits for. */
  private static final class Handoff {
    private static final AtomicReferenceFieldUpdater<Handoff, @Nullable Object> STATE =
        AtomicReferenceFieldUpdater.newUpdater(Handoff.class, Object.class, "state");

    // a coroutine -> ACCEPTED    by that coroutine, to which it was offered
    // a coroutine -> RETURNED    by the resumer, which withdraws it
    // ACCEPTED -> a coroutine    by the holder, which parks in favour of that one
    // ACCEPTED -> RETURNED       by the holder, which parks or ends
    // RETURNED -> a coroutine    by the resumer, to refuse a pinned park
    static final Object ACCEPTED = "accepted";
    static final Object RETURNED = "returned";

    private final Thread resumer;
    volatile Object state = RETURNED;

    /** The coroutine that has just parked, whose wait is not armed yet. Published by the state. */
    @Nullable PortableCoroutine parked;

    Handoff(Thread resumer) {
      this.resumer = resumer;
    }

    boolean change(Object from, Object to) {
      return STATE.compareAndSet(this, from, to);
    }

    void handBack() {
      state = RETURNED;
      LockSupport.unpark(resumer);
    }
  }
}
