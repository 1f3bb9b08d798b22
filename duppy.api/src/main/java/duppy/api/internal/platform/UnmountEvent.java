package duppy.api.internal.platform;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/**
 * JDK 25 drops the first event of a platform thread after a virtual thread has written one on it.
 * This event is there to be dropped, so that the next one is not. Its name lacks the prefix by
 * which consumers pick the events that have a meaning.
 */
@Name("DuppyUnmount")
@Label("Computation Unmount")
@Description("Keeps the JDK from dropping the event that follows a computation on its thread")
@Category("Duppy")
@StackTrace(false)
final class UnmountEvent extends Event {
  private UnmountEvent() {}

  static void write() {
    new UnmountEvent().commit();
  }
}
