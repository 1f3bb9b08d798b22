package duppy.api.internal.fair;

import duppy.api.internal.support.FullHeap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Waiters whose flows share by time.
 *
 * <p>The <em>fair time</em> is what each flow would have had, were all time split evenly. A flow
 * that has had more is in debt, and goes after those that have none, the least debt first. Nobody
 * has credit, so a flow with no work and no debt is forgotten. Time that is used while nobody waits
 * costs nothing, and all debts end when the queue empties.
 *
 * <p>Only {@link #open}, {@link #charge} and {@link #sample} take memory, before any change.
 */
public final class FairQueue<W> {
  private static final Consumer<FairQueue<?>> SHRINK = FairQueue::shrink;
  private static final int LEAST_CAPACITY = 8;
  private static final int SAMPLED = 256;
  static final int MOST_SEARCHED = 63;
  static final long TURN_NANOS = 50;

  /** A waiter's place in one queue at most. */
  public static final class Place<W> {
    private final NodeList.Node<W> inQueue;
    private final NodeList.Node<W> inFlow;

    public Place(W waiter) {
      inQueue = new NodeList.Node<>(waiter);
      inFlow = new NodeList.Node<>(waiter);
    }
  }

  private final Flow<W> keyless = new Flow<>(null);
  private final NodeList<W> waiters = new NodeList<>();

  /** The flows that have waiters and no debt, in the order in which that became so. */
  private final NodeList<Flow<W>> inTurn = new NodeList<>();

  private final NodeHeap<Flow<W>> waitingDebtors = new NodeHeap<>();
  private final NodeHeap<Flow<W>> otherDebtors = new NodeHeap<>();

  /** The flows that have waiters, the largest first. */
  private final NodeHeap<Flow<W>> bySize = new NodeHeap<>();

  private Map<Object, Flow<W>> flows = new HashMap<>();
  private Flow<W> lastLargest = keyless;
  private int capacity;
  private long fairNanos;

  /** Counts one piece of work into its flow, until {@link #close}. */
  public Flow<W> open(@Nullable Object key) {
    Flow<W> flow = find(key);
    resize(flow, 1);
    if (flow.size > lastLargest.size) {
      lastLargest = flow;
    }
    return flow;
  }

  private Flow<W> find(@Nullable Object key) {
    if (flows.size() + 2 > capacity) {
      setCapacity(Math.max(LEAST_CAPACITY, 2 * capacity));
    }
    return key == null ? keyless : flows.computeIfAbsent(key, Flow::new);
  }

  public void close(Flow<W> flow) {
    resize(flow, -1);
    if (flow.size == 0 && flow.equals(lastLargest)) {
      lastLargest = keyless;
    }
    forgetIfIdle(flow);
  }

  private void resize(Flow<W> flow, int change) {
    flow.size += change;
    if (flow.waiting() > 0) {
      bySize.add(flow.bySize, -flow.size);
    }
  }

  /** Adds a waiter to an open flow. Waiters are in the order of their {@code age}. */
  public void add(Flow<W> flow, Place<W> place, long age) {
    waiters.add(place.inQueue, age);
    flow.waiters.add(place.inFlow, age);
    if (flow.waiting() == 1) {
      bySize.add(flow.bySize, -flow.size);
      file(flow);
    }
  }

  /** Has a flow with no debt count as the newest. */
  public void renew(Flow<W> flow) {
    if (flow.inTurn.isListed()) {
      inTurn.addLast(flow.inTurn);
    }
  }

  /** Removes a waiter that has not had its turn. Its flow stays open. */
  public void remove(Flow<W> flow, Place<W> place) {
    place.inQueue.remove();
    place.inFlow.remove();
    if (flow.waiting() == 0) {
      flow.bySize.remove();
      file(flow);
    }
    if (isEmpty()) {
      for (Flow<W> debtor; (debtor = otherDebtors.first()) != null; ) {
        advanceTo(debtor.paidAtNanos);
      }
    }
  }

  /** Removes a waiter whose turn it was. A turn has a small cost, so that equal flows alternate. */
  public void serve(Flow<W> flow, Place<W> place) {
    Flow<W> least = waitingDebtors.first();
    if (least != null && inTurn.size() == 0) {
      advanceTo(least.paidAtNanos);
    }
    remove(flow, place);
    if (!isEmpty()) {
      chargeFlow(flow, TURN_NANOS);
    }
  }

  /** Charges a flow for time that it has used. */
  public void charge(@Nullable Object key, long nanos) {
    if (!isEmpty() && nanos > 0) {
      chargeFlow(find(key), nanos);
    }
  }

  /** Forgives what a flow owes beyond that, which is above 0. */
  public void limitDebt(Flow<W> flow, long nanos) {
    if (flow.paidAtNanos - fairNanos > nanos) {
      flow.paidAtNanos = fairNanos + nanos;
      file(flow);
    }
  }

  private void chargeFlow(Flow<W> flow, long nanos) {
    flow.paidAtNanos = Math.max(flow.paidAtNanos, fairNanos) + nanos;
    file(flow);
    if (flow.waiting() == 0) {
      // Flows that come and go never bring a debtor's turn, which is what moves the fair time.
      advanceTo(fairNanos + Math.ceilDiv(nanos, bySize.size() + 1));
    }
  }

  private void advanceTo(long nanos) {
    fairNanos = nanos;
    releasePaid(waitingDebtors);
    releasePaid(otherDebtors);
  }

  private void releasePaid(NodeHeap<Flow<W>> debtors) {
    for (Flow<W> flow; (flow = debtors.first()) != null && !isInDebt(flow); ) {
      file(flow);
      forgetIfIdle(flow);
    }
  }

  private void file(Flow<W> flow) {
    flow.inTurn.remove();
    flow.byDebt.remove();
    if (isInDebt(flow)) {
      (flow.waiting() > 0 ? waitingDebtors : otherDebtors).add(flow.byDebt, flow.paidAtNanos);
    } else if (flow.waiting() > 0) {
      inTurn.addLast(flow.inTurn);
    }
  }

  private void forgetIfIdle(Flow<W> flow) {
    if (flow.key != null && flow.size == 0 && !isInDebt(flow)) {
      flows.remove(flow.key);
      if (capacity > LEAST_CAPACITY && flows.size() + 2 < capacity / 8) {
        FullHeap.attempt(SHRINK, this);
      }
    }
  }

  private void shrink() {
    flows = new HashMap<>(flows);
    // First, so that it is never above that of a heap.
    capacity = Math.max(LEAST_CAPACITY, capacity / 4);
    setCapacity(capacity);
  }

  private void setCapacity(int most) {
    waitingDebtors.setCapacity(most);
    otherDebtors.setCapacity(most);
    bySize.setCapacity(most);
    capacity = most;
  }

  public boolean isInDebt(Flow<W> flow) {
    return flow.paidAtNanos > fairNanos;
  }

  /** Returns the flow whose turn it is. Of those with no debt, that is the oldest or the newest. */
  public @Nullable Flow<W> next(boolean newestFirst) {
    return inTurn.size() == 0
        ? waitingDebtors.first()
        : newestFirst ? inTurn.last() : inTurn.first();
  }

  /**
   * As {@link #next}, among the flows whose keys {@code mayGo} accepts. It looks only at some that
   * are near the front.
   */
  public @Nullable Flow<W> nextOf(Predicate<@Nullable Object> mayGo, boolean newestFirst) {
    NodeList.Node<Flow<W>> node = newestFirst ? inTurn.tail() : inTurn.head();
    for (int seen = 0; node != null && seen < MOST_SEARCHED; seen++) {
      if (mayGo.test(node.item.key)) {
        return node.item;
      }
      node = newestFirst ? node.before() : node.after();
    }
    Flow<W> least = null;
    for (int i = 0; i < Math.min(MOST_SEARCHED, waitingDebtors.size()); i++) {
      Flow<W> flow = waitingDebtors.get(i);
      if ((least == null || flow.byDebt.precedes(least.byDebt)) && mayGo.test(flow.key)) {
        least = flow;
      }
    }
    return least;
  }

  /** Returns the largest flow that has waiters. */
  public @Nullable Flow<W> largest() {
    return bySize.first();
  }

  /** Returns the size of a flow, waiting or not, that was the largest when it last grew. */
  public int largestSize() {
    return lastLargest.size;
  }

  public @Nullable W oldest() {
    return waiters.first();
  }

  public boolean isEmpty() {
    return waiters.size() == 0;
  }

  public int size() {
    return waiters.size();
  }

  /** Returns how many flows with a key it remembers. */
  public int flowCount() {
    return flows.size();
  }

  /** Returns a few hundred open flows at most, among them the eight largest that have waiters. */
  public Set<Flow<W>> sample() {
    Set<Flow<W>> sample = new LinkedHashSet<>();
    for (int i = 0; i < Math.min(SAMPLED, bySize.size()); i++) {
      sample.add(bySize.get(i));
    }
    flows.values().stream().limit(SAMPLED).filter(flow -> flow.size > 0).forEach(sample::add);
    return sample;
  }
}
