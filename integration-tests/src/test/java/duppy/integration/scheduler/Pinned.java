package duppy.integration.scheduler;

import java.io.InputStream;
import java.lang.invoke.MethodHandles;

/** Runs code inside a static initializer, where a virtual thread cannot leave its carrier. */
final class Pinned {
  static final ThreadLocal<Runnable> BODY = new ThreadLocal<>();

  private Pinned() {}

  static void run(RankedFixture.Steps steps) throws Exception {
    BODY.set(RankedFixture.unchecked(steps));
    try (InputStream bytes = Pinned.class.getResourceAsStream("PinnedInitializer.class")) {
      // Each hidden class is a new one, and so is initialized again.
      MethodHandles.lookup().defineHiddenClass(bytes.readAllBytes(), true);
    } finally {
      BODY.remove();
    }
  }
}
