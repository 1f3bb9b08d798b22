package duppy.api.internal.fair;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** The reference for a fair queue: one list, which is searched from end to end for each answer. */
public final class PlainFairQueue<W> {
  private final Function<W, Object> keyOf;
  private final Comparator<W> byAge;
  private final List<W> waiters = new ArrayList<>();
  private final Map<Object, Long> debts = new HashMap<>();
  private final Map<Object, Long> turns = new HashMap<>();
  private long turn;

  public PlainFairQueue(Function<W, Object> keyOf, ToLongFunction<W> age) {
    this.keyOf = keyOf;
    byAge = Comparator.comparingLong(age);
  }

  public List<W> all() {
    return waiters;
  }

  public List<W> of(Object key) {
    return waiters.stream().filter(each -> Objects.equals(keyOf.apply(each), key)).toList();
  }

  public long debtOf(Object key) {
    return debts.getOrDefault(key, 0L);
  }

  public void add(W waiter) {
    if (of(keyOf.apply(waiter)).isEmpty()) {
      sendToBack(keyOf.apply(waiter));
    }
    waiters.add(waiter);
    waiters.sort(byAge);
  }

  public void renew(Object key) {
    if (debtOf(key) == 0) {
      sendToBack(key);
    }
  }

  public void remove(W waiter) {
    waiters.remove(waiter);
    if (waiters.isEmpty()) {
      debts.clear();
    }
  }

  public void serve(W waiter) {
    forgive(keys().stream().mapToLong(this::debtOf).min().orElseThrow());
    remove(waiter);
    charge(keyOf.apply(waiter), FairQueue.TURN_NANOS);
  }

  public void charge(Object key, long nanos) {
    if (!waiters.isEmpty() && nanos > 0) {
      addDebt(key, nanos);
      forgive(of(key).isEmpty() ? Math.ceilDiv(nanos, keys().size() + 1) : 0);
    }
  }

  public void limitDebt(Object key, long nanos) {
    if (debtOf(key) > nanos) {
      addDebt(key, nanos - debtOf(key));
    }
  }

  /** Returns the waiters of the flow whose turn it is. */
  public List<W> next(boolean newestFirst) {
    return nextOf(_ -> true, newestFirst);
  }

  public List<W> nextOf(Predicate<Object> mayGo, boolean newestFirst) {
    List<Object> keys = inOrder(keys().stream().filter(mayGo).toList());
    List<Object> even = keys.stream().filter(key -> debtOf(key) == 0).toList();
    return keys.isEmpty()
        ? List.of()
        : of(newestFirst && !even.isEmpty() ? even.getLast() : keys.getFirst());
  }

  List<Object> keys() {
    return waiters.stream().map(keyOf).distinct().toList();
  }

  private List<Object> inOrder(List<Object> keys) {
    return keys.stream()
        .sorted(Comparator.comparingLong(this::debtOf).thenComparing(turns::get))
        .toList();
  }

  private void addDebt(Object key, long nanos) {
    debts.merge(key, nanos, Long::sum);
    sendToBack(key);
  }

  private void forgive(long nanos) {
    for (Object key : inOrder(new ArrayList<>(debts.keySet()))) {
      if (debts.merge(key, -nanos, Long::sum) <= 0) {
        debts.remove(key);
        sendToBack(key);
      }
    }
  }

  private void sendToBack(Object key) {
    turns.put(key, ++turn);
  }
}
