package duppy.api.internal.ivar;

import java.util.concurrent.Executor;

/**
 * Something that waits for a cell, and a node of a circular list, oldest first. A waiter in no list
 * is a ring of one. A ring belongs to whoever has locked its {@link CellState}, and then to the
 * filler.
 */
@SuppressWarnings("ReferenceEquality") // Nodes are told apart by identity.
class Waiter {
  private Waiter previous = this;
  private Waiter next = this;

  /**
   * Called by the filling thread before any callback is handed over. It runs no user code.
   *
   * @return whether {@link #fire} is to follow
   */
  boolean release(Object outcome) {
    return true;
  }

  /** Returns where {@link #fire} is to run. */
  Executor executor() {
    return Delivery.IN_PLACE;
  }

  /** Does the part of the work that may run user code. */
  void fire(Object outcome) {}

  final boolean isAlone() {
    return next == this;
  }

  /** Puts the whole ring that starts at {@code younger} behind the ring that starts here. */
  final void append(Waiter younger) {
    Waiter last = previous;
    Waiter youngest = younger.previous;
    last.next = younger;
    younger.previous = last;
    youngest.next = this;
    previous = youngest;
  }

  /** Leaves the ring, and returns the waiter that came next: this one, if it was alone. */
  final Waiter unlink() {
    Waiter follower = next;
    if (follower != this) {
      follower.previous = previous;
      previous.next = follower;
      previous = this;
      next = this;
    }
    return follower;
  }
}
