package duppy.api.internal.platform;

import jdk.jfr.FlightRecorder;

/** Writes an {@link UnmountEvent}, without loading JFR unless something else has. */
public final class JfrRepair {
  private static final boolean HAS_JFR = ModuleLayer.boot().findModule("jdk.jfr").isPresent();

  private JfrRepair() {}

  public static void afterVirtualThread() {
    if (HAS_JFR && FlightRecorder.isInitialized()) {
      UnmountEvent.write();
    }
  }
}
