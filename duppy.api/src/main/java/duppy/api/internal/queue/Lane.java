package duppy.api.internal.queue;

/** The lists of ready jobs within one level. Each is in order of age. */
public enum Lane {
  /** Tasks and computations. */
  TASKS,
  /** Threads that go before all else of their rank: they were woken from a wait for a lock. */
  FRONT,
  /** Threads that were woken from a condition, and so must take its lock again. */
  SIGNALLED,
  /** The other threads that have run at this rank. */
  WOKEN,
  /** Threads that have not, and so go after those that have. */
  UNSTARTED,

  /** A gate's next admission. It goes only when the other lanes are empty, and never starves. */
  GATE;

  /** The lanes of the jobs that are users' work. */
  public static final int ALL = GATE.bit() - 1;

  public static final int THREADS = ALL - TASKS.bit();

  /** Returns its bit in a set of lanes. */
  @SuppressWarnings("EnumOrdinal")
  public int bit() {
    return 1 << ordinal();
  }
}
