package duppy.api.internal.support;

/** Waits for threads. */
public final class Joins {
  private Joins() {}

  /** Waits for a thread that has nothing left to do but end. An interrupt stays set. */
  public static void join(Thread thread) {
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
