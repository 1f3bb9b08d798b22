package duppy.io.nio.internal.marker;

/** Fixed bytes, found by the Knuth-Morris-Pratt method. */
public final class Delimiter implements CompiledMarker {
  private final byte[] wanted;

  /** For each length matched, how much of it still counts when the next byte does not fit. */
  private final int[] fallback;

  /** Copies {@code delimiter}. */
  public Delimiter(byte[] delimiter) {
    if (delimiter.length == 0) {
      throw new IllegalArgumentException("A delimiter needs one byte at least.");
    }
    wanted = delimiter.clone();
    fallback = new int[wanted.length];
    for (int length = 2; length < wanted.length; length++) {
      fallback[length] = extend(fallback[length - 1], wanted[length - 1]);
    }
  }

  private int extend(int matched, byte next) {
    while (matched > 0 && wanted[matched] != next) {
      matched = fallback[matched];
    }
    return wanted[matched] == next ? matched + 1 : 0;
  }

  @Override
  public Search newSearch() {
    return new Progress();
  }

  private final class Progress implements Search {
    private int matched;

    @Override
    public void reset() {
      matched = 0;
    }

    @Override
    public int advance(byte[] bytes, int from, int to) {
      int length = matched;
      for (int index = from; index < to; index++) {
        length = extend(length, bytes[index]);
        if (length == wanted.length) {
          return index + 1;
        }
      }
      matched = length;
      return -1;
    }

    @Override
    public int matchLength() {
      return wanted.length;
    }
  }
}
