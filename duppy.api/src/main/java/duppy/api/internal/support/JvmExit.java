package duppy.api.internal.support;

import java.util.Arrays;

/** Tells whether the JVM is exiting, and who is waiting for that. */
public final class JvmExit {
  static {
    // The JDK's class of hooks is broken for good if it is first used while the heap is full.
    var _ = hasBegun();
  }

  private JvmExit() {}

  public static boolean hasBegun() {
    try {
      Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
      return false;
    } catch (IllegalStateException exiting) {
      return true;
    } catch (VirtualMachineError cannotTell) {
      return false;
    }
  }

  /** Returns whether {@code thread} has called {@code System.exit}, which never returns. */
  public static boolean wasCalledBy(Thread thread) {
    return Arrays.stream(Stacks.of(thread))
        .anyMatch(frame ->
            frame.getClassName().equals(Runtime.class.getName())
                && frame.getMethodName().equals("exit"));
  }
}
