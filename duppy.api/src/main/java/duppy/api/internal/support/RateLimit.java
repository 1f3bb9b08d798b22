package duppy.api.internal.support;

/** Lets one warning through every ten seconds. */
public final class RateLimit {
  private static final long INTERVAL_NANOS = 10 * Nanos.SECOND;

  private volatile long nextAtNanos;

  public synchronized boolean allows(long nowNanos) {
    if (nowNanos < nextAtNanos) {
      return false;
    }
    nextAtNanos = nowNanos + INTERVAL_NANOS;
    return true;
  }

  /** A hint of whether {@link #allows} would say yes. */
  public boolean isOpen(long nowNanos) {
    return nowNanos >= nextAtNanos;
  }
}
