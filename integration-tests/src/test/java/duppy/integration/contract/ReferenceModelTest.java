package duppy.integration.contract;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Execution;
import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.integration.contract.ReferenceWorker.Plan;
import duppy.testkit.VirtualScheduler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** Random programs give the same trace on the engine, in virtual time, as on a simple model. */
class ReferenceModelTest {
  private static final String SEED = "20240229";

  record Step(Plan plan, int thenAdvanceMillis) {}

  record Work(int rank, int millis) {}

  @Property(seed = SEED, tries = 400, edgeCases = EdgeCasesMode.NONE)
  void oneWorkerDispatchesAndKeepsTimeAsTheModelDoes(
      @ForAll("programs") List<Step> program, @ForAll long seed) {
    ReferenceWorker model = new ReferenceWorker();
    List<String> trace = new ArrayList<>();
    List<Handle> handles = new ArrayList<>();
    try (var s = VirtualScheduler.of(Scheduler.standard(), seed)) {
      s.start();
      for (Step step : program) {
        model.add(step.plan);
        add(s, step.plan, handles, trace);
        if (step.thenAdvanceMillis >= 0) {
          model.advance(step.thenAdvanceMillis);
          s.advance(ofMillis(step.thenAdvanceMillis));
          assertThat(trace).isEqualTo(model.trace);
        }
      }
      model.advance(100);
      s.advance(ofMillis(100));
    }
    assertThat(trace).isNotEmpty().isEqualTo(model.trace);
  }

  private static void add(
      Scheduler<Priority> s, Plan plan, List<Handle> handles, List<String> trace) {
    int number = handles.size();
    Runnable body =
        () -> {
          boolean cancels = plan.victim() < handles.size() && handles.get(plan.victim()).cancel();
          trace.add(ReferenceWorker.line(number, s.now().toMillis(), cancels));
          plan.children().forEach(child -> add(s, child, handles, trace));
        };
    handles.add(s.schedule(plan.priority(), ofMillis(plan.delayMillis()), body));
  }

  /** Direct work is limited by the workers, and Threaded work by the slots. */
  @Property(seed = SEED, tries = 150, edgeCases = EdgeCasesMode.NONE)
  void slowWorkStartsByRankThenAgeAsSoonAsThereIsRoom(
      @ForAll("workloads") List<Work> load,
      @ForAll boolean isThreaded,
      @ForAll @IntRange(min = 1, max = 4) int workers,
      @ForAll @IntRange(min = 1, max = 4) int slots,
      @ForAll long seed) {
    long[] starts = new long[load.size()];
    try (var s =
        VirtualScheduler.of(
            Scheduler.standard().pool("domains:" + workers).maxBlocking(slots), seed)) {
      for (int i = 0; i < load.size(); i++) {
        int age = i;
        Work work = load.get(age);
        starts[age] = -1;
        s.submit(
            isThreaded ? threaded(work.rank) : direct(work.rank),
            () -> {
              starts[age] = s.now().toMillis();
              s.spend(ofMillis(work.millis));
            });
      }
      s.start();
      s.advance(ofSeconds(1));
    }
    assertThat(starts).isEqualTo(expectedStarts(load, isThreaded ? slots : workers));
  }

  private static long[] expectedStarts(List<Work> load, int places) {
    Queue<Long> freeAt = new PriorityQueue<>(Collections.nCopies(places, 0L));
    long[] starts = new long[load.size()];
    for (int age :
        IntStream.range(0, load.size())
            .boxed()
            .sorted(Comparator.comparingInt(i -> load.get(i).rank))
            .toList()) {
      starts[age] = freeAt.remove();
      freeAt.add(starts[age] + load.get(age).millis);
    }
    return starts;
  }

  @Provide
  Arbitrary<List<Step>> programs() {
    return Combinators.combine(plans(2), Arbitraries.of(-1, -1, -1, 0, 1, 4))
        .as(Step::new)
        .list()
        .ofMinSize(1)
        .ofMaxSize(25);
  }

  @Provide
  Arbitrary<List<Work>> workloads() {
    return Combinators.combine(ranks(), Arbitraries.integers().between(1, 9))
        .as(Work::new)
        .list()
        .ofMinSize(1)
        .ofMaxSize(15);
  }

  private static Arbitrary<Plan> plans(int depth) {
    return Combinators.combine(
            Combinators.combine(Arbitraries.of(Execution.IMMEDIATE, Execution.DIRECT), ranks())
                .as(Priority::new),
            Arbitraries.of(0, 0, 0, 1, 2, 5, 30),
            Arbitraries.integers().between(0, 80),
            depth == 0 ? Arbitraries.just(List.<Plan>of()) : plans(depth - 1).list().ofMaxSize(2))
        .as(Plan::new);
  }

  private static Arbitrary<Integer> ranks() {
    return Arbitraries.of(0, 1, 31, 32, 63);
  }
}
