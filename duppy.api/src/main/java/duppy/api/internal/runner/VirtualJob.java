package duppy.api.internal.runner;

import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A job whose code runs on a virtual thread of its own, while a runner waits for it. */
public abstract class VirtualJob extends Job {
  private static final ThreadLocal<@Nullable VirtualJob> CURRENT = new ThreadLocal<>();

  /** Set by the runner before each slice. */
  @Nullable Runner runner;

  protected VirtualJob(Object priority, PriorityLevel level) {
    super(priority, level);
  }

  /** Returns the job, of any scheduler, whose virtual thread is calling. */
  public static @Nullable VirtualJob current() {
    return Thread.currentThread().isVirtual() ? CURRENT.get() : null;
  }

  /** Called first on the job's thread. */
  public final void becomeCurrent() {
    CURRENT.set(this);
  }

  /** Returns the runner of the slice in progress. */
  public final Runner runner() {
    return Objects.requireNonNull(runner);
  }
}
