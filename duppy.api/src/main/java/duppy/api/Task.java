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

  /** Returns a task that waits for any of {@code events}, of which there must be one at least. */
  public static <P> Task<P> of(P priority, List<Event> events, Handler<P> handler) {
    return new Task<>(priority, events, handler);
  }

  /** Returns the priority at which the handler runs. */
  public P priority() {
    return priority;
  }

  /** Returns what the task waits for. */
  public List<Event> events() {
    return events;
  }

  /** Returns what the task runs. */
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
    /** Is given the events that have occurred, and returns the tasks to add next. */
    List<Task<P>> handle(List<Event> fired) throws Exception;
  }
}
