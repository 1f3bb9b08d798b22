package duppy.examples.radio;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives a running Ogg stream another title. Only header pages can hold one, so the link is ended
 * and a new one begun, into which the source's pages are renumbered.
 */
final class OggSplice {
  /** Far from 1, which some encoders add for their own next link. */
  private static final int SERIAL_STEP = 0x3779b9;

  private final int serial;
  private final int sequenceShift;

  /** What goes between the last page of the old link and the next page of sound. */
  final List<OggPage> joint = new ArrayList<>();

  OggSplice(OggPage last, OggPage next, List<ByteBuffer> headerPackets) {
    serial = last.serial() + SERIAL_STEP;
    joint.add(last.ending());
    int sequence = 0;
    for (ByteBuffer packet : headerPackets) {
      for (OggPage page : OggPage.ofHeader(packet, sequence == 0)) {
        joint.add(page.numbered(serial, sequence++));
      }
    }
    sequenceShift = sequence - next.sequence();
  }

  /** A lost page still leaves a gap in the numbers, by which a decoder notices it. */
  OggPage renumber(OggPage page) {
    return page.numbered(serial, page.sequence() + sequenceShift);
  }
}
