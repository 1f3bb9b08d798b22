package duppy.api.internal.monitor;

import duppy.api.RunningTask;
import duppy.api.internal.engine.Core;
import duppy.api.internal.ready.Job;
import duppy.api.internal.thread.Seat;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A body that was seen running, with its stack at that moment. */
public record Running(Object priority, String place, Duration age, List<StackTraceElement> stack) {

  /** Returns nothing if the seat is empty, or moved on while its stack was being taken. */
  static Optional<Running> in(Seat seat) {
    int steps = seat.steps();
    Job job = seat.running();
    if (job == null) {
      return Optional.empty();
    }
    Thread thread = job.threadOn(seat);
    Running running =
        new Running(
            job.priority,
            seat.thread().getName(),
            Duration.ofNanos(seat.sighting.ageNanos(seat, seat.core.host.nowNanos())),
            List.of(thread.getStackTrace()));
    return seat.steps() == steps && job.equals(seat.running())
        ? Optional.of(running)
        : Optional.empty();
  }

  /** Returns the bodies in the chosen seats, the longest-running first. */
  static List<Running> all(Core core, Predicate<Seat> chosen) {
    return core.crew.seats().stream()
        .filter(chosen)
        .flatMap(seat -> in(seat).stream())
        .sorted(Comparator.comparing(Running::age).reversed())
        .toList();
  }

  /** Interrupts every body, and returns them as they were just before. */
  public static List<Running> interruptAll(Core core) {
    List<Running> running = all(core, _ -> true);
    core.crew.seats().forEach(Seat::interrupt);
    return running;
  }

  public <P> RunningTask<P> describe(P typedPriority) {
    return new RunningTask<>(typedPriority, place, age, stack);
  }
}
