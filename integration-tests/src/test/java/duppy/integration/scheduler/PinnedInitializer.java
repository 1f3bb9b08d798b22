package duppy.integration.scheduler;

/** The class that {@link Pinned} defines again and again. */
final class PinnedInitializer {
  static {
    Pinned.BODY.get().run();
  }

  private PinnedInitializer() {}
}
