package duppy.examples.radio;

import static duppy.examples.radio.Priorities.CLOCK;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.US_ASCII;

import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Tick;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;

/** An endless WAV file, 440 Hz on the left and 659 Hz on the right, paced by the clock. */
final class Tone {
  private static final Duration PERIOD = Duration.ofMillis(20);
  private static final int FRAMES_PER_SECOND = 44_100;
  private static final int BYTES_PER_FRAME = 4;
  private static final int BYTES_PER_SECOND = FRAMES_PER_SECOND * BYTES_PER_FRAME;
  private static final int BYTES_PER_TICK = BYTES_PER_SECOND / 50;
  private static final Format FORMAT =
      new Format("audio/wav", Format.Kind.OTHER, "Test tone", List.of("icy-br: 1411"));

  /** Both notes have whole cycles in a second, so one second of them loops without a click. */
  private final ByteBuffer second = renderSecond();

  private final List<ByteBuffer> headers = List.of(wavHeader());
  final Mount mount;
  private final Handle clock;
  private long marked;
  private int owedBytes;

  Tone(Scheduler<Priority> scheduler) {
    mount = new Mount(scheduler, FORMAT);
    mount.start(Duration.ZERO);
    offer(wavHeader());
    clock = scheduler.every(CLOCK, PERIOD, this::play);
  }

  void stop() {
    clock.cancel();
    mount.end();
  }

  /** Makes up for missed ticks, but not for so many that the flood would drop listeners. */
  private void play(Tick tick) {
    long due = owedBytes + (1 + tick.skipped()) * BYTES_PER_TICK;
    owedBytes = (int) Math.min(due, 2 * BYTES_PER_SECOND);
    int start = second.position() % BYTES_PER_SECOND;
    offer(second.limit(Math.min(start + owedBytes, BYTES_PER_SECOND)).position(start));
    owedBytes -= second.position() - start;
  }

  private void offer(ByteBuffer sound) {
    long end = mount.offer(sound);
    if (end > marked) {
      mount.mark(new JoinPoint(end, headers, 0));
      marked = end;
    }
  }

  private static ByteBuffer renderSecond() {
    ByteBuffer sound = ByteBuffer.allocate(BYTES_PER_SECOND).order(LITTLE_ENDIAN);
    for (int frame = 0; frame < FRAMES_PER_SECOND; frame++) {
      sound.putShort(sample(440, frame)).putShort(sample(659, frame));
    }
    return sound.flip();
  }

  private static short sample(int hertz, int frame) {
    return (short) Math.round(6_000 * Math.sin(2 * Math.PI * hertz * frame / FRAMES_PER_SECOND));
  }

  private static ByteBuffer wavHeader() {
    int endless = -1;
    ByteBuffer header = ByteBuffer.allocate(44).order(LITTLE_ENDIAN);
    header.put("RIFF".getBytes(US_ASCII)).putInt(endless);
    header.put("WAVEfmt ".getBytes(US_ASCII)).putInt(16);
    header.putShort((short) 1).putShort((short) 2); // PCM, stereo
    header.putInt(FRAMES_PER_SECOND).putInt(BYTES_PER_SECOND);
    header.putShort((short) BYTES_PER_FRAME).putShort((short) Short.SIZE);
    return header.put("data".getBytes(US_ASCII)).putInt(endless).flip();
  }
}
