package duppy.io.nio.internal.marker;

import java.util.BitSet;
import java.util.List;

/** A parsed regular expression over bytes. */
sealed interface Regex {
  /** One byte, of these unsigned values. */
  record OneOf(BitSet values) implements Regex {}

  record Sequence(List<Regex> parts) implements Regex {}

  record Either(Regex left, Regex right) implements Regex {}

  record Repeat(Regex body, int min, int max) implements Regex {
    static final int UNBOUNDED = -1;
  }
}
