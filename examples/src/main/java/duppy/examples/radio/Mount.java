package duppy.examples.radio;

import static duppy.examples.radio.Priorities.AUDIO;
import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.api.Condition;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Connection;
import duppy.io.nio.TooLongException;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One live stream. One computation sends it to all its listeners, none of whom has its own. */
final class Mount implements Sink {
  /** How far behind a listener may fall, on top of its burst. */
  static final int MAX_BACKLOG = 512 * 1024;

  /** Left alone, the system would keep megabytes for each listener that does not read. */
  private static final int SOCKET_BUFFER_BYTES = 64 * 1024;

  private static final int LISTENERS_PER_TURN = 32;

  private final Scheduler<Priority> scheduler;
  private final Format format;
  private final Condition changed;
  private final Condition joinable;
  private final Condition hurried;
  private final StreamBuffer buffer = new StreamBuffer();
  private final AtomicInteger listeners = new AtomicInteger();
  private final AtomicInteger dropped = new AtomicInteger();
  private final AtomicReference<@Nullable String> requestedTitle = new AtomicReference<>();

  /** Listeners whom the sender has not yet seen. Guarded by this, as is setting {@code over}. */
  private final List<Player> arrivals = new ArrayList<>();

  /** What a short burst still lacks, which is sent without pauses. Written under this. */
  private volatile int owedBytes;

  /** The source has left. */
  private volatile boolean ended;

  /** The sender has made its last round. */
  private volatile boolean over;

  private volatile Title title = Title.of("");

  Mount(Scheduler<Priority> scheduler, Format format) {
    this.scheduler = scheduler;
    this.format = format;
    this.changed = scheduler.condition();
    this.joinable = scheduler.condition();
    this.hurried = scheduler.condition();
  }

  /** Starts sending. A pause after each round means fewer, larger writes and less CPU. */
  void start(Duration pause) {
    scheduler.launch(AUDIO, () -> send(pause));
  }

  /** Takes what there is room for, and returns the stream's length. It never parks. */
  long offer(ByteBuffer sound) {
    long length = buffer.write(sound);
    changed.broadcast();
    return length;
  }

  /** Parks a source that is ahead of the sender. */
  @Override
  public void put(ByteBuffer sound) {
    while (sound.hasRemaining()) {
      changed.await(() -> buffer.unsent() < StreamBuffer.MAX_UNSENT);
      offer(sound);
    }
  }

  @Override
  public void mark(JoinPoint point) {
    buffer.mark(point);
    joinable.broadcast();
  }

  @Override
  public void unmarkBefore(long offset) {
    buffer.unmarkBefore(offset);
  }

  @Override
  public void setTitle(String text) {
    title = Title.of(text);
  }

  /** Sets the title, and asks a format that carries its own to take it up. */
  void requestTitle(String text) {
    setTitle(text);
    requestedTitle.set(text);
  }

  @Override
  public @Nullable String takeRequestedTitle() {
    return requestedTitle.getAndSet(null);
  }

  /** Ends the stream. Listeners still get what it holds. */
  void end() {
    ended = true;
    changed.broadcast();
  }

  /**
   * Answers {@code client}, and returns whether it took the connection over. Inside a long tag or
   * among header pages there is nowhere to start, and it parks until there is.
   */
  boolean join(Request request, Connection client, int maxListeners) throws IOException {
    boolean joined = false;
    try {
      if (listeners.incrementAndGet() > maxListeners) {
        throw new Refusal(
            "503 Service Unavailable", "A mount takes " + maxListeners + " listeners. Try later.");
      }
      client.setOption(StandardSocketOptions.SO_SNDBUF, SOCKET_BUFFER_BYTES);
      ByteBuffer head = UTF_8.encode(format.headFor(request));
      boolean titles = format.sendsTitlesTo(request);
      while (!admit(client, head, titles)) {
        client.write(head);
        joinable.await(() -> over || buffer.hasBurst());
        if (over && !buffer.hasBurst()) {
          return false;
        }
      }
      joined = true;
      return true;
    } finally {
      if (!joined) {
        listeners.decrementAndGet();
      }
    }
  }

  /** Shares a lock with {@link #nextRound}, so the burst ends where the next round begins. */
  private synchronized boolean admit(Connection client, ByteBuffer head, boolean titles) {
    List<ByteBuffer> burst = buffer.burst().orElse(null);
    if (burst == null) {
      return false;
    }
    int burstBytes = burst.stream().mapToInt(ByteBuffer::remaining).sum();
    Player player = new Player(client.outbox(MAX_BACKLOG + burstBytes), titles);
    player.outbox.offer(head);
    burst.forEach(piece -> player.offer(piece, title));
    if (over) {
      player.outbox.finish();
    } else {
      arrivals.add(player);
    }
    if (!burst.isEmpty() && StreamBuffer.BURST - burstBytes > owedBytes) {
      owedBytes = StreamBuffer.BURST - burstBytes;
      hurried.broadcast();
    }
    return true;
  }

  private void send(Duration pause) {
    List<Player> audience = new ArrayList<>();
    try {
      for (boolean last = false; !last; ) {
        changed.await(() -> ended || buffer.unsent() > 0);
        last = ended;
        ByteBuffer chunk = nextRound(audience);
        changed.broadcast();
        joinable.broadcast();
        fanOut(chunk, audience);
        scheduler.reschedule(AUDIO);
        hurried.await(pause, () -> owedBytes > 0);
      }
    } finally {
      stopAdmitting(audience);
      joinable.broadcast();
      audience.forEach(player -> player.outbox.finish());
    }
  }

  private synchronized ByteBuffer nextRound(List<Player> audience) {
    audience.addAll(arrivals);
    arrivals.clear();
    ByteBuffer chunk = buffer.take();
    owedBytes = Math.max(owedBytes - chunk.remaining(), 0);
    return chunk;
  }

  private synchronized void stopAdmitting(List<Player> audience) {
    over = true;
    audience.addAll(arrivals);
  }

  private void fanOut(ByteBuffer chunk, List<Player> audience) {
    // Backwards, so that a removal moves nobody who is still to be served.
    for (int i = audience.size() - 1; i >= 0; i--) {
      if (!audience.get(i).offer(chunk, title)) {
        countLeaving(audience.remove(i));
      }
      if (i > 0 && i % LISTENERS_PER_TURN == 0) {
        scheduler.reschedule(AUDIO); // Nothing is preempted, so let the clock in.
      }
    }
  }

  private void countLeaving(Player player) {
    listeners.decrementAndGet();
    if (player.outbox.failure().orElse(null) instanceof TooLongException) {
      dropped.incrementAndGet();
    }
  }

  Format format() {
    return format;
  }

  Status.Stream describe(String path) {
    return new Status.Stream(
        path, format.name(), title.text(), format.type(), listeners.get(), dropped.get());
  }
}
