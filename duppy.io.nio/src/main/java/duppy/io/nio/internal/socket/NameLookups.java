package duppy.io.nio.internal.socket;

import duppy.api.Event;
import duppy.api.ivar.IVar;
import duppy.io.nio.internal.scheduling.Scheduling;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/**
 * The name look-ups that are running for one scheduler.
 *
 * <p>A look-up cannot be cancelled and may hang, so it runs on a daemon thread that holds nothing
 * of the scheduler's, and that no stop waits for. A step at its caller's rank starts that thread.
 * Only running look-ups are limited or shared, so an urgent caller never waits for a queued one.
 */
final class NameLookups {
  private static final int MAX_RUNNING = 256;

  private record Lookup(CompletableFuture<InetAddress[]> outcome, IVar<Boolean> done) {}

  // This object's lock guards these two.
  private final Map<String, Lookup> running = new HashMap<>();
  private IVar<Boolean> nextEnd = IVar.on(Runnable::run);

  private NameLookups() {}

  /** Parks until {@code name} has been looked up, and returns one address at least. */
  static InetAddress[] resolve(Scheduling<?> scheduling, InetSocketAddress name, Duration deadline)
      throws IOException {
    NameLookups lookups = scheduling.support().shared(NameLookups.class, NameLookups::new);
    Lookup lookup = lookups.startOrJoin(scheduling, name, deadline);
    if (!lookup.done.isDone()) {
      scheduling.await(Event.filled(lookup.done), Event.deadline(deadline));
    }
    return resultOf(lookup.outcome, name);
  }

  private Lookup startOrJoin(Scheduling<?> scheduling, InetSocketAddress name, Duration deadline)
      throws IOException {
    String host = name.getHostString();
    do {
      IVar<Boolean> room;
      synchronized (this) {
        Lookup shared = running.get(host);
        if (shared != null) {
          return shared;
        }
        room = running.size() < MAX_RUNNING ? null : nextEnd;
      }
      if (room != null) {
        // All who wait are woken, and the scheduler's ranks decide who gets the room.
        scheduling.await(Event.filled(room), Event.deadline(deadline));
      } else {
        Optional<Lookup> started =
            resultOf(scheduling.runStep(() -> startIfRoom(host), deadline), name);
        if (started.isPresent()) {
          return started.get();
        }
      }
    } while (!scheduling.reached(deadline));
    throw timedOut(name);
  }

  /** This is the step. Others may have started look-ups while it was queued. */
  private Optional<Lookup> startIfRoom(String host) {
    Lookup lookup = new Lookup(new CompletableFuture<>(), IVar.on(Runnable::run));
    synchronized (this) {
      if (running.containsKey(host) || running.size() >= MAX_RUNNING) {
        return Optional.ofNullable(running.get(host));
      }
      running.put(host, lookup);
    }
    try {
      Thread.ofPlatform().name("duppy-lookup").daemon().start(() -> run(host, lookup));
    } catch (RuntimeException | Error notStarted) {
      if (lookup.outcome.completeExceptionally(notStarted)) {
        end(host, lookup);
      }
    }
    return Optional.of(lookup);
  }

  private void run(String host, Lookup lookup) {
    try {
      lookup.outcome.complete(InetAddress.getAllByName(host));
    } catch (UnknownHostException | RuntimeException | Error failure) {
      lookup.outcome.completeExceptionally(failure);
    } finally {
      end(host, lookup);
    }
  }

  private void end(String host, Lookup lookup) {
    IVar<Boolean> ended;
    synchronized (this) {
      running.remove(host);
      ended = nextEnd;
      nextEnd = IVar.on(Runnable::run);
    }
    lookup.done.fill(true);
    ended.fill(true);
  }

  /** Each caller gets an exception of its own, though several may share the cause. */
  private static <T> T resultOf(Future<T> outcome, InetSocketAddress name) throws IOException {
    return switch (outcome.state()) {
      case SUCCESS -> outcome.resultNow();
      case RUNNING, CANCELLED -> throw timedOut(name);
      case FAILED -> {
        String context = "Cannot look up " + SocketErrors.describe(name);
        throw outcome.exceptionNow() instanceof UnknownHostException unknown
            ? SocketErrors.named(context, unknown)
            : new IOException(context + ".", outcome.exceptionNow());
      }
    };
  }

  private static IOException timedOut(InetSocketAddress name) {
    return new SocketTimeoutException("Looking up " + SocketErrors.describe(name) + " timed out.");
  }
}
