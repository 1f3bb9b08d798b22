package duppy.benchmarks.radio;

import static java.nio.charset.StandardCharsets.US_ASCII;

import duppy.benchmarks.harness.Verify;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.Histogram;

/** Listeners, on one thread, who compare every byte with what was sent and time every block. */
final class Audience implements AutoCloseable {
  final LongAdder greeted = new LongAdder();
  final LongAdder satisfied = new LongAdder();
  final Histogram delayNanos = new Histogram(TimeUnit.MINUTES.toNanos(10), 3);

  private final Programme programme;
  private final Selector selector = Selector.open();
  private final List<SocketChannel> channels = new ArrayList<>();
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(16 * 1_024);
  private int ended;

  Audience(Programme programme) throws IOException {
    this.programme = programme;
  }

  void add(SocketChannel channel, String mount) throws IOException {
    channels.add(channel);
    channel.write(US_ASCII.encode("GET " + mount + " HTTP/1.0\r\n\r\n"));
    channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, new Ear());
  }

  /** Reads until the server has ended every stream, and returns how many that was. */
  int listen() throws IOException {
    while (ended < channels.size()) {
      selector.select();
      for (SelectionKey key : selector.selectedKeys()) {
        read((SocketChannel) key.channel(), (Ear) key.attachment());
      }
      selector.selectedKeys().clear();
    }
    return ended;
  }

  private void read(SocketChannel channel, Ear ear) throws IOException {
    if (channel.read(buffer.clear()) >= 0) {
      ear.hear(buffer.flip());
    } else {
      Verify.count("bytes before the end of the stream", programme.size(), ear.offset);
      ended++;
      channel.close();
    }
  }

  private final class Ear {
    private final ResponseHead head = new ResponseHead();
    private int offset = -1;

    void hear(ByteBuffer bytes) {
      while (!head.isComplete() && bytes.hasRemaining()) {
        if (head.add(bytes.get())) {
          greeted.increment();
        }
      }
      if (bytes.hasRemaining()) {
        hearSound(bytes);
      }
    }

    private void hearSound(ByteBuffer sound) {
      if (offset < 0) {
        int first = Byte.toUnsignedInt(sound.get(sound.position()));
        Verify.that(first <= Programme.LEAD_IN, "A listener missed the start of the stream.");
        offset = first * Programme.BLOCK_BYTES;
      }
      Verify.that(programme.has(sound, offset), "A listener got other bytes than were sent.");
      int block = Math.max(Programme.LEAD_IN, offset / Programme.BLOCK_BYTES);
      offset += sound.remaining();
      for (; block < offset / Programme.BLOCK_BYTES; block++) {
        delayNanos.recordValue(programme.nanosSinceSending(block));
      }
      if (offset == programme.size()) {
        satisfied.increment();
      }
    }
  }

  @Override
  public void close() throws IOException {
    selector.close();
    for (SocketChannel channel : channels) {
      channel.close();
    }
  }
}
