package duppy.api.internal.executor;

/** A task that must hear if it was accepted and will never run. */
public interface Droppable {
  /** Called in place of the task when a stop drops it, on a thread where user code may run. */
  void dropped();
}
