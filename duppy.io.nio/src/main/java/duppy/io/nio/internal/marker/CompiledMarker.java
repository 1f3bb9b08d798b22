package duppy.io.nio.internal.marker;

/** Something to look for in a stream. It is immutable; a {@parking Search} holds the progress. */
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
  }
}
