package duppy.api.internal.gate;

import duppy.api.internal.computation.Attachment;
import duppy.api.internal.fair.NodeList;
import org.jspecify.annotations.Nullable;

/** One thread that is attached to a ticket, as the gates see it. Their lock guards it. */
final class Stay implements CoreDemand.User {
  enum Kind {
    /** A ranked thread or a computation, which needs a place. */
    PARKING,
    PLAIN_VIRTUAL,
    BLOCKING
  }

  final Attachment attachment;
  final Kind kind;
  final Thread thread = Thread.currentThread();

  /** The next of its ticket. */
  @Nullable Stay next;

  /** Set if its band counts who wants a core. */
  NodeList.@Nullable Node<CoreDemand.User> inDemand;

  /** Whether it was let in from the line, and its thread has not yet gone on. */
  boolean isWaking;

  /** For a thread whose use of the cores cannot be seen: since when it is inside, or -1. */
  long sinceNanos = -1;

  Stay(Attachment attachment, Kind kind) {
    this.attachment = attachment;
    this.kind = kind;
  }

  @Override
  public boolean wantsCore() {
    return isWaking || thread.getState() == Thread.State.RUNNABLE;
  }
}
