package duppy.stress.soak;

import static java.util.Objects.requireNonNull;

import duppy.api.Scheduler;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The accounts of one phase. Each piece of work opens an entry, to be settled exactly once. */
final class Ledger {
  /** How long nothing at all may happen before work counts as lost. */
  static final Duration PATIENCE = Duration.ofSeconds(30);

  enum Fate {
    RAN,
    CANCELLED,
    FAILED,
    CLOSED,
    RESET,
    TIMED_OUT,
    STOPPED
  }

  final class Entry {
    private final AtomicReference<@Nullable Fate> fate = new AtomicReference<>();

    void settle(Fate last) {
      Fate first = fate.getAndSet(last);
      if (first != null) {
        violated(new AssertionError("One task ended twice: " + first + ", and " + last + "."));
        return;
      }
      requireNonNull(totals.get(last)).increment();
      unsettled.decrementAndGet();
    }
  }

  /** Thrown on purpose. Its entry is settled when it reaches {@code onError}. */
  static final class Planned extends Error {
    private static final long serialVersionUID = 1;

    private final transient Entry entry;

    private Planned(Entry entry) {
      super("Planned.", null, false, false);
      this.entry = entry;
    }
  }

  private final Map<Fate, LongAdder> totals = new EnumMap<>(Fate.class);
  private final AtomicLong unsettled = new AtomicLong();
  private final AtomicReference<@Nullable Throwable> violation = new AtomicReference<>();

  Ledger() {
    for (Fate fate : Fate.values()) {
      totals.put(fate, new LongAdder());
    }
  }

  Entry open() {
    unsettled.incrementAndGet();
    return new Entry();
  }

  /** Throws an error or an exception, which must be reported once. */
  void fail() {
    Planned planned = new Planned(open());
    if (ThreadLocalRandom.current().nextBoolean()) {
      throw planned;
    }
    throw new IllegalStateException(planned);
  }

  void reported(Throwable failure) {
    if (Objects.requireNonNullElse(failure.getCause(), failure) instanceof Planned planned) {
      planned.entry.settle(Fate.FAILED);
    } else {
      violated(failure);
    }
  }

  void check(boolean promise, String otherwise) {
    if (!promise) {
      violated(new AssertionError(otherwise));
    }
  }

  void violated(Throwable cause) {
    violation.compareAndSet(null, cause);
  }

  long total(Fate fate) {
    return requireNonNull(totals.get(fate)).sum();
  }

  /** Blocks until no more than {@code most} entries are open. */
  void awaitAtMost(long most, Scheduler<?> scheduler) {
    await("unsettled entries", () -> unsettled.get() - most, scheduler);
  }

  /** Blocks until {@code remaining} is zero or less, and throws if it stands still too long. */
  void await(String what, Supplier<Long> remaining, Scheduler<?> scheduler) {
    long seen = Long.MAX_VALUE;
    long fellAt = 0;
    for (long left = remaining.get(); left > 0 && violation.get() == null; left = remaining.get()) {
      if (left < seen) {
        seen = left;
        fellAt = System.nanoTime();
      } else if (System.nanoTime() - fellAt > PATIENCE.toNanos()) {
        String dump = scheduler.dump().lines().limit(60).collect(Collectors.joining("\n"));
        violated(new AssertionError("Stuck with " + left + " " + what + ".\n" + dump));
      }
      LockSupport.parkNanos(200_000);
    }
    requireNoViolation();
  }

  void requireBalanced() {
    check(unsettled.get() == 0, "Tasks that never ended: " + unsettled + ".");
    requireNoViolation();
  }

  private void requireNoViolation() {
    Throwable cause = violation.get();
    if (cause != null) {
      throw new AssertionError("The scheduler broke a promise.", cause);
    }
  }

  @Override
  public String toString() {
    return Stream.of(Fate.values())
        .filter(fate -> total(fate) > 0)
        .map(fate ->
            "%,d %s".formatted(total(fate), fate.name().toLowerCase(Locale.ROOT).replace('_', ' ')))
        .collect(Collectors.joining(", "));
  }
}
