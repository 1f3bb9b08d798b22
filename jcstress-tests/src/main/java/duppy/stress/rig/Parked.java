package duppy.stress.rig;

import static java.util.Objects.requireNonNull;

import duppy.api.Computation;
import duppy.api.Priority;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A computation that has parked in a timed {@code suspend}. */
public final class Parked {
  public static final Duration TIMEOUT = Duration.ofSeconds(1);

  /** Returns whether the resume beat the timeout. */
  public final Computation<Boolean> computation;

  private @Nullable Runnable resumer;

  public Parked(Rig rig, Priority priority, Runnable afterwards) {
    computation =
        rig.scheduler.spawn(
            priority,
            () -> {
              boolean resumed = rig.scheduler.suspend(priority, TIMEOUT, given -> resumer = given);
              afterwards.run();
              return resumed;
            });
    rig.work();
  }

  public void resume() {
    requireNonNull(resumer).run();
  }
}
