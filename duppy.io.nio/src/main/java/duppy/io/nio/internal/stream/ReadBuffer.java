package duppy.io.nio.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.io.nio.TooLongException;
import duppy.io.nio.internal.marker.CompiledMarker;
import duppy.io.nio.internal.marker.CompiledMarker.Search;
import duppy.io.nio.internal.marker.Delimiter;
import duppy.io.nio.internal.scheduling.YieldBudget;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that have arrived and are not yet taken. A read takes them only once it has succeeded,
 * so no failure loses any. The buffer grows with what arrives, never with what a peer announces.
 *
 * <p>Long searches and copies run in slices and may yield between them. A cancel can come at any
 * yield, so the fields change only after the last slice.
 */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is freshly allocated on the heap.
public final class ReadBuffer {
  private static final int MAX_LIMIT = 1 << 30;
  private static final int SMALLEST = 256;
  private static final int LARGEST_KEPT = 64 * 1024;
  private static final int SINGLE_BYTE_COST = 8;
  private static final ByteBuffer NONE = ByteBuffer.allocate(0);
  private static final CompiledMarker LINE_FEED = new Delimiter(new byte[] {'\n'});

  private final ParkingTransport parking;
  private final YieldBudget budget;

  // The unread bytes are those of the buffer's array from start up to end.
  private ByteBuffer buffer = NONE;
  private int start;
  private int end;

  // The last search is reused, because a protocol tends to look for one marker again and again.
  private @Nullable CompiledMarker lastMarker;
  private @Nullable Search lastSearch;

  /** Makes an empty one, which has no buffer until the first read. */
  public ReadBuffer(ParkingTransport parking) {
    this.parking = parking;
    this.budget = parking.budget();
  }

  /** Returns how many bytes are here. */
  public int size() {
    return end - start;
  }

  /** Parks until there is a byte or the stream has ended, and returns which. */
  public boolean atEnd() throws IOException {
    return size() == 0 && !fill();
  }

  /** Returns one unsigned byte, or -1 at the end. */
  public int readByte() throws IOException {
    budget.spend(SINGLE_BYTE_COST);
    budget.yieldIfSpent();
    if (atEnd()) {
      return -1;
    }
    int value = Byte.toUnsignedInt(buffer.array()[start]);
    discard(1);
    return value;
  }

