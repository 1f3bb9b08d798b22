package duppy.examples.radio;

import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;

/** Marks the frames of an MP3 or AAC stream, and finds them again after a tag or damage. */
final class Frames {
  static final int MAX_JUNK_AT_START = 128 * 1024;

  /** More than at the start, since files end in tags of many kinds, some with pictures. */
  static final int MAX_JUNK_LATER = 2 * 1024 * 1024;

  /** Noise has something like a header every few thousand bytes, but not three in step. */
  private static final int HEADERS_TO_BE_SURE = 3;

  private final Lookahead stream;
  private final Sink sink;
  private final boolean promised;
  private boolean found;
  private boolean inStep;
  private long gapStart;

  /** How many bytes since the last frame were neither frame nor tag. */
  private long junk;

  /** Only a stream whose type {@code promised} frames is malformed without them. */
  Frames(Lookahead stream, Sink sink, boolean promised) {
    this.stream = stream;
    this.sink = sink;
    this.promised = promised;
  }

  void parse() throws IOException {
    while (stream.has(1)) {
      int frame = inStep || beginsRun() ? frameLength(0) : 0;
      int tag = Id3.tagLength(stream);
      inStep = frame > 0;
      if (frame > 0) {
        passFrame(frame);
      } else if (tag > 0) {
        stream.skip(tag);
      } else {
        passJunk();
      }
    }
  }

  private int frameLength(int at) throws IOException {
    return Math.max(Mp3.frameLength(stream, at), Adts.frameLength(stream, at));
  }

  private boolean beginsRun() throws IOException {
    for (int seen = 0, at = 0; seen < HEADERS_TO_BE_SURE; seen++) {
      int length = frameLength(at);
      // The second byte holds the version and the layer.
      if (length == 0 || stream.peek(at + 1) != stream.peek(1)) {
        return false;
      }
      at += length;
    }
    return true;
  }

  private void passFrame(int length) throws IOException {
    long offset = stream.position();
    if (!found) {
      sink.unmarkBefore(offset);
    }
    sink.mark(new JoinPoint(offset, List.of(), offset - gapStart));
    found = true;
    junk = 0;
    gapStart = offset + length;
    stream.skip(length);
  }

  private void passJunk() throws IOException {
    int limit = found ? MAX_JUNK_LATER : MAX_JUNK_AT_START;
    if (promised && junk == limit) {
      throw new ProtocolException(
          "There was no MP3 or AAC frame in %s KiB. Check the encoder and the Content-Type."
              .formatted(limit / 1024));
    }
    // Where nobody promised frames, a stream may lack them and still be good to listen to.
    if ((!found || junk >= limit) && junk % Parser.BLIND_STEP == 0) {
      sink.mark(new JoinPoint(stream.position()));
      gapStart = stream.position();
    }
    junk++;
    stream.skip(1);
  }
}
