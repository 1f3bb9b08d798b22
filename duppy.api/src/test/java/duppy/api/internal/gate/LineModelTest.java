package duppy.api.internal.gate;

import static duppy.api.internal.support.Nanos.MILLI;
import static duppy.api.internal.support.Nanos.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.internal.band.BandAccount;
import duppy.api.internal.band.BandLimits;
import duppy.api.internal.fair.PlainFairQueue;
import duppy.api.internal.gate.Entry.Standing;
import duppy.api.internal.gate.Entry.State;
import duppy.api.sync.Gate.Refused.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Predicate;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares two lines of one band with lists that are searched from end to end. */
class LineModelTest {
  private static final class Work extends Entry {
    final PlainLine at;
    final long number;
    State expected = State.NEW;
    Reason expectedRefusal;
    long since;
    long deadline;
    boolean isJob;
    boolean foundFull;
    boolean isWaking;
    boolean wasOldest;
    long turn;
    long cameToOverflow;

    Work(PlainLine at, Object key, long number) {
      super(key);
      this.at = at;
      this.number = number;
    }
  }

  private final List<Work> live = new ArrayList<>();
  private final List<Entry> decided = new ArrayList<>();
  private final List<Entry> expectedDecided = new ArrayList<>();
  private Random random;
  private BandAccount band;
  private long now;

  @Property(seed = "1")
  void orderRefusalsAndCountsAreThoseOfTheRules(@ForAll long seed) {
    random = new Random(seed);
    live.clear();
    now = 0;
    int most = random.nextBoolean() ? 2 + random.nextInt(20) : Integer.MAX_VALUE;
    long maxWait = random.nextInt(4) == 0 ? NEVER : (50 + random.nextInt(300)) * MILLI;
    band = new BandAccount(new BandLimits(40, 49, 1, most, maxWait, 0), () -> 2);
    List<Line> sameBand = new ArrayList<>();
    List<PlainLine> lines = List.of(new PlainLine(sameBand), new PlainLine(sameBand));
    int keys = 1 + random.nextInt(8);
    for (int step = 0; step < 400; step++) {
      PlainLine line = lines.get(random.nextInt(5) == 0 ? 1 : 0);
      int number = random.nextInt(1 + random.nextInt(keys));
      Object key = number == 0 ? null : number;
      Work any = live.isEmpty() ? null : live.get(random.nextInt(live.size()));
      now += random.nextLong(random.nextInt(50) == 0 ? 1_500 * MILLI : 10 * MILLI);
      switch (random.nextInt(step % 200 < 90 ? 16 : 9)) {
        case 0, 1, 2, 3 -> line.admitNext(random.nextInt(5) > 0);
        case 4, 5 -> leaveOneInside();
        case 6 -> {
          if (any != null && any.isWaiting() && now >= any.deadline) {
            any.at.real.endWait(any, now);
            any.at.expire(any);
          } else if (any != null && any.isWaking) {
            any.at.wake(any);
          } else if (any != null) {
            any.at.real.leave(any);
            any.at.leave(any);
          }
        }
        case 7 -> {
          long nanos = random.nextLong(random.nextInt(4) == 0 ? 3_000 * MILLI : 20 * MILLI);
          line.real.queue.charge(key, nanos);
          line.queue.charge(key, nanos);
        }
        default -> line.enter(new Work(line, key, step));
      }
      compare(lines);
    }
    for (PlainLine line : lines) {
      line.real.refuseAll(Reason.DRAINING);
      assertThat(line.real.waiting()).isZero();
    }
    live.forEach(work -> work.at.real.leave(work));
    decided.clear();
    assertThat(band.pending).hasValue(0);
    assertThat(lines).allMatch(line -> line.real.inside == 0 && line.real.queue.flowCount() == 0);
  }

  private void leaveOneInside() {
    List<Work> inside = live.stream().filter(work -> work.expected == State.INSIDE).toList();
    if (!inside.isEmpty()) {
      Work work = inside.get(random.nextInt(inside.size()));
      if (random.nextInt(6) == 0) {
        work.at.real.noteAbandoned(work);
        if (work.wasOldest && !work.at.queue.all().isEmpty()) {
          work.at.newestUntilTurn = work.at.turns + 4;
        }
      }
      work.at.real.leave(work);
      work.at.leave(work);
    }
  }

