package duppy.api.internal.computation;

import duppy.api.internal.jdk.VirtualThreads;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The two engines for computations. */
public enum ComputationEngine {
  MOUNTED,
  PORTABLE;

  private static final String THREAD_NAME = "duppy-computation";
  private static final String PROPERTY = "duppy.engine";

  private static boolean mountingWorks;

  /** Returns the mounted engine where it works, unless the system property asks for the other. */
  public static ComputationEngine choose() {
    String asked = System.getProperty(PROPERTY, "").strip().toLowerCase(Locale.ROOT);
    // The JDK's class starts a thread as it loads, and stays broken if there is none to be had.
    var _ = Thread.ofVirtual().unstarted(() -> {});
    return switch (asked) {
      case "" -> checkMounting().isEmpty() ? MOUNTED : PORTABLE;
      case "portable" -> PORTABLE;
      case "mounted" -> {
        Optional<String> failed = checkMounting();
        if (failed.isPresent()) {
          throw new IllegalStateException(
              "The mounted engine is not available: it failed at "
                  + failed.get()
                  + ". Start the JVM with --add-opens java.base/java.lang=duppy.api, or =ALL-UNNAMED on the class path.");
        }
        yield MOUNTED;
      }
      default ->
          throw new IllegalArgumentException(
              "The property " + PROPERTY + " is '" + asked + "'. Use mounted or portable.");
    };
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  Coroutine create(ComputationJob<?> computation, Runnable body) {
    Coroutine coroutine =
        this == MOUNTED
            ? new MountedCoroutine(computation, body)
            : new PortableCoroutine(computation, body);
    coroutine.thread().setContextClassLoader(computation.owner.classLoader());
    return coroutine;
  }

  /** Returns the step at which the self-check failed, if it did. A pass is remembered. */
  private static synchronized Optional<String> checkMounting() {
    Optional<String> failed =
        mountingWorks ? Optional.empty() : VirtualThreads.check(false, MountedCoroutine::check);
    mountingWorks = failed.isEmpty();
    return failed;
  }

  /** Returns the name of a computation's thread, if the body has given it one. */
  static @Nullable String nameOf(Thread thread) {
    String name = thread.getName();
    return name.equals(THREAD_NAME) || name.isEmpty() ? null : name;
  }

  static Thread unstarted(Thread.Builder.OfVirtual builder, Runnable body) {
    return builder.name(THREAD_NAME).inheritInheritableThreadLocals(false).unstarted(body);
  }
}
