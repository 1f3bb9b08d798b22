package duppy.api.internal.ivar;

/** A place among the waiters of a cell. */
public interface Subscription {
  /**
   * Gives up the place, in constant amortised time. Any thread may call it, any number of times.
   *
   * @return whether this call came before the fill, so that the release will never run
   */
  boolean cancel();
}
