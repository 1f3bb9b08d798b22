package duppy.servlet;

import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Whether a request is waiting for a client that sends next to nothing. Its visit guards it. */
final class Upload {
  /** So many bytes keep a request's place for {@link #KEPT_FOR}. A trickle does not. */
  static final int BYTES_TO_KEEP = 8 * 1024;

  static final Duration KEPT_FOR = Duration.ofSeconds(1);

  /** A client may claim any length, so this is how long silent forms can keep a band full. */
  static final Duration LONGEST_FORM_GRACE = Duration.ofSeconds(5);

  private final Supplier<Duration> clock;
  private boolean isWaiting;

  /** Null if a listener waits. */
  private @Nullable Thread reader;

  private boolean isForm;
  private long bytesSinceKept;
  private @Nullable Duration keptUntil;

  Upload(Supplier<Duration> clock) {
    this.clock = clock;
  }

  void beginWait(@Nullable Thread reader) {
    this.reader = reader;
    isWaiting = true;
  }

  /** The Servlet API shows no progress of a form, so it gets the time that its length needs. */
  void expectForm(long length) {
    if (!isForm) {
      isForm = true;
      long most = LONGEST_FORM_GRACE.dividedBy(KEPT_FOR);
      long periods = length < 0 ? most : Math.min(most, length / BYTES_TO_KEEP);
      keptUntil = clock.get().plus(KEPT_FOR.multipliedBy(periods));
    }
  }

  void endWait(int bytes) {
    isWaiting = false;
    bytesSinceKept += Math.max(0, bytes);
    if (bytesSinceKept >= BYTES_TO_KEEP) {
      bytesSinceKept = 0;
      keptUntil = clock.get().plus(KEPT_FOR);
    }
  }

  /**
   * A reader that only waits for a core is {@code RUNNABLE}, and that is not its client's doing.
   */
  boolean isSilent(boolean hasThreads) {
    return isWaiting
        && (reader == null ? !hasThreads : reader.getState() != Thread.State.RUNNABLE)
        && (keptUntil == null || clock.get().compareTo(keptUntil) >= 0);
  }
}
