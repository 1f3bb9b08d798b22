package duppy.api.internal.computation;

import duppy.api.Computation;
import duppy.api.internal.admission.Abortable;
import duppy.api.internal.cancel.Cancellable;
import duppy.api.internal.cancel.Cause;
import org.jspecify.annotations.Nullable;

/** A computation, as its scope sees it. */
public interface Fork<T extends @Nullable Object> extends Computation<T>, Cancellable, Abortable {
  /** The scope of a fork. */
  interface Parent {
    /** Takes the place of {@code onError}, and comes before the fork's result. */
    void forkFailed(Throwable failure);

    /** Comes after the result. {@code unwinding} is the {@code Cancelled} that ended it, if any. */
    void forkEnded(boolean cancelled, @Nullable Throwable unwinding);
  }

  /** Counts it and queues it. The parent sees to it that a stop finds it. */
  void start(Parent parent);

  /** Runs no user code. Returns whether that is news, which the caller must then deliver. */
  boolean cancelByScope(Cause cause);
}
