package duppy.servlet;

import duppy.api.Priority;
import duppy.api.Scheduler;

/** Computes at rank 40 until it is closed. With one worker, all else of that rank must wait. */
public final class Spinner implements AutoCloseable {
  private volatile boolean isSpinning;
  private volatile boolean isClosed;

  public Spinner(Scheduler<Priority> scheduler) {
    scheduler.threadFactory(Priority.direct(40)).newThread(this::spin).start();
    Conditions.await(() -> isSpinning);
  }

  private void spin() {
    isSpinning = true;
    while (!isClosed) {
      Thread.onSpinWait();
    }
  }

  @Override
  public void close() {
    isClosed = true;
  }
}
