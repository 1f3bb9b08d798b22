package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Async;
import duppy.api.Condition;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Task;
import duppy.api.ivar.IVar;
import duppy.stress.rig.Parked;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** What a thread did before it released some code happens-before that code. */
public final class Visibility {
  private Visibility() {}

  /**
   * One actor writes a plain field and releases a body, which the other runs and which reads it.
   */
  abstract static class Edge extends Race {
    final Rig rig = Rigs.ONE_WORKER.borrow();
    int written;
    int seen = -1;

    void read() {
      seen = written;
    }

    void publish(Runnable release) {
      meet();
      written = 1;
      release.run();
      rig.done();
    }

    void observe() {
      meet();
      // An early read invites the compiler to use its value again.
      seen = written - 2;
      rig.workUntilDone();
    }

    int finish() {
      Rigs.ONE_WORKER.finish(rig);
      return seen;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "1", expect = ACCEPTABLE)
  public static class Add extends Edge {
    private final Priority priority = eitherQueue();
    private final boolean timed = oneOf(2) == 0;

    @Actor
    public void add() {
      publish(() -> {
        rig.scheduler.schedule(priority, timed ? DELAY : Duration.ZERO, this::read);
        rig.advance(DELAY);
      });
    }

    @Actor
    public void work() {
      observe();
    }

    @Arbiter
    public void seen(I_Result result) {
      result.r1 = finish();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "1", expect = ACCEPTABLE)
  public static class Resume extends Edge {
    private final Parked parked = new Parked(rig, eitherQueue(), this::read);

    @Actor
    public void resume() {
      publish(parked::resume);
    }

    @Actor
    public void work() {
      observe();
    }

    @Arbiter
    public void seen(I_Result result) {
      result.r1 = finish();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "1", expect = ACCEPTABLE)
  public static class Signal extends Edge {
    private final Condition condition = rig.scheduler.condition();
    private int looks;

    public Signal() {
      // The predicate reads nothing that the signaller writes, so only the signal orders the two.
      rig.scheduler.spawn(
          eitherQueue(),
          () -> {
            condition.await(() -> ++looks > 1);
            read();
            return true;
          });
      rig.work();
    }

    @Actor
    public void signal() {
      publish(condition::signal);
    }

    @Actor
    public void work() {
      observe();
    }

    @Arbiter
    public void seen(I_Result result) {
      result.r1 = finish();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "1", expect = ACCEPTABLE)
  public static class WakeUp extends Edge {
    private final Async async =
        rig.scheduler.async(
            eitherQueue(),
            () -> {
              read();
              return Optional.empty();
            });

    public WakeUp() {
      // A wake-up that finds the task ready already goes through no queue.
      if (oneOf(2) == 0) {
        async.wakeUp();
      }
    }

    @Actor
    public void wakeUp() {
      publish(async::wakeUp);
    }

    @Actor
    public void work() {
      meet();
      rig.workUntilDone();
    }

    @Arbiter
    public void seen(I_Result result) {
      result.r1 = finish();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "1", expect = ACCEPTABLE)
  public static class Fill extends Edge {
    private final IVar<Integer> cell = IVar.on(Runnable::run);

    @Actor
    public void fill() {
      publish(() -> cell.fill(0));
    }

    @Actor
    public void work() {
      rig.scheduler.add(
          Task.of(
              eitherQueue(),
              List.of(Event.filled(cell)),
              _ -> {
                read();
                return List.of();
              }));
      observe();
    }

    @Arbiter
    public void seen(I_Result result) {
      result.r1 = finish();
    }
  }
}
