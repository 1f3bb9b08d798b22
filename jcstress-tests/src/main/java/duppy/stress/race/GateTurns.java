package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Band;
import duppy.api.Cancelled;
import duppy.api.Priority;
import duppy.api.Snapshot;
import duppy.api.sync.Gate;
import duppy.pool.domains.Domains;
import duppy.stress.rig.Leftovers;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import duppy.stress.rig.Spin;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** One whose turn comes as its wait ends is let in or left out, and the line goes on. */
public final class GateTurns {
  private static final Priority GATED = Priority.direct(5);
  private static final Rigs BANDED = new Rigs(GateTurns::banded);
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private GateTurns() {}

  private static Rig banded() {
    return Rig.of(Domains.of(2), Band.ranks(0, 0), Band.ranks(5, 5).maxWait(Duration.ofHours(1)));
  }

  /** Two wait in the line, and the next round of a worker gives the first its turn. */
  abstract static class InLine extends Race {
    final Rig rig;
    final Runnable cancelFirst;
    @Nullable Thread firstThread;
    volatile String first = "lost";
    boolean wasInterrupted;
    volatile String second = "lost";

    private final Gate gate;
    private final long refusedBefore;

    InLine(Rig rig, boolean isRanked, Duration patience) {
      this.rig = rig;
      gate = Gate.of(rig.scheduler, GATED);
      refusedBefore = refused(rig.scheduler.snapshot());
      if (isRanked) {
        firstThread = rig.startRanked(DIRECT, () -> first = enter("first", patience));
        cancelFirst = firstThread::interrupt;
      } else {
        cancelFirst = rig.scheduler.launch(DIRECT, () -> first = enter("first", patience))::cancel;
      }
      rig.scheduler.launch(DIRECT, () -> second = enter("second", PATIENCE));
      // While this is ready there is no room.
      rig.scheduler.submit(Priority.direct(1), () -> {});
      do {
        rig.work();
      } while (rig.ready(Priority.direct(1)) > 0);
    }

    private String enter(String flow, Duration patience) {
      try (var _ = gate.enter(flow, patience)) {
        return "in";
      } catch (Gate.Refused _) {
        return "refused";
      } catch (Cancelled _) {
        wasInterrupted |=
            Thread.currentThread().equals(firstThread) && Thread.currentThread().isInterrupted();
        return "cancelled";
      }
    }

    /** The gate's job takes a round, and the first waiter up to two, of either worker. */
    void play(int worker) {
      rig.work(worker);
      rig.work(worker);
      rig.work(worker);
    }

    /** A cancel may hide a refusal from its caller, but none is counted twice or not at all. */
    String outcome() {
      Snapshot snapshot = rig.scheduler.snapshot();
      long counted = refused(snapshot) - refusedBefore;
      boolean agrees =
          Stream.of(first, second).filter("refused"::equals).count() <= counted
              && counted <= Stream.of(first, second).filter(end -> !end.equals("in")).count();
      return Leftovers.orElse(
          snapshot, agrees ? first + " then " + second : "refusals are miscounted");
    }

    String finish() {
      rig.drain();
      String outcome = outcome();
      BANDED.finish(rig);
      return outcome;
    }

    private static long refused(Snapshot snapshot) {
      Snapshot.GateCount count = snapshot.gates().getLast();
      return count.refusedWaitedTooLong() + count.refusedDraining() + count.refusedFull();
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"in then in", "refused then in"},
      expect = ACCEPTABLE)
  public static class AdmitAgainstExpiry extends InLine {
    public AdmitAgainstExpiry() {
      super(BANDED.borrow(), false, DELAY);
    }

    @Actor
    public void admit() {
      meet();
      play(0);
    }

    @Actor
    public void expire() {
      meet();
      // Past the deadline, one that has had its turn but has not run is refused too.
      rig.advance(DELAY.plusNanos(oneOf(2)));
      rig.expireTimers();
      play(1);
    }

    @Arbiter
    public void ended(L_Result result) {
      result.r1 = finish();
    }
  }

  /** A ranked thread is interrupted, or a computation is cancelled. */
  @JCStressTest
  @State
  @Outcome(
      id = {"in then in", "cancelled then in"},
      expect = ACCEPTABLE)
  public static class AdmitAgainstInterrupt extends InLine {
    public AdmitAgainstInterrupt() {
      super(BANDED.borrow(), oneOf(2) == 0, PATIENCE);
    }

    @Actor
    public void admit() {
      meet();
      play(0);
    }

    @Actor
    public void interrupt() {
      meet();
      Spin.dawdle(11);
      cancelFirst.run();
      play(1);
    }

    @Arbiter
    public void ended(L_Result result) {
      result.r1 = finish();
    }
  }

  /**
   * The drain has no time, so a stop follows it. That cancels a computation, and interrupts a
   * thread that it finds running.
   */
  @JCStressTest
  @State
  @Outcome(id = "(in|refused|interrupted) then (in|refused|cancelled)", expect = ACCEPTABLE)
  public static class AdmitAgainstDrain extends InLine {
    /** Enough for both waiters, though a ranked thread yields once more on an actor. */
    private static final int ROUNDS = 6;

    public AdmitAgainstDrain() {
      super(started(), true, PATIENCE);
      // One is always left. A drain that found no work would wait for workers that nobody plays.
      for (int i = 0; i < ROUNDS; i++) {
        rig.scheduler.submit(Priority.direct(63), () -> {});
      }
    }

    private static Rig started() {
      Rig rig = banded();
      rig.scheduler.start();
      return rig;
    }

    @Actor
    public void admit() {
      meet();
      for (int i = 0; i < ROUNDS; i++) {
        rig.work();
      }
    }

    @Actor
    public void drain() {
      meet();
      // A turn takes far longer than the start of a drain.
      Spin.dawdle(15);
      rig.scheduler.drain(Duration.ZERO);
    }

    @Arbiter
    public void ended(L_Result result) {
      rig.stop();
      try {
        boolean hasEnded = Objects.requireNonNull(firstThread).join(PATIENCE);
        first = wasInterrupted ? "interrupted" : first;
        result.r1 = hasEnded ? outcome() : "stranded";
      } catch (InterruptedException unexpected) {
        throw new IllegalStateException(unexpected);
      }
    }
  }

  /** The ticket stays open, so a drain that says that all has finished has missed it. */
  @JCStressTest
  @State
  @Outcome(
      id = {"refused", "seen"},
      expect = ACCEPTABLE)
  public static class EnterAgainstDrain extends Race {
    private final Rig rig = banded();
    private final Gate gate = Gate.of(rig.scheduler, GATED);
    private Gate.@Nullable Ticket ticket;
    private boolean finished;

    @Actor
    public void enter() {
      rig.slowDownCaller();
      meet();
      try {
        ticket = gate.enter("flow");
        ticket.detach();
      } catch (Gate.Refused draining) {
        ticket = null;
      }
    }

    @Actor
    public void drain() {
      meet();
      finished = rig.scheduler.drain(Duration.ZERO);
    }

    @Arbiter
    public void fate(L_Result result) {
      if (ticket != null) {
        ticket.close();
      }
      rig.stop();
      result.r1 =
          Leftovers.orElse(
              rig.scheduler.snapshot(), ticket == null ? "refused" : finished ? "missed" : "seen");
    }
  }
}
