package duppy.api.internal.ivar;

import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** The state word of a cell, and every change that is made to it. It runs no user code. */
@SuppressWarnings("ReferenceEquality") // States are told apart by identity.
abstract class CellState {
  /*
   * state       meaning                     may become
   * null        pending, nobody waits       a Waiter, LOCKED, an outcome
   * a Waiter    pending, its oldest waiter  LOCKED, an outcome
   * LOCKED      pending, being edited       null, a Waiter, a CellState
   * a CellState a link: see that cell       a CellState further along the same path
   * an outcome  done (see Outcomes)         nothing
   *
   * Links make a forest, and the root of a tree holds the waiters and the outcome for all of it.
   * When a bind's function returns a pending cell, that cell's tree is hung under the bind's result.
   * New points to old, so the finished rounds of a loop are garbage even while its first cell is
   * held. Only one writer can still settle a tree: a bind hands that role on as it links.
   *
   * LOCKED is held for a few pointer writes, so others spin. Taking it is the only atomic operation
   * of an edit, and a fill takes the whole ring with one compare-and-set.
   */
  private static final Waiter LOCKED = new Waiter();

  /** Only this monitor's holder waits for one cell while it has locked another: no deadlock. */
  private static final Object CONTENDED_LINK = new Object();

  private static final int SPINS_BEFORE_YIELD = 64;
  private static final AtomicReferenceFieldUpdater<CellState, @Nullable Object> STATE =
      AtomicReferenceFieldUpdater.newUpdater(CellState.class, Object.class, "state");

  private volatile @Nullable Object state;

  CellState() {}

  CellState(Object outcome) {
    STATE.lazySet(this, outcome);
  }

  /** Returns the outcome, or null while pending. It never waits. */
  final @Nullable Object outcome() {
    Object seen = state;
    while (seen instanceof CellState) {
      seen = root().state;
    }
    return isPending(seen) ? null : seen;
  }

  /** Adds a waiter and returns null, or returns the outcome if it is too late for that. */
  final @Nullable Object enlist(Waiter waiter) {
    while (true) {
      CellState root = root();
      Object seen = root.unlockedState();
      if (seen == null) {
        if (STATE.compareAndSet(root, null, waiter)) {
          return null;
        }
      } else if (seen instanceof Waiter oldest) {
        if (STATE.compareAndSet(root, oldest, LOCKED)) {
          oldest.append(waiter);
          STATE.lazySet(root, oldest);
          return null;
        }
      } else if (!(seen instanceof CellState)) {
        return seen;
      }
    }
  }

  /** Removes a waiter whose {@link #enlist} has returned, and tells whether it still waited. */
  final boolean delist(Waiter waiter) {
    while (true) {
      CellState root = root();
      Object seen = root.unlockedState();
      if (seen instanceof Waiter oldest) {
        if (STATE.compareAndSet(root, oldest, LOCKED)) {
          boolean waited = waiter == oldest || !waiter.isAlone();
          Waiter follower = waiter.unlink();
          STATE.lazySet(root, waiter != oldest ? oldest : follower != waiter ? follower : null);
          return waited;
        }
      } else if (!(seen instanceof CellState)) {
        return false;
      }
    }
  }

  /** Sets the outcome and calls {@link #wake}, unless there is an outcome already. */
  final boolean settle(Object outcome) {
    Object replaced = exchange(outcome);
    if (replaced instanceof Waiter oldest) {
      wake(oldest, outcome);
    }
    return isPending(replaced);
  }

  /**
   * Sets the outcome if there is none. Returns what was there: null, an earlier outcome, or a ring
   * of waiters that the caller must wake.
   */
  final @Nullable Object exchange(Object outcome) {
    while (true) {
      CellState root = root();
      Object seen = root.unlockedState();
      if (isPending(seen)
          ? STATE.compareAndSet(root, seen, outcome)
          : !(seen instanceof CellState)) {
        return seen;
      }
    }
  }

  /** Takes over the ring of waiters that {@link #exchange} has detached. */
  abstract void wake(Waiter oldest, Object outcome);

  /** Makes this pending cell, which the caller alone may settle, end as {@code source} does. */
  final void follow(CellState source) {
    if (!tryLink(source, false)) {
      followWithCare(source);
    }
  }

  private void followWithCare(CellState source) {
    while (true) {
      synchronized (CONTENDED_LINK) {
        if (tryLink(source, true)) {
          return;
        }
      }
      Object outcome = source.outcome();
      if (outcome == null && source.root() == root()) {
        outcome =
            Outcomes.ofFailure(
                new IllegalStateException(
                    "A bind waits for its own result, so it could never be filled. Return another"
                        + " cell from its function."));
      }
      if (outcome != null) {
        settle(outcome);
        return;
      }
    }
  }

  /** Hangs the source's tree under this one, if both roots are pending, distinct and stay roots. */
  private boolean tryLink(CellState source, boolean mayWaitForRoot) {
    CellState root = root();
    CellState sourceRoot = source.root();
    Object moving = sourceRoot.unlockedState();
    if (root == sourceRoot
        || !isPending(moving)
        || !STATE.compareAndSet(sourceRoot, moving, LOCKED)) {
      return false;
    }
    // Each linker locks its source before it looks at its root. Of links that would close a ring,
    // one therefore finds its root locked or linked, and gives up.
    Object staying = mayWaitForRoot ? root.unlockedState() : root.state;
    if (staying != LOCKED && isPending(staying)) {
      if (!(moving instanceof Waiter moved)) {
        STATE.lazySet(sourceRoot, root);
        return true;
      }
      // With both locked, the link and the move are one step to a fill, callback or cancel.
      if (STATE.compareAndSet(root, staying, LOCKED)) {
        if (staying instanceof Waiter stayed) {
          moved.append(stayed);
        }
        STATE.lazySet(sourceRoot, root);
        STATE.lazySet(root, moved);
        return true;
      }
    }
    STATE.lazySet(sourceRoot, moving);
    return false;
  }

  /** Follows the links, and halves the path. The result may be a link again when it is used. */
  private CellState root() {
    CellState cell = this;
    while (cell.state instanceof CellState parent) {
      if (!(parent.state instanceof CellState grandparent)) {
        return parent;
      }
      // Racing writers are harmless: each stores an ancestor, and an ancestor stays one.
      STATE.lazySet(cell, grandparent);
      cell = grandparent;
    }
    return cell;
  }

  private @Nullable Object unlockedState() {
    Object seen = state;
    for (int spins = 0; seen == LOCKED; seen = state) {
      if (spins++ < SPINS_BEFORE_YIELD) {
        Thread.onSpinWait();
      } else {
        Thread.yield();
      }
    }
    return seen;
  }

  private static boolean isPending(@Nullable Object state) {
    return state == null || state instanceof Waiter;
  }
}
