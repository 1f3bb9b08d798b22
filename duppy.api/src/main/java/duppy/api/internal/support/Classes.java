package duppy.api.internal.support;

import java.lang.invoke.MethodHandles;

/** Loads classes early, since the heap or the stack may be full when they are first used. */
public final class Classes {
  private Classes() {}

  /** Loads and initializes classes that are public or in this package. */
  public static void initialize(Class<?>... classes) {
    try {
      for (Class<?> each : classes) {
        MethodHandles.lookup().ensureInitialized(each);
      }
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