  private void compare(List<PlainLine> lines) {
    try {
      assertThat(decided.equals(expectedDecided)).isTrue();
    } finally {
      decided.clear();
      expectedDecided.clear();
    }
    for (Work work : live) {
      assertThat(work.state).isSameAs(work.expected);
      assertThat(work.refusal).isSameAs(work.expectedRefusal);
    }
    live.removeIf(work -> work.expected == State.OVER);
    assertThat((long) band.pending.get()).isEqualTo(counted());
    assertThat(band.pending.get()).isLessThanOrEqualTo(band.limits.pending());
    for (PlainLine line : lines) {
      assertThat(line.real.inside).isEqualTo(line.in(State.INSIDE).size());
      assertThat(line.real.waiting())
          .isEqualTo(line.in(State.QUEUED).size() + line.in(State.OVERFLOWING).size());
      assertThat(line.real.admitted).isEqualTo(line.admitted);
      assertThat(line.real.waitedNanos).isEqualTo(line.waited);
      assertThat(line.real.refused).containsExactly(line.full, line.late, 0);
    }
  }

  private long counted() {
    return live.stream()
        .filter(work -> work.expected == State.QUEUED || work.expected == State.INSIDE)
        .count();
  }

  private boolean hasCount() {
    return counted() < band.limits.pending();
  }

  private long sizeOfFlow(Work member) {
    return live.stream()
        .filter(work -> work.at.equals(member.at) && Objects.equals(work.key, member.key))
        .filter(work -> work.expected != State.OVER)
        .count();
  }

  private final class PlainLine {
    final Line real;
    final PlainFairQueue<Work> queue = new PlainFairQueue<>(work -> work.key, work -> work.number);
    final List<Work> forced = new ArrayList<>();
    long turns;
    long newestUntilTurn;
    long admitted;
    long waited;
    long full;
    long late;
    long moved;
    long lastTurn;
    long overflowed;
    boolean mayFollowForced;
    Work lastForced;

    /** While it is refusing: the length of its period, its start, and the turns before it. */
    long[] refusing;

    PlainLine(List<Line> sameBand) {
      real = new Line(band, sameBand, decided::add);
      sameBand.add(real);
    }

    List<Work> in(State state) {
      return live.stream().filter(work -> work.at.equals(this) && work.expected == state).toList();
    }

    void enter(Work work) {
      live.add(work);
      if (random.nextInt(3) == 0 && queue.all().isEmpty()) {
        boolean passes = hasCount();
        assertThat(real.tryPass(work)).isEqualTo(passes);
        if (passes) {
          work.expected = State.INSIDE;
          turns++;
          admitted++;
          return;
        }
      }
      work.isJob = random.nextInt(8) == 0;
      long patience = random.nextInt(4) == 0 ? random.nextLong(100 * MILLI) : NEVER;
      long bound = work.isJob ? NEVER : Math.min(patience, band.limits.waitNanos());
      work.since = now;
      work.deadline = bound == NEVER ? NEVER : now + bound;
      real.join(work, new Standing(work, now, work.deadline, work.isJob));
      if (hasCount() && in(State.OVERFLOWING).isEmpty()) {
        enqueue(work);
        return;
      }
      List<Work> queued = live.stream().filter(each -> each.expected == State.QUEUED).toList();
      long largest = queued.stream().mapToLong(LineModelTest.this::sizeOfFlow).max().orElse(0);
      if (largest <= sizeOfFlow(work)) {
        awaitCountOrTurnAway(work);
        return;
      }
      // Of equally large flows, any will do.
      Work out = queued.stream().filter(each -> each.state != State.QUEUED).findAny().orElseThrow();
      assertThat(sizeOfFlow(out)).isEqualTo(largest);
      assertThat(out).isSameAs(out.at.queue.of(out.key).getFirst());
      out.at.dequeue(out);
      out.at.turnAway(out);
      enqueue(work);
    }

    /** The line knows only a flow that was the largest, so it may refuse one that could wait. */
    void awaitCountOrTurnAway(Work work) {
      if (work.isJob || work.state == State.OVER) {
        turnAway(work);
        return;
      }
      assertThat(work.deadline).isNotEqualTo(NEVER);
      assertThat(live).anyMatch(other -> sizeOfFlow(other) > sizeOfFlow(work));
      assertThat(in(State.OVERFLOWING).stream().filter(other -> !other.isJob).count())
          .isLessThan(band.limits.pending());
      work.foundFull = true;
      work.deadline = Math.min(work.deadline, now + Line.LONGEST_WAIT_FOR_COUNT_NANOS);
      overflow(work);
    }

    void overflow(Work work) {
      work.expected = State.OVERFLOWING;
      work.turn = lastTurn + sizeOfFlow(work);
      work.cameToOverflow = overflowed++;
    }

    void enqueue(Work work) {
      lastTurn = work.expected == State.OVERFLOWING ? work.turn : lastTurn;
      moved = queue.all().isEmpty() ? now : moved;
      work.expected = State.QUEUED;
      queue.add(work);
      if (refusing != null) {
        queue.renew(work.key);
      }
    }

