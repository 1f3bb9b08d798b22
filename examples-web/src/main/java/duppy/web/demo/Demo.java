package duppy.web.demo;

import org.jspecify.annotations.Nullable;

/** Runs one comparison at a time, and keeps the last. Any thread may call. */
final class Demo implements AutoCloseable {
  /**
   * @param comparison null until the first is started
   */
  record State(boolean floodsItself, Comparison.@Nullable Progress comparison) {}

  private final Shops shops;
  private @Nullable Comparison comparison;
  private @Nullable Thread thread;
  private boolean isClosed;

  Demo(Shops shops) {
    this.shops = shops;
  }

  /** Throws {@link IllegalStateException} with the reason, if it cannot start now. */
  synchronized void start(Flood flood) {
    if (isClosed) {
      throw new IllegalStateException("The shop is shutting down.");
    }
    if (comparison != null && !comparison.progress().isOver()) {
      throw new IllegalStateException("A flood is running already. Stop it, or wait for its end.");
    }
    Comparison next = new Comparison(shops, flood);
    thread =
        Thread.ofPlatform()
            .name("flood")
            .daemon()
            .inheritInheritableThreadLocals(false)
            .start(next::perform);
    comparison = next;
  }

  synchronized void stop() {
    if (comparison != null) {
      comparison.stop();
    }
  }

  synchronized State state() {
    return new State(shops.floodsItself(), comparison == null ? null : comparison.progress());
  }

  @Override
  public synchronized void close() {
    isClosed = true;
    if (thread != null) {
      thread.interrupt();
    }
    shops.close();
  }
}
