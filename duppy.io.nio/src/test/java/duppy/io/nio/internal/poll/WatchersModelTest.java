package duppy.io.nio.internal.poll;

import static java.net.StandardProtocolFamily.UNIX;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * Compares the poller's watchers with a list for each channel. The channels are Unix sockets, whose
 * readiness has changed by the time a read or a write returns.
 */
class WatchersModelTest {
  @Property(seed = "1")
  void eachWatcherRunsOnceInOrderWhenItsOperationIsReady(@ForAll long seed) throws IOException {
    try (Model model = new Model(new Random(seed))) {
      for (int step = 0; step < 200; step++) {
        model.step();
        model.ends.forEach(End::check);
      }
      model.poller.close();
      for (End end : model.ends) {
        end.expect(OP_READ | OP_WRITE);
        assertThat(end.ran).isEqualTo(end.expected);
      }
    }
  }

  private record Watch(int id, int operation, List<Integer> ran) implements Runnable {
    @Override
    public void run() {
      ran.add(id);
    }
  }

  private static final class End {
    final SocketChannel channel;
    final SocketChannel peer;
    final Selector selector;
    final List<Watch> waiting = new ArrayList<>();
    final List<Integer> ran = new ArrayList<>();
    final List<Integer> expected = new ArrayList<>();
    int ready = OP_WRITE;

    /** Whether it had a wanted watcher when the poller last looked. */
    boolean onSide;

    /** Whether the side selector may have missed it, for holding its cancelled key. */
    boolean excused;

    End(ServerSocketChannel listener, Selector selector) throws IOException {
      this.selector = selector;
      peer = SocketChannel.open(listener.getLocalAddress());
      channel = listener.accept().setOption(StandardSocketOptions.SO_SNDBUF, 4_096);
      peer.configureBlocking(false);
      channel.configureBlocking(false);
    }

    void toggle(int operation) throws IOException {
      ByteBuffer bytes = ByteBuffer.allocate(4_096);
      SocketChannel reader = operation == OP_READ ? channel : peer;
      SocketChannel writer = operation == OP_READ ? peer : channel;
      ready ^= operation;
      if (((ready & operation) != 0) != (operation == OP_READ)) {
        while (reader.read(bytes.clear()) > 0) {}
      } else {
        while (writer.write(bytes.clear()) > 0 && operation == OP_WRITE) {}
      }
    }

    /** Returns whether any watcher is due. */
    boolean expect(int operations) {
      List<Watch> due = waiting.stream().filter(w -> (w.operation & operations) != 0).toList();
      due.forEach(watch -> expected.add(watch.id));
      return waiting.removeAll(due);
    }

    int interest() {
      SelectionKey key = channel.keyFor(selector);
      return key == null ? 0 : key.interestOps();
    }

    void check() {
      assertThat(ran).isEqualTo(expected);
      int awaited = waiting.stream().mapToInt(Watch::operation).reduce(0, (a, b) -> a | b);
      assertThat(interest() & awaited).isEqualTo(awaited);
    }
  }

  private static final class Model implements Closeable {
    final Random random;
    final Selector selector = Selector.open();
    final NioPoller poller = new NioPoller(selector);
    final ServerSocketChannel listener = ServerSocketChannel.open(UNIX).bind(null);
    final List<End> ends = new ArrayList<>();
    int watches;
    Predicate<Runnable> wanted;

    Model(Random random) throws IOException {
      this.random = random;
      for (int count = 1 << random.nextInt(5); count > 0; count--) {
        ends.add(new End(listener, selector));
      }
    }

    void step() throws IOException {
      End end = ends.get(random.nextInt(ends.size()));
      switch (random.nextInt(21)) {
        case 0, 1, 2, 3 -> watch(end);
        case 4 -> {
          for (int count = random.nextInt(20); count > 0; count--) {
            watch(end);
          }
        }
        case 5, 6, 7 -> {
          if (!end.waiting.isEmpty()) {
            poller.unwatch(end.channel, end.waiting.remove(random.nextInt(end.waiting.size())));
          }
        }
        case 8, 9, 10 -> end.toggle(anyOperation());
        case 11 -> replace(end);
        case 12 -> settle();
        case 13 -> deregister(end);
        case 14, 15, 16, 17 -> pollAmong();
        default -> poll();
      }
    }

    int anyOperation() {
      return random.nextBoolean() ? OP_READ : OP_WRITE;
    }

    void watch(End end) {
      Watch watch = new Watch(watches++, anyOperation(), end.ran);
      boolean isNewInterest = (end.interest() & watch.operation) == 0;
      end.waiting.add(watch);
      assertThat(poller.watch(end.channel, watch.operation, watch)).isEqualTo(isNewInterest);
      end.onSide = hasWanted(end, OP_READ | OP_WRITE);
    }

    boolean hasWanted(End end, int operations) {
      return wanted != null
          && end.waiting.stream().anyMatch(w -> (w.operation & operations) != 0 && wanted.test(w));
    }

    /** A channel's other watchers are told with its wanted ones, and no other channel's are. */
    void pollAmong() throws IOException {
      if (wanted == null || random.nextInt(8) == 0) {
        int oneIn = 2 + random.nextInt(8);
        wanted = watch -> ((Watch) watch).id % oneIn == 0;
        for (End end : ends) {
          end.onSide = hasWanted(end, OP_READ | OP_WRITE);
          end.excused = false;
        }
      }
      boolean told = poller.pollAmong(wanted);
      boolean anyDue = false;
      for (End end : ends) {
        boolean ran = end.ran.size() > end.expected.size();
        if ((ran && end.onSide) || (hasWanted(end, end.ready) && !end.excused)) {
          anyDue |= end.expect(end.ready);
        }
      }
      assertThat(told).isEqualTo(anyDue);
    }

    void poll() throws IOException {
      boolean anyDue = false;
      for (End end : ends) {
        anyDue |= end.expect(end.ready);
      }
      assertThat(poller.poll(anyDue && random.nextBoolean() ? 30_000 : 0)).isEqualTo(anyDue);
    }

    /** Readiness that nobody watches must stop ending polls. */
    void settle() throws IOException {
      for (int polls = 0; polls < 10; polls++) {
        poll();
      }
      ends.forEach(end -> assertThat(end.interest() & end.ready).isZero());
    }

    /** The selector still holds the cancelled key when the channel is watched again. */
    void deregister(End end) throws IOException {
      poller.deregister(end.channel);
      end.expect(OP_READ | OP_WRITE);
      end.channel.configureBlocking(true).configureBlocking(false);
      Watch watch = new Watch(watches++, anyOperation(), end.ran);
      assertThat(poller.watch(end.channel, watch.operation, watch)).isTrue();
      end.waiting.add(watch);
      end.onSide = hasWanted(end, OP_READ | OP_WRITE);
      end.excused = true;
      // The first poll may only register it.
      for (End each : ends) {
        each.expect(each.ready);
      }
      poller.poll(0);
      poller.poll(0);
    }

    void replace(End end) throws IOException {
      end.channel.close();
      poller.closed(end.channel);
      end.expect(OP_READ | OP_WRITE);
      assertThat(end.ran).isEqualTo(end.expected);
      if (random.nextBoolean()) {
        poll();
        assertThat(end.channel.isRegistered()).isFalse();
      }
      end.peer.close();
      ends.set(ends.indexOf(end), new End(listener, selector));
    }

    @Override
    public void close() throws IOException {
      poller.close();
      Files.delete(((UnixDomainSocketAddress) listener.getLocalAddress()).getPath());
      listener.close();
      for (End end : ends) {
        end.channel.close();
        end.peer.close();
      }
    }
  }
}
