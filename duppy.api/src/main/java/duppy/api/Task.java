package duppy.api;

import java.util.List;
import java.util.Objects;

/**
 * Events to wait for, and a handler to run when one occurs. A task is a value: it may be added many
 * times, or returned as its own follow-up.
 *
 * @param <P> the application's priority type
 */
public final class Task<P> {
  private final P priority;
  private final List<Event> events;
  private final Handler<P> handler;

  private Task(P priority, List<Event> events, Handler<P> handler) {
    this.priority = Objects.requireNonNull(priority, "priority");
    this.events = List.copyOf(events);
    this.handler = Objects.requireNonNull(handler, "handler");
    if (this.events.isEmpty()) {
      throw new IllegalArgumentException(
          "A task needs an event. Use submit for work that is ready now.");
    }
  }

  /**
   * {@return a task that waits for any of {@code events}, of which there must be one at least}
   *
   * @param <P> the application's priority type
   * @param priority the priority at which the handler runs
   * @param events what to wait for
   * @param handler what to run when one of them occurs
   * @throws IllegalArgumentException if there is no event
   */
  public static <P> Task<P> of(P priority, List<Event> events, Handler<P> handler) {
    return new Task<>(priority, events, handler);
  }

  /** {@return the priority at which the handler runs} */
  public P priority() {
    return priority;
  }

  /** {@return what the task waits for} */
  public List<Event> events() {
    return events;
  }

  /** {@return what the task runs} */
  public Handler<P> handler() {
    return handler;
  }

  /**
   * The body of a task.
   *
   * @param <P> the application's priority type
   */
  @FunctionalInterface
  public interface Handler<P> {
    /**
     * Is given the events that have occurred, and returns the tasks to add next.
     *
     * @param fired the events that have occurred
     * @return the follow-ups; empty if there is none
     * @throws Exception if the task fails
     */
    List<Task<P>> handle(List<Event> fired) throws Exception;
  }
}
