package duppy.examples.radio;

import static duppy.examples.radio.TestStation.settings;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Tick;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.mockito.ArgumentCaptor;

class ToneTest {
  private static final int BYTES_PER_SECOND = 44_100 * 4;
  private static final byte[] TWO_SECONDS = twoSeconds();

  @Test
  void eachTwentyMillisecondsGiveThatMuchSoundEvenIfTheirTickIsSkipped() throws Exception {
    Scheduler<Priority> manual = mock(delegatesTo(Scheduler.standard().build()));
    ArgumentCaptor<Tick.Handler> clock = ArgumentCaptor.captor();
    doReturn(null)
        .when(manual)
        .every(eq(Priority.direct(0)), eq(Duration.ofMillis(20)), clock.capture());
    try (TestStation radio = new TestStation(manual, settings(0, Duration.ofMinutes(1), 1));
        Socket listener = radio.listener("/tone.wav")) {
      for (int skipped : new int[] {0, 0, 7}) {
        clock.getValue().onTick(new Tick(Duration.ZERO, Duration.ZERO, skipped));
      }

      byte[] header = listener.getInputStream().readNBytes(44);
      assertThat(HexFormat.of().formatHex(header))
          .isEqualTo(
              "52494646ffffffff57415645666d74201000000001000200"
                  + "44ac000010b102000400100064617461ffffffff");
      assertThat(listener.getInputStream().readNBytes(BYTES_PER_SECOND / 5))
          .isEqualTo(Arrays.copyOf(TWO_SECONDS, BYTES_PER_SECOND / 5));
      radio.close();
      assertThat(listener.getInputStream().readAllBytes()).isEmpty();
    }
  }

  @Test
  void theClocksLatenessCountsTheTicksThatAHoldUpSkipped() throws Exception {
    Scheduler<Priority> scheduler = Scheduler.standard().pool("domains:1").build();
    try (TestStation radio = new TestStation(scheduler, settings(0, Duration.ofMinutes(1), 1))) {
      CountDownLatch held = new CountDownLatch(1);
      scheduler.spawn(
          Priorities.AUDIO,
          () -> {
            long start = System.nanoTime();
            while (System.nanoTime() - start < 300_000_000) {
              Thread.onSpinWait();
            }
            held.countDown();
            return true;
          });
      held.await();

      // The overdue tick outranks this request.
      assertThat(radio.json().at("/clockLateness/maxMicros").asLong()).isGreaterThan(270_000);
    }
  }

  @Test
  void aThousandListenersHearEverySampleBesideBusyTasksAndOneWhoNeverReads() throws Exception {
    List<Ear> ears = new ArrayList<>();
    try (TestStation radio = new TestStation(settings(2_000, Duration.ofMinutes(1), 2_000));
        Socket _ = radio.listener("/tone.wav");
        Selector selector = Selector.open()) {
      byte[] buffer = new byte[64 * 1024];
      while (ears.size() < 1_000
          || ears.stream().anyMatch(ear -> ear.heard < 2 * BYTES_PER_SECOND)
          || radio.status().mounts().getFirst().dropped() == 0) {
        for (int i = 0; i < 100 && ears.size() < 1_000; i++) {
          ears.add(new Ear(radio, selector));
        }
        selector.select();
        for (SelectionKey key : selector.selectedKeys()) {
          ((Ear) key.attachment()).listen(buffer);
        }
        selector.selectedKeys().clear();
      }

      Status status = radio.status();
      assertThat(status.mounts())
          .containsExactly(new Status.Stream("/tone.wav", "Test tone", "", "audio/wav", 1_000, 1));
      assertThat(status.busyRuns()).isGreaterThan(0);
    } finally {
      for (Ear ear : ears) {
        ear.channel.close();
      }
    }
  }

  /** Finds its place in the tone from the first samples, and then holds the stream to it. */
  private static final class Ear {
    private static final int CLUE_BYTES = 32;
    private static final String TONE = new String(TWO_SECONDS, ISO_8859_1);

    final SocketChannel channel;
    long heard;
    private String opening = "";
    private int place = -1;

    Ear(TestStation radio, Selector selector) throws IOException {
      channel = SocketChannel.open(radio.address);
      channel.write(ISO_8859_1.encode("GET /tone.wav HTTP/1.1\r\n\r\n"));
      channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, this);
    }

    void listen(byte[] buffer) throws IOException {
      int count = channel.read(ByteBuffer.wrap(buffer, 0, place < 0 ? 512 : buffer.length));
      assertThat(count).as("a read after %d bytes", heard).isNotNegative();
      if (place < 0) {
        findPlace(new String(buffer, 0, count, ISO_8859_1));
      } else {
        int from = (int) ((place + heard) % BYTES_PER_SECOND);
        assertThat(Arrays.mismatch(buffer, 0, count, TWO_SECONDS, from, from + count))
            .as("the first wrong byte after %d", heard)
            .isEqualTo(-1);
        heard += count;
      }
    }

    private void findPlace(String more) {
      opening += more;
      int header = opening.indexOf("RIFF");
      if (header >= 0 && opening.length() >= header + 44 + CLUE_BYTES) {
        String sound = opening.substring(header + 44);
        place = TONE.indexOf(sound);
        heard = sound.length();
        assertThat(place % 4).as("the first byte's place in its frame").isZero();
      }
    }
  }

  private static byte[] twoSeconds() {
    ByteBuffer sound = ByteBuffer.allocate(2 * BYTES_PER_SECOND).order(LITTLE_ENDIAN);
    for (int frame = 0; sound.hasRemaining(); frame++) {
      for (int hertz : new int[] {440, 659}) {
        sound.putShort((short) Math.round(6_000 * Math.sin(2 * Math.PI * hertz * frame / 44_100)));
      }
    }
    return sound.array();
  }
}
