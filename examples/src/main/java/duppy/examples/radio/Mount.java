package duppy.examples.radio;

import static duppy.examples.radio.Priorities.AUDIO;

import duppy.api.Condition;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Connection;
import duppy.io.nio.Outbox;
import duppy.io.nio.TooLongException;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** One live stream. One computation sends it to all its listeners, each of them just an outbox. */
final class Mount {
  /** Left alone, the system would keep megabytes for each listener that does not read. */
  private static final int SOCKET_BUFFER_BYTES = 64 * 1024;

  private static final int LISTENERS_PER_TURN = 32;

  private final Scheduler<Priority> scheduler;
  private final Format format;
  private final Condition changed;
  private final Ring ring = new Ring();
  private final AtomicInteger listeners = new AtomicInteger();
  private final AtomicInteger dropped = new AtomicInteger();

  /** Listeners whom the sender has not yet seen. Guarded by this, as is setting {@code ended}. */
  private final List<Outbox> arrivals = new ArrayList<>();

  private volatile boolean ended;

  Mount(Scheduler<Priority> scheduler, Format format) {
    this.scheduler = scheduler;
    this.format = format;
    this.changed = scheduler.condition();
  }

  /** Starts sending. A pause after each round means fewer, larger writes and less CPU. */
  void start(Duration pause) {
    scheduler.spawn(AUDIO, () -> send(pause));
  }

  /** Takes as much of {@code sound} as there is room for. It never parks. */
  void offer(ByteBuffer sound) {
    ring.write(sound);
    changed.broadcast();
  }

  /** Takes all of {@code sound}, and parks a source that is ahead of the sender. */
  void put(ByteBuffer sound) {
    while (sound.hasRemaining()) {
      changed.await(() -> ring.room() > 0);
      offer(sound);
    }
  }

  /** Ends the stream. Listeners still get what it holds. */
  synchronized void end() {
    ended = true;
    changed.broadcast();
  }

  /** Answers {@code client} and takes its connection over. */
  synchronized void join(Connection client, int maxListeners) throws IOException {
    if (ended) {
      throw new Refusal("404 Not Found", "This stream has just ended.");
    }
    if (listeners.get() >= maxListeners) {
      throw new Refusal(
          "503 Service Unavailable", "A mount takes " + maxListeners + " listeners. Try later.");
    }
    client.setOption(StandardSocketOptions.SO_SNDBUF, SOCKET_BUFFER_BYTES);
    Outbox outbox = client.outbox(Ring.MAX_BACKLOG);
    outbox.offer(format.greeting());
    arrivals.add(outbox);
    listeners.incrementAndGet();
  }

  private boolean send(Duration pause) {
    List<Outbox> audience = new ArrayList<>();
    try {
      for (boolean last = false; !last; ) {
        changed.await(() -> ended || ring.unsent() > 0);
        last = ended;
        int length = ring.unsent();
        admitArrivals(audience);
        for (ByteBuffer chunk : ring.peek(length)) {
          fanOut(chunk, audience);
        }
        ring.markSent(length);
        changed.broadcast();
        scheduler.reschedule(AUDIO, pause);
      }
      return true;
    } finally {
      end();
      admitArrivals(audience);
      audience.forEach(Outbox::finish);
    }
  }

  private synchronized void admitArrivals(List<Outbox> audience) {
    audience.addAll(arrivals);
    arrivals.clear();
  }

  private void fanOut(ByteBuffer chunk, List<Outbox> audience) {
    // Backwards, so that a removal moves nobody who is still to be served.
    for (int i = audience.size() - 1; i >= 0; i--) {
      if (!audience.get(i).offer(chunk)) {
        countLeaving(audience.remove(i));
      }
      if (i > 0 && i % LISTENERS_PER_TURN == 0) {
        scheduler.reschedule(AUDIO); // Nothing is preempted, so let the clock in.
      }
    }
  }

  private void countLeaving(Outbox listener) {
    listeners.decrementAndGet();
    if (listener.failure().orElse(null) instanceof TooLongException) {
      dropped.incrementAndGet();
    }
  }

  Format format() {
    return format;
  }

  Status.Stream describe(String path) {
    return new Status.Stream(path, format.name(), format.type(), listeners.get(), dropped.get());
  }
}
