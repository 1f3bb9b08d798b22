package duppy.api.sync;

import duppy.api.Scheduler;
import duppy.api.internal.engine.Engine;
import java.util.concurrent.Executor;

/**
 * Runs its tasks one at a time and in order, each happening-before the next. Make one for each room
 * or account: between its tasks it holds no worker and no slot, and it needs no closing.
 *
 * <p>Each is a plain task. It takes its turn by rank, counts towards the limits from when it is
 * added, and is dropped by a stop. One that fails goes to {@code onError}, and the next one runs.
 */
public interface Serial extends Executor {
  /**
   * {@return a new serial executor}
   *
   * @param <P> the application's priority type
   * @param scheduler the scheduler that runs its tasks
   * @param priority the priority to run them at
   */
  static <P> Serial of(Scheduler<P> scheduler, P priority) {
    return Engine.syncOf(scheduler).newSerial(priority);
  }
}