    void dequeue(Work work) {
      queue.remove(work);
      if (queue.all().isEmpty()) {
        refusing = null;
        mayFollowForced = false;
        newestUntilTurn = 0;
      }
    }

    void turnAway(Work work) {
      if (work.isJob) {
        overflow(work);
      } else {
        full++;
        refuse(work, Reason.FULL, band.limits.waitNanos());
      }
    }

    void wake(Work work) {
      real.endWait(work, now);
      work.isWaking = false;
      if (now > work.deadline) {
        late++;
        refuse(work, Reason.WAITED_TOO_LONG, -1);
      } else {
        admitted++;
        waited += now - work.since;
      }
    }

    void expire(Work work) {
      if (work.foundFull) {
        full++;
        refuse(work, Reason.FULL, -1);
        return;
      }
      long bound = work.deadline - work.since;
      boolean isBehind = bound >= band.limits.waitNanos() || work.equals(queue.all().getFirst());
      late++;
      refuse(work, Reason.WAITED_TOO_LONG, isBehind ? bound : -1);
    }

    void refuse(Work work, Reason reason, long period) {
      leave(work);
      work.expectedRefusal = reason;
      expectedDecided.add(work);
      if (period >= 0 && refusing == null && !queue.all().isEmpty()) {
        refusing = new long[] {period, now, turns};
      }
    }

    void leave(Work work) {
      if (queue.all().contains(work)) {
        dequeue(work);
      }
      if (work.equals(lastForced)) {
        forced.remove(work);
        mayFollowForced = !queue.all().isEmpty();
      }
      work.expected = State.OVER;
    }

    void admitNext(boolean hasRoom) {
      Work next = next();
      assertThat(real.next(now)).isSameAs(next);
      boolean isStuck =
          queue.all().stream().anyMatch(work -> work.deadline == NEVER)
              && (mayFollowForced || now - moved >= (forced.size() + 1) * Line.STUCK_NANOS);
      assertThat(real.isStuck(now)).isEqualTo(isStuck);
      if (next != null && (hasRoom || isStuck)) {
        real.admit(next, hasRoom, now);
        letIn(next);
        noteMoved(next, hasRoom);
      } else if (next != null) {
        admitOutOfTurn(key -> key != null && (Integer) key % 2 == 1);
      }
    }

    void admitOutOfTurn(Predicate<Object> mayGo) {
      List<Work> flow = queue.nextOf(mayGo, refusing != null);
      Work next = flow.isEmpty() || now >= nextIn(flow).deadline ? null : nextIn(flow);
      assertThat(real.nextOf(mayGo, now)).isSameAs(next);
      if (next != null) {
        real.admitOutOfTurn(next);
        queue.limitDebt(next.key, 1_000 * MILLI);
        letIn(next);
        mayFollowForced &= !queue.all().isEmpty();
      }
    }

    void letIn(Work next) {
      next.wasOldest = next.equals(queue.of(next.key).getFirst());
      queue.serve(next);
      refusing = queue.all().isEmpty() ? null : refusing;
      newestUntilTurn = queue.all().isEmpty() ? 0 : newestUntilTurn;
      next.expected = State.INSIDE;
      expectedDecided.add(next);
      next.isWaking = true;
      turns++;
    }

    void noteMoved(Work next, boolean hasRoom) {
      moved = now;
      mayFollowForced = false;
      lastForced = hasRoom ? null : next;
      if (hasRoom) {
        forced.clear();
      } else {
        forced.add(next);
      }
    }

    Work next() {
      while (true) {
        in(State.OVERFLOWING).stream()
            .sorted(
                Comparator.<Work>comparingLong(work -> work.turn)
                    .thenComparingLong(work -> work.cameToOverflow))
            .limit(band.limits.pending() - counted())
            .forEach(this::enqueue);
        if (queue.all().isEmpty()) {
          return null;
        }
        Work oldest = queue.all().getFirst();
        Work next = now >= oldest.deadline ? oldest : inTurn(oldest);
        if (now < next.deadline) {
          return next;
        }
        expire(next);
      }
    }

    Work inTurn(Work oldest) {
      if (refusing != null && now - refusing[1] >= refusing[0]) {
        boolean caughtUp = turns - refusing[2] >= 4L * queue.all().size();
        refusing = caughtUp ? null : new long[] {refusing[0], now, turns};
      }
      if (refusing != null && oldest.deadline == NEVER && queue.debtOf(oldest.key) == 0) {
        return oldest;
      }
      return nextIn(queue.next(refusing != null));
    }

    Work nextIn(List<Work> flow) {
      boolean takesNewest = refusing != null || turns < newestUntilTurn;
      return takesNewest && flow.getFirst().deadline != NEVER ? flow.getLast() : flow.getFirst();
    }
  }
}
