package duppy.api;

/** How a ready task is run. */
public enum Execution {
  /**
   * On a worker, in one batch with the other ready Immediate tasks, whatever their ranks. For very
   * short work that never blocks, such as socket reads and writes. Of many tasks whose sockets are
   * ready, a few become ready for each batch.
   */
  IMMEDIATE,

  /** On a worker, one at a time, by rank and then age. For work that must be on time. */
  DIRECT,

  /**
   * On an auxiliary thread that holds a slot of the blocking budget, by rank and then age. For
   * whatever may block or run long.
   */
  THREADED
}
