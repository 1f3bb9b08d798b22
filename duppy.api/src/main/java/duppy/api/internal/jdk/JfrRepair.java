package duppy.api.internal.jdk;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/**
 * JDK 25 drops the first event of a platform thread after a virtual thread has written one on it.
 * This writes an event to be dropped, without loading JFR unless something else has.
 */
public final class JfrRepair {
  private static final boolean HAS_JFR = ModuleLayer.boot().findModule("jdk.jfr").isPresent();

  private JfrRepair() {}

  public static void afterVirtualThread() {
    if (HAS_JFR && FlightRecorder.isInitialized()) {
      Unmount.write();
    }
  }

  /** Its name lacks the prefix by which consumers pick the events that have a meaning. */
  @Name("DuppyUnmount")
  @Description("Keeps the JDK from dropping the event that follows a virtual thread on its carrier")
  @Category("Duppy")
  @StackTrace(false)
  private static final class Unmount extends Event {
    static void write() {
      new Unmount().commit();
    }
  }
}
