package duppy.examples.radio;

import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;

/** Chooses how to read a stream. Its bytes outweigh its type: ffmpeg calls anything audio/mpeg. */
final class Parser {
  /** How far apart the join points are in a format that is not parsed. */
  static final int BLIND_STEP = 4096;

  /** FLAC, WAV, AIFF, AU, CAF, FLV, Matroska, ASF, MPEG-TS, MPEG-PS and AC-3. */
  private static final List<String> OTHER_SIGNATURES =
      List.of(
          "fLaC", "RIFF", "FORM", ".snd", "caff", "FLV", "\032Eß£", "0&²u", "G@", "\0\0\1º",
          "\013w");

  private Parser() {}

  /**
   * Parks until the whole stream has gone to {@code sink}.
   *
   * @throws ProtocolException if it is malformed
   */
  static void relay(Lookahead stream, Format.Kind announced, Sink sink) throws IOException {
    if (announced == Format.Kind.OGG || stream.matches(0, OggPage.SIGNATURE)) {
      new Ogg(stream, sink).parse();
      return;
    }
    stream.tap(sink::put);
    stream.skip(Id3.tagLength(stream));
    if (announced == Format.Kind.OTHER || isOtherFormat(stream)) {
      while (stream.has(1)) {
        sink.mark(new JoinPoint(stream.position()));
        stream.skip(BLIND_STEP);
      }
    } else {
      new Frames(stream, sink, announced == Format.Kind.FRAMES).parse();
    }
  }

  private static boolean isOtherFormat(Lookahead stream) throws IOException {
    for (String signature : OTHER_SIGNATURES) {
      if (stream.matches(0, signature)) {
        return true;
      }
    }
    boolean latm = stream.peek(0) == 0x56 && stream.peek(1) >= 0xe0;
    boolean mp4 = stream.matches(4, "ftyp");
    return latm || mp4 || Mp3.isFreeFormat(stream);
  }
}
