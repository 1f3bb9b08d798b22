package duppy.examples.radio;

import static duppy.examples.radio.Priorities.BUSY;

import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Task;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** Tasks that each burn 50 microseconds and go to the back of the queue, until stopped. */
final class Busy {
  private static final long WORK_NANOS = 50_000;

  private final LongAdder runs = new LongAdder();
  private final Task<Priority> task =
      Task.of(BUSY, List.of(Event.delay(Duration.ZERO)), _ -> work());

  private volatile boolean stopped;

  Busy(Scheduler<Priority> scheduler, int tasks) {
    for (int i = 0; i < tasks; i++) {
      scheduler.add(task);
    }
  }

  private List<Task<Priority>> work() {
    long start = System.nanoTime();
    while (System.nanoTime() - start < WORK_NANOS) {
      Thread.onSpinWait();
    }
    runs.increment();
    return stopped ? List.of() : List.of(task);
  }

  void stop() {
    stopped = true;
  }

  long runs() {
    return runs.sum();
  }
}
