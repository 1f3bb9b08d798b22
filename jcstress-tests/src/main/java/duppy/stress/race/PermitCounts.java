package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.sync.Permits;
import duppy.pool.domains.Domains;
import duppy.stress.rig.Leftovers;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** However a release races, there are as many permits afterwards as there should be. */
public final class PermitCounts {
  private static final Priority BULK = Priority.direct(5);
  private static final Rigs BANDED = new Rigs(() -> Rig.of(Domains.of(2), Band.ranks(5, 5)));

  private PermitCounts() {}

  /** Both of two permits are held. A waiter keeps the one that it gets. */
  abstract static class AllHeld extends Race {
    final Rig rig = BANDED.borrow();
    final Permits permits = Permits.of(rig.scheduler, 2);
    private final Queue<Boolean> ends = new ConcurrentLinkedQueue<>();

    AllHeld() {
      takeFree();
    }

    void addWaiter(Duration timeout) {
      rig.scheduler.launch(BULK, () -> ends.add(permits.tryAcquire(timeout)));
      rig.work();
    }

    private long takeFree() {
      return Stream.generate(permits::tryAcquire).limit(10).takeWhile(taken -> taken).count();
    }

    long served() {
      rig.drain();
      return ends.stream().filter(acquired -> acquired).count();
    }

    /** Gives back the permit that is still held, and counts them all. */
    String finish(int expected, String outcome) {
      permits.release();
      long found = served() + takeFree();
      String checked = Leftovers.orElse(rig.scheduler.snapshot(), outcome);
      BANDED.finish(rig);
      return found < expected ? "lost" : found > expected ? "doubled" : checked;
    }
  }

  /** The waiter that times out runs on the other worker, and one waits behind it. */
  @JCStressTest
  @State
  @Outcome(id = "1 served", expect = ACCEPTABLE)
  public static class ReleaseAgainstLeaving extends AllHeld {
    public ReleaseAgainstLeaving() {
      addWaiter(DELAY);
      addWaiter(Duration.ofHours(1));
    }

    @Actor
    public void release() {
      meet();
      permits.release();
    }

    @Actor
    public void timeOut() {
      rig.advance(DELAY);
      meet();
      rig.expireTimers();
      rig.work(1);
    }

    @Arbiter
    public void count(L_Result result) {
      result.r1 = finish(2, served() + " served");
    }
  }

  /** With no waiter and no reserve, the release takes no lock. */
  @JCStressTest
  @State
  @Outcome(
      id = {"cut", "raised"},
      expect = ACCEPTABLE)
  public static class ReleaseAgainstResize extends AllHeld {
    private final int size = oneOf(2) == 0 ? 1 : 3;

    public ReleaseAgainstResize() {
      if (oneOf(4) == 0) {
        addWaiter(Duration.ofHours(1));
      } else {
        // Makes the line, which would otherwise take longer than the race.
        permits.resize(2);
      }
    }

    @Actor
    public void release() {
      meet();
      permits.release();
    }

    @Actor
    public void resize() {
      meet();
      permits.resize(size);
    }

    @Arbiter
    public void count(L_Result result) {
      result.r1 = finish(size, size == 1 ? "cut" : "raised");
    }
  }
}