  /** Moves one byte at least, if there is room for one, or returns -1 at the end. */
  public int read(ByteBuffer target) throws IOException {
    if (target.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    if (!target.hasRemaining()) {
      return 0;
    }
    budget.beforeOperation();
    if (size() == 0 && target.remaining() >= SMALLEST) {
      return parking.read(target);
    }
    if (atEnd()) {
      return -1;
    }
    int count = Math.min(size(), target.remaining());
    copyTo(target, target.position(), count);
    discard(count);
    target.position(target.position() + count);
    return count;
  }

  /** Returns exactly {@code length} bytes. */
  public byte[] readBytes(int length) throws IOException {
    begin(length);
    while (size() < length) {
      if (!fill()) {
        throw new EOFException("The stream ended after " + size() + " of " + length + " bytes.");
      }
    }
    return take(length, length);
  }

  /** Returns the rest of the stream. */
  public byte[] readToEnd(int limit) throws IOException {
    begin(limit);
    while (size() <= limit) {
      if (!fill()) {
        return take(size(), size());
      }
    }
    throw new TooLongException("The stream goes on past the limit of " + limit + " bytes.");
  }

  /** Returns the bytes before the first match, or with it, and takes the match either way. */
  public byte[] readUntil(CompiledMarker compiled, boolean inclusive, int limit)
      throws IOException {
    Search search = searchFor(compiled);
    int length = find(search, limit, "marker");
    return take(inclusive ? length : length - search.matchLength(), length);
  }

  /** Returns a line without its LF or CRLF. */
  public String readLine(int limit) throws IOException {
    int length = find(searchFor(LINE_FEED), limit, "line end");
    byte[] bytes = buffer.array();
    int ending = length > 1 && bytes[start + length - 2] == '\r' ? 2 : 1;
    String line = new String(bytes, start, length - ending, UTF_8);
    discard(length);
    return line;
  }

  /** Returns what is here, and leaves nothing. */
  public byte[] drain() {
    return take(size(), size());
  }

  private void begin(int limit) {
    if (limit < 0 || limit > MAX_LIMIT) {
      throw new IllegalArgumentException(
          "A read's size must be from 0 to " + MAX_LIMIT + " bytes, not " + limit + ".");
    }
    budget.beforeOperation();
  }

  private Search searchFor(CompiledMarker compiled) {
    if (lastSearch == null || !compiled.equals(lastMarker)) {
      lastMarker = compiled;
      lastSearch = compiled.newSearch();
    }
    lastSearch.reset();
    return lastSearch;
  }

  /** Returns how many bytes there are up to the end of the first match. */
  private int find(Search search, int limit, String what) throws IOException {
    begin(limit);
    int slice = Math.max(1, YieldBudget.SLICE / search.maxCostPerByte());
    for (int seen = 0; ; ) {
      // Bytes past the limit are not looked at, since they may as well not have arrived yet.
      int visible = Math.min(size(), limit);
      while (seen < visible) {
        budget.yieldIfSpent();
        int from = start + seen;
        int to = from + Math.min(slice, visible - seen);
        int found = search.advance(buffer.array(), from, to);
        budget.spend((found >= 0 ? found : to) - from + search.extraCost());
        if (found >= 0) {
          return found - start;
        }
        seen = to - start;
      }
      if (seen == limit) {
        throw new TooLongException("No " + what + " came within the limit of " + limit + " bytes.");
      }
      if (!fill()) {
        throw new EOFException("The stream ended after " + seen + " bytes with no " + what + ".");
      }
    }
  }

  private byte[] take(int returned, int consumed) {
    byte[] bytes;
    if (returned <= YieldBudget.SLICE) {
      bytes = Arrays.copyOfRange(buffer.array(), start, start + returned);
      budget.spend(returned);
    } else {
      bytes = new byte[returned];
      copyTo(ByteBuffer.wrap(bytes), 0, returned);
    }
    discard(consumed);
    return bytes;
  }

  /** Copies the first {@code count} unread bytes. It yields only if they are more than a slice. */
  private void copyTo(ByteBuffer target, int index, int count) {
    for (int copied = 0; copied < count; ) {
      if (copied > 0) {
        budget.yieldIfSpent();
      }
      int length = Math.min(YieldBudget.SLICE, count - copied);
      target.put(index + copied, buffer.array(), start + copied, length);
      budget.spend(length);
      copied += length;
    }
  }

  private void discard(int count) {
    // Allocate first, so that a read which runs out of memory has taken nothing.
    boolean shrink = buffer.capacity() > LARGEST_KEPT && size() - count <= LARGEST_KEPT / 4;
    ByteBuffer smaller = shrink ? ByteBuffer.allocate(LARGEST_KEPT) : null;
    start += count;
    if (smaller != null) {
      moveTo(smaller);
    }
  }

  /** Parks until there are more bytes, and returns false at the end of the stream. */
  private boolean fill() throws IOException {
    budget.beforeOperation();
    makeRoom();
    int count = parking.read(buffer.clear().position(end));
    end += Math.max(count, 0);
    return count > 0;
  }

  /** Each byte is moved a constant number of times on average, which keeps a read linear. */
  private void makeRoom() {
    int capacity = buffer.capacity();
    if (end == capacity) {
      boolean grow = capacity < LARGEST_KEPT || size() > capacity / 2;
      int doubled = Math.clamp(2L * capacity, SMALLEST, MAX_LIMIT + LARGEST_KEPT);
      moveTo(grow ? ByteBuffer.allocate(doubled) : buffer);
    } else if (size() == 0) {
      // A burst is over when the buffer was mostly unused since it was last empty.
      boolean shrink = capacity > 8 * SMALLEST && end > 0 && end < capacity / 8;
      moveTo(shrink ? ByteBuffer.allocate(capacity / 4) : buffer);
    }
  }

  /** A move within the buffer never overlaps its source, so a cancel cannot damage any byte. */
  private void moveTo(ByteBuffer target) {
    int size = size();
    copyTo(target, 0, size);
    buffer = target;
    start = 0;
    end = size;
  }
}
