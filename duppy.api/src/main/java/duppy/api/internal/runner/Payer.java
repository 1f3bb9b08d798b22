package duppy.api.internal.runner;

/** What is charged for the time that a job holds its place. */
public interface Payer {
  /** It throws nothing, and never parks. */
  void charge(long nanos);

  /** As {@link #charge}, and beside it, for time in which the job was not seen to be blocked. */
  void noteComputed(long nanos, long nowNanos);
}
