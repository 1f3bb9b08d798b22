package duppy.api.internal.sync;

import duppy.api.internal.computation.Attachment;
import duppy.api.internal.library.HeldPermits;
import duppy.api.internal.support.FullStack;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Puts callers in the line of {@link RankedPermits}, and blocks them with no help from a worker.
 */
record BlockingPermits(RankedPermits permits) implements HeldPermits {
  @Override
  public int rankOfCaller(int none) {
    return permits.rankOfCaller(none);
  }

  @Override
  public @Nullable Hold tryTake(int rank) {
    Hold hold = newHold(rank);
    if (!permits.tryTakeFromLine(rank)) {
      return null;
    }
    permits.noteTicketTook(rank);
    return hold;
  }

  @Override
  public @Nullable Hold take(int rank, long timeoutNanos, Object blocker) {
    FullStack.requireRoom();
    Hold hold = newHold(rank);
    Blocked request = new Blocked(permits.ticketOfCaller(), permits.now());
    long startNanos = System.nanoTime();
    permits.join(request, rank);
    try {
      for (long left = timeoutNanos;
          !request.isGranted && left > 0 && !request.thread.isInterrupted();
          left = timeoutNanos - (System.nanoTime() - startNanos)) {
        LockSupport.parkNanos(blocker, left);
      }
    } finally {
      permits.leave(request);
    }
    return request.isGranted ? hold : null;
  }

  /** It is made before the permit is taken, so that a full heap loses none. */
  private Hold newHold(int rank) {
    Attachment.Ticket ticket = permits.ticketOfCaller();
    return heldNanos -> permits.release(rank, ticket, heldNanos);
  }

  @Override
  public void reserve(int count, int rank) {
    var _ = permits.reserve(count, rank);
  }

  @Override
  public void resize(int count) {
    permits.resize(count);
  }

  private static final class Blocked extends RankedPermits.Request {
    final Thread thread = Thread.currentThread();

    Blocked(Attachment.@Nullable Ticket ticket, long sinceNanos) {
      super(ticket, sinceNanos);
    }

    @Override
    boolean hasGivenUp() {
      return false;
    }

    @Override
    void wake() {
      LockSupport.unpark(thread);
    }
  }
}
