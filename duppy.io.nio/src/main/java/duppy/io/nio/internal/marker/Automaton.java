package duppy.io.nio.internal.marker;

import duppy.io.nio.internal.marker.Regex.Either;
import duppy.io.nio.internal.marker.Regex.OneOf;
import duppy.io.nio.internal.marker.Regex.Repeat;
import duppy.io.nio.internal.marker.Regex.Sequence;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * A pattern as a nondeterministic automaton, by Thompson's construction. The JDK's matcher would
 * not do: it backtracks, and starts again whenever more bytes arrive.
 */
public final class Automaton implements CompiledMarker {
  /** The state in which a match is complete. */
  static final int MATCHED = 0;

  private static final int MAX_PARTS = 2_000;

  /** A state is known by its index. */
  sealed interface State {}

  /** Goes to {@code next} on one of these bytes. */
  record Step(BitSet values, int next) implements State {}

  /** Is in both states at once. */
  record Fork(int left, int right) implements State {}

  private final List<State> states = new ArrayList<>();
  private final int start;
  private final BitSet firstBytes = new BitSet(256);
  private int parts;

  private Automaton(Regex regex) {
    states.add(new Step(new BitSet(), MATCHED));
    start = build(regex, MATCHED);
    collectFirstBytes(start, new BitSet());
  }

  /** Throws {@link IllegalArgumentException} for a pattern that cannot be a marker. */
  public static Automaton compile(String regex) {
    return new Automaton(RegexParser.parse(regex));
  }

  /** Returns a state that matches {@code regex} and then goes to {@code next}. */
  private int build(Regex regex, int next) {
    if (++parts > MAX_PARTS) {
      throw new IllegalArgumentException(
          "A marker's pattern may have " + MAX_PARTS + " parts. Use smaller repeat counts.");
    }
    return switch (regex) {
      case OneOf(BitSet values) -> add(new Step(values, next));
      case Either(Regex left, Regex right) -> add(new Fork(build(left, next), build(right, next)));
      case Repeat repeat -> buildRepeat(repeat, next);
      case Sequence(List<Regex> sequence) -> {
        int entry = next;
        for (Regex part : sequence.reversed()) {
          entry = build(part, entry);
        }
        yield entry;
      }
    };
  }

  private int buildRepeat(Repeat repeat, int next) {
    int entry = next;
    if (repeat.max() == Repeat.UNBOUNDED) {
      // The body leads back to the fork, so the fork needs its index first.
      entry = add(new Fork(next, next));
      states.set(entry, new Fork(build(repeat.body(), entry), next));
    }
    for (int optional = repeat.min(); optional < repeat.max(); optional++) {
      entry = add(new Fork(build(repeat.body(), entry), next));
    }
    for (int required = 0; required < repeat.min(); required++) {
      entry = build(repeat.body(), entry);
    }
    return entry;
  }

  private int add(State state) {
    states.add(state);
    return states.size() - 1;
  }

  private void collectFirstBytes(int index, BitSet visited) {
    if (index == MATCHED) {
      throw new IllegalArgumentException(
          "This pattern matches before any byte is read. Make it need one: + in place of *, say.");
    }
    if (!visited.get(index)) {
      visited.set(index);
      switch (state(index)) {
        case Step step -> firstBytes.or(step.values);
        case Fork(int left, int right) -> {
          collectFirstBytes(left, visited);
          collectFirstBytes(right, visited);
        }
      }
    }
  }

  int size() {
    return states.size();
  }

  int start() {
    return start;
  }

  State state(int index) {
    return states.get(index);
  }

  boolean canStartWith(int value) {
    return firstBytes.get(value);
  }

  @Override
  public Search newSearch() {
    return new PatternSearch(this);
  }
}
