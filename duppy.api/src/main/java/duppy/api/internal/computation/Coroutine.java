package duppy.api.internal.computation;

import duppy.api.internal.worker.Carrier;
import org.jspecify.annotations.Nullable;

/** The virtual thread of a computation, which runs only while some other thread waits in resume. */
interface Coroutine {
  /**
   * Starts or continues the body, and returns once it has parked or ended.
   *
   * @param worker the calling carrier of a worker, if it has other work to turn to
   * @return the computation that has parked, whose wait the caller must arm; or null
   */
  @Nullable ComputationJob<?> resume(@Nullable Carrier worker);

  /**
   * Called by the body. Returns true after the next resume, or false at once if it is pinned.
   *
   * @param blocker what thread dumps show it waiting for; null if it is ready again at once
   */
  boolean park(@Nullable Object blocker);

  Thread thread();
}
