package duppy.api.internal.support;

/** Reads the stacks of other threads. */
public final class Stacks {
  private Stacks() {}

  /** Returns " at " and the innermost frame that is neither the JDK's nor Duppy's, or nothing. */
  public static String whereWaiting(Thread thread) {
    for (StackTraceElement frame : thread.getStackTrace()) {
      String owner = frame.getClassName();
      if (!owner.matches("(java|jdk|sun|duppy\\.api\\.internal|duppy\\.io\\.nio)\\..*")) {
        return " at " + frame;
      }
    }
    return "";
  }
}
