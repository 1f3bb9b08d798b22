package duppy.api.internal.worker;

/**
 * What a carrier runs, as one word that another thread can claim: when it began, its urgency, and
 * whether it is a task. A whole batch is one run.
 */
final class Run {
  // NONE -> a run        by the carrier
  // a run -> a run       by its job, which goes on at another rank
  // a run -> NONE         by the carrier, when the run ends
  // HANDED_ON -> NONE    by the carrier, if it takes the worker back when the run ends
  // NONE -> HANDED_ON    by a carrier that finds, on waking, that this was done
  // a run -> HANDED_ON    by the thread that takes the worker over
  static final long NONE = 0;
  static final long HANDED_ON = -1;

  private static final int URGENCY = 127;
  private static final int TASK = 128;
  private static final int RUNNING = 256;
  private static final int TIME_SHIFT = 9;

  private Run() {}

  static long of(long beganNanos, int urgency, boolean isTask) {
    return beganNanos >> TIME_SHIFT << TIME_SHIFT | RUNNING | (isTask ? TASK : 0) | urgency;
  }

  static long withUrgency(long run, int urgency) {
    return (run & ~(long) URGENCY) | urgency;
  }

  static long beganNanos(long run) {
    return run >> TIME_SHIFT << TIME_SHIFT;
  }

  static int urgency(long run) {
    return (int) run & URGENCY;
  }

  /** A batch holds its place as rank 0 does. */
  static int rank(long run) {
    return Math.max(0, urgency(run) - 1);
  }

  static boolean isTask(long run) {
    return run > NONE && (run & TASK) != 0;
  }
}
