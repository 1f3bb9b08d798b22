package duppy.api.internal.runner;

/** What is charged for the time that a job holds its place. */
public interface Payer {
  /** It throws nothing, and never parks. */
  void charge(long nanos);
}
