package duppy.io.nio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;

/**
 * Compares an outbox with a count of the bytes offered and the room given. The model runs on the
 * only worker, so the outbox's own task runs only where the model yields.
 */
class OutboxModelTest {
  private final Scheduler<Priority> scheduler = Scheduler.standard().pool("domains:1").build();

  @BeforeProperty
  void startScheduler() {
    scheduler.start();
  }

  @AfterProperty
  void stopScheduler() {
    scheduler.stop();
  }

  @Property(seed = "1")
  void thePeerGetsAPrefixOfWhatWasOfferedAndIsDroppedOnlyPastTheCapacity(@ForAll long seed) {
    Computation<?> model =
        scheduler.spawn(Priority.immediate(), () -> new Model(new Random(seed)).run());
    assertThatNoException().isThrownBy(model::join);
  }

  /** Takes as many bytes as it has been given room for. */
  private static final class Peer extends Script {
    final ByteArrayOutputStream received = new ByteArrayOutputStream();
    final boolean gathers;
    IVar<Boolean> hasRoom = IVar.on(Runnable::run);
    int room;
    boolean ended;
    boolean closed;

    Peer(boolean gathers) {
      this.gathers = gathers;
    }

    void makeRoom(int bytes) {
      room += bytes;
      hasRoom.fill(true);
      hasRoom = IVar.on(Runnable::run);
    }

    @Override
    public int write(ByteBuffer source) {
      assertThat(ended || closed).isFalse();
      byte[] bytes = new byte[Math.min(room, source.remaining())];
      source.get(bytes);
      received.writeBytes(bytes);
      room -= bytes.length;
      return bytes.length;
    }

    @Override
    public long write(ByteBuffer[] sources, int offset, int length) {
      assertThat(sources[offset].hasRemaining()).isTrue();
      return Arrays.stream(sources, offset, offset + (gathers ? length : 1))
          .mapToLong(this::write)
          .sum();
    }

    @Override
    public Event writable() {
      return Event.filled(room > 0 ? IVar.of(true) : hasRoom);
    }

    @Override
    public void shutdownOutput() {
      ended = true;
    }

    @Override
    public void close() {
      closed = true;
    }
  }

  private final class Model {
    final Random random;
    final Peer peer;
    final int capacity;
    final Connection connection;
    final Outbox outbox;
    final ByteArrayOutputStream offered = new ByteArrayOutputStream();
    int roomGiven;
    int chunks;
    boolean finished;
    boolean dropped;
    boolean closed;

    Model(Random random) {
      this.random = random;
      peer = new Peer(random.nextBoolean());
      capacity = 1 + random.nextInt(1 << random.nextInt(3, 15));
      connection = Io.of(scheduler).connection(peer);
      outbox = connection.outbox(capacity);
    }

    int backlog() {
      return dropped || closed ? 0 : Math.max(0, offered.size() - roomGiven);
    }

    boolean run() throws IOException {
      for (int step = 0; step < 40; step++) {
        int choice = random.nextInt(60);
        if (choice == 0) {
          finished |= !dropped && !closed;
          outbox.finish();
        } else if (choice == 1) {
          closed = true;
          connection.close();
        } else if (choice < 30) {
          makeRoom(1 + random.nextInt(1 + backlog() * 3 / 2));
        } else {
          // A burst grows the queue past one gathering write.
          for (int count = random.nextInt(1 << random.nextInt(9)); count >= 0; count--) {
            offer(Math.min(random.nextInt(8), capacity - backlog() + (choice == 30 ? 1 : 0)));
          }
        }
        check();
      }
      finished |= !dropped && !closed;
      outbox.finish();
      makeRoom(1 + backlog());
      check();
      return true;
    }

    void offer(int length) {
      byte[] bytes = new byte[length];
      random.nextBytes(bytes);
      boolean open = !finished && !dropped && !closed;
      if (open) {
        offered.writeBytes(bytes);
        dropped = backlog() > capacity;
        chunks++;
      }
      ByteBuffer chunk = ByteBuffer.wrap(bytes);
      assertThat(outbox.offer(chunk)).isEqualTo(open && !dropped);
      assertThat(chunk.position()).isZero();
      assertThat(outbox.pending()).isEqualTo(backlog());
    }

    void makeRoom(int bytes) {
      roomGiven += dropped || closed ? 0 : bytes;
      peer.makeRoom(bytes);
      // Each run of the outbox's task sends one chunk at least.
      for (int runs = 0; runs <= chunks && outbox.pending() > backlog(); runs++) {
        scheduler.reschedule(Priority.immediate());
      }
    }

    void check() {
      assertThat(outbox.pending()).isEqualTo(backlog());
      assertThat(peer.received.toByteArray())
          .isEqualTo(Arrays.copyOf(offered.toByteArray(), Math.min(offered.size(), roomGiven)));
      assertThat(outbox.failure().map(Object::getClass).orElse(null))
          .isEqualTo(dropped ? TooLongException.class : null);
      boolean sentAll = finished && offered.size() <= roomGiven;
      assertThat(peer.ended).isEqualTo(sentAll);
      assertThat(peer.closed).isEqualTo(sentAll || dropped || closed);
    }
  }
}
