package duppy.api.internal.computation;

/** The virtual thread of a computation, which runs only while some other thread waits in resume. */
interface Strand {
  /**
   * Starts or continues the body, and returns true once it has parked or false once it has ended.
   */
  boolean resume();

  /** Called by the body. Returns true after the next resume, or false at once if it is pinned. */
  boolean park();

  Thread thread();
}
