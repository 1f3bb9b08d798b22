package duppy.examples.start;

import duppy.api.Execution;
import duppy.api.Scheduler;

/** Priorities of an application's own, named for what the work is. */
public enum Work {
  SOCKETS(Execution.IMMEDIATE, 8),
  MIXER(Execution.DIRECT, 0),
  ENCODER(Execution.DIRECT, 16),
  DATABASE(Execution.THREADED, 32),
  BACKUP(Execution.THREADED, 63);

  private final Execution execution;
  private final int rank;

  Work(Execution execution, int rank) {
    this.execution = execution;
    this.rank = rank;
  }

  public static Scheduler.Builder<Work> scheduler() {
    return Scheduler.<Work>builder().rank(work -> work.rank).classifier(work -> work.execution);
  }
}
