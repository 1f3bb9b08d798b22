package duppy.io.nio.internal.marker;

import duppy.io.nio.internal.marker.Automaton.Fork;
import duppy.io.nio.internal.marker.Automaton.Step;

/**
 * Follows every possible match of an automaton at once. Each state is held once, for the oldest
 * match that reached it, which bounds the work per byte and makes the longest match win.
 */
final class PatternSearch implements CompiledMarker.Search {
  /** Following one state over a byte takes about as long as scanning past this many bytes. */
  private static final int STATE_COST = 4;

  private final Automaton automaton;
  private Candidates current;
  private Candidates following;
  private long statesFollowed;

  PatternSearch(Automaton automaton) {
    this.automaton = automaton;
    current = new Candidates(automaton);
    following = new Candidates(automaton);
  }

  @Override
  public void reset() {
    current.count = 0;
  }

  @Override
  public int advance(byte[] bytes, int from, int to) {
    statesFollowed = 0;
    for (int index = from; index < to; index++) {
      int value = Byte.toUnsignedInt(bytes[index]);
      if (automaton.canStartWith(value)) {
        current.add(automaton.start(), 0);
      }
      if (current.count > 0) {
        step(value);
        if (current.has(Automaton.MATCHED)) {
          return index + 1;
        }
      }
    }
    return -1;
  }

  private void step(int value) {
    Candidates before = current;
    following.count = 0;
    for (int slot = 0; slot < before.count; slot++) {
      if (automaton.state(before.states[slot]) instanceof Step step && step.values().get(value)) {
        following.add(step.next(), before.lengths[slot] + 1);
      }
    }
    statesFollowed += before.count + following.count;
    current = following;
    following = before;
  }

  @Override
  public int matchLength() {
    return current.lengths[current.slots[Automaton.MATCHED]];
  }

  @Override
  public int maxCostPerByte() {
    return 1 + 2 * STATE_COST * automaton.size();
  }

  @Override
  public long extraCost() {
    return STATE_COST * statesFollowed;
  }

  /** A sparse set of states, oldest match first, which is emptied by zeroing its count. */
  private static final class Candidates {
    final Automaton automaton;
    final int[] states;
    final int[] lengths;
    final int[] slots;
    int count;

    Candidates(Automaton automaton) {
      this.automaton = automaton;
      states = new int[automaton.size()];
      lengths = new int[automaton.size()];
      slots = new int[automaton.size()];
    }

    boolean has(int state) {
      return slots[state] < count && states[slots[state]] == state;
    }

    void add(int state, int length) {
      if (has(state)) {
        return;
      }
      slots[state] = count;
      states[count] = state;
      lengths[count++] = length;
      if (automaton.state(state) instanceof Fork(int left, int right)) {
        add(left, length);
        add(right, length);
      }
    }
  }
}
