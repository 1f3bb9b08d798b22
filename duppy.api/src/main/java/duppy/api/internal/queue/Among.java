package duppy.api.internal.queue;

/** Which of the ready jobs a search considers. */
public enum Among {
  ALL_JOBS,
  /** The jobs of ranked threads. */
  THREADS,
  /** The jobs of ranked threads that have run before. */
  WOKEN_THREADS
}
