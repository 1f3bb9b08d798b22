package duppy.examples.radio;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Relays the intact pages of an Ogg stream. That is a chain of links, often one for each song, and
 * none can be decoded without the header pages at its start.
 */
final class Ogg {
  static final int MAX_HEADER_BYTES = 16 * 1024 * 1024;

  /** Enough for the largest page to be both checked and skipped. */
  static final int MAX_DAMAGE = 128 * 1024;

  /** Until a link has this much sound, a newcomer hears the end of the one before. */
  static final int ENOUGH_TO_PLAY = 4 * 1024;

  /** A page that begins inside a packet makes a poor start, but is better than none. */
  static final int MAX_UNMARKED = 32 * 1024;

  private final Lookahead stream;
  private final Sink sink;
  private Link link = new Link();
  private @Nullable OggSplice splice;
  private @Nullable OggPage last;
  private long relayed;
  private long lastMark;

  /**
   * Bytes skipped or checked in vain, less the good ones since. It bounds the cost of searching.
   */
  private int damage;

  private static final class Link {
    final Map<Integer, OggTrack> tracks = new HashMap<>();
    final List<ByteBuffer> headers = new ArrayList<>();
    int headerBytes;

    /** Where the sound begins, or -1 while headers are still coming. */
    long soundOffset = -1;
  }

  Ogg(Lookahead stream, Sink sink) {
    this.stream = stream;
    this.sink = sink;
  }

  void parse() throws IOException {
    stream.skip(Id3.tagLength(stream));
    if (stream.has(1) && !stream.matches(0, OggPage.SIGNATURE)) {
      throw new ProtocolException(
          "The stream does not begin with an Ogg page. Check the encoder and the Content-Type.");
    }
    while (stream.has(1)) {
      int length = OggPage.length(stream);
      OggPage page = new OggPage(stream.copy(length));
      if (length > 0 && page.isIntact()) {
        retitleBefore(page);
        relay(splice == null ? page : splice.renumber(page));
        damage = Math.max(damage - length, 0);
        stream.skip(length);
      } else {
        damage += length + 1;
        stream.skip(Math.max(Id3.tagLength(stream), 1));
      }
      if (damage > MAX_DAMAGE) {
        throw new ProtocolException(
            "Too many Ogg pages are damaged, up to byte " + stream.position() + ".");
      }
    }
  }

  /** Begins a new link if a title has been asked for, and the stream can be cut here. */
  private void retitleBefore(OggPage page) throws ProtocolException {
    if (page.beginsStream()) {
      splice = null;
    } else if (last != null && !page.continuesPacket() && link.tracks.size() == 1 && canPlay()) {
      OggTrack track = trackOf(last);
      String title = track.hasAllHeaders() ? sink.takeRequestedTitle() : null;
      if (title != null && !title.equals(track.title())) {
        splice = new OggSplice(last, page, track.headersWith(title));
        for (OggPage added : splice.joint) {
          relay(added);
        }
      }
    }
  }

  private boolean canPlay() {
    return link.soundOffset >= 0 && relayed - link.soundOffset >= ENOUGH_TO_PLAY;
  }

  private void relay(OggPage page) throws ProtocolException {
    OggTrack track = trackOf(page);
    if (link.soundOffset < 0 && track.isHeader(page)) {
      relayHeader(page, track);
      return;
    }
    if (link.soundOffset < 0) {
      beginSound();
    } else if (relayed - lastMark > (page.continuesPacket() ? MAX_UNMARKED : 0)) {
      mark();
    }
    boolean couldPlay = canPlay();
    put(page);
    if (!couldPlay && canPlay()) {
      sink.unmarkBefore(link.soundOffset);
    }
  }

  private OggTrack trackOf(OggPage page) throws ProtocolException {
    if (page.beginsStream()) {
      // The first pages of one link's tracks come together, before any other.
      if (link.soundOffset >= 0
          || link.headers.size() > link.tracks.size()
          || link.tracks.containsKey(page.serial())) {
        link = new Link();
      }
      link.tracks.put(page.serial(), new OggTrack(page));
    }
    OggTrack track = link.tracks.get(page.serial());
    if (track == null) {
      throw new ProtocolException(
          "At byte %s, an Ogg stream's sound came before its header pages. Send it from its start."
              .formatted(stream.position()));
    }
    return track;
  }

  private void relayHeader(OggPage page, OggTrack track) throws ProtocolException {
    link.headerBytes += page.whole().remaining();
    if (link.headerBytes > MAX_HEADER_BYTES) {
      throw new ProtocolException("Ogg header pages may be 16 MiB at most. Use a smaller picture.");
    }
    link.headers.add(page.whole());
    track.addHeader(page);
    put(page);
    if (track.hasAllHeaders()) {
      sink.setTitle(track.title());
      if (link.tracks.size() == 1) {
        beginSound();
      }
    }
  }

  private void beginSound() {
    link.soundOffset = relayed;
    mark();
  }

  private void mark() {
    sink.mark(new JoinPoint(relayed, link.headers, 0));
    lastMark = relayed;
  }

  private void put(OggPage page) {
    sink.put(page.whole());
    last = page;
    relayed += page.whole().remaining();
  }
}
