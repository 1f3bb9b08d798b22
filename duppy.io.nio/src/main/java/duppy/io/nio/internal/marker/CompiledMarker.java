package duppy.io.nio.internal.marker;

/** A delimiter or a pattern to look for. It is immutable; a {@link Search} holds the progress. */
public interface CompiledMarker {
  /** Returns a search that has seen nothing yet. */
  Search newSearch();

  /** Sees each byte once, in order, so where the stream was cut cannot matter. */
  interface Search {
    /** Forgets the bytes seen so far. */
    void reset();

    /** Goes on with more bytes, and returns the index just past the first match, or -1. */
    int advance(byte[] bytes, int from, int to);

    /** Returns the length of the match just found. */
    int matchLength();

    /** Returns the most that one byte can cost, where scanning past a byte costs 1. */
    default int maxCostPerByte() {
      return 1;
    }

    /** Returns what the last {@link #advance} cost beyond 1 for each byte. */
    default long extraCost() {
      return 0;
    }
  }
}
