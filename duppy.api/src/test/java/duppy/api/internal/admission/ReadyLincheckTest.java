package duppy.api.internal.admission;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import duppy.api.Execution;
import duppy.api.Pool;
import duppy.api.Priority;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.platform.SpinLock;
import duppy.api.internal.queue.ImmediateQueue;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.PriorityLevel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.junit.jupiter.api.Test;

/** Explores interleavings of three threads, and checks each against a plain sequential model. */
public class ReadyLincheckTest {
  private static final List<Priority> PRIORITIES =
      List.of(Priority.direct(0), Priority.direct(1), Priority.threaded(1), Priority.threaded(0));

  /** The second worker refuses rank 0, so there are two partitions. */
  public static Partitions twoPartitions(BandAccount... bands) {
    record Selective(String name, List<Predicate<? super Object>> workers)
        implements Pool<Object> {}
    return new Partitions(
        new Selective(
            "selective", List.of(_ -> true, priority -> ((Priority) priority).rank() > 0)),
        priority -> ((Priority) priority).rank(),
        priority -> ((Priority) priority).execution(),
        List.of(bands));
  }

  @Test
  void rankedJobsLeaveByRankAndThenAge() {
    options(OrderModel.class).check(Order.class);
  }

  @Test
  void aThreadedJobLeavesOnlyWithASlot() {
    // Among all the operations, a random scenario seldom has two takes meet at the last slot.
    options(BudgetModel.class).actorsBefore(0).iterations(3).check(LastSlot.class);
    options(BudgetModel.class).check(Budget.class);
  }

  @Test
  void aBatchIsEveryJobPushedSoFarOldestFirst() {
    options(BatchesModel.class).check(Batches.class);
  }

  private static ModelCheckingOptions options(Class<?> model) {
    return new ModelCheckingOptions()
        .sequentialSpecification(model)
        // A counted pause touches nothing shared, and is long enough to pass for a livelock.
        .addGuarantee(forClasses(SpinLock.class.getName()).methods("stayAway").ignore())
        .threads(3)
        .actorsPerThread(2)
        .actorsBefore(1)
        .actorsAfter(2)
        .iterations(8)
        .invocationsPerIteration(60);
  }

  public static final class Numbered extends Job {
    public final int number;

    public Numbered(int number, PriorityLevel level) {
      super(number, level);
      this.number = number;
    }

    @Override
    public void run() {
      throw new AssertionError("A queue runs nothing.");
    }

    public static Integer numberOf(Job job) {
      return job == null ? null : ((Numbered) job).number;
    }
  }

  /** A job's number picks its priority. Jobs that are there from the start have high numbers. */
  private static Priority priorityOf(int number) {
    return PRIORITIES.get(number % PRIORITIES.size());
  }

  public abstract static class Queued {
    private final Partitions partitions = twoPartitions();
    final Chooser queue;

    Queued(int slots, boolean budgeted) {
      queue = new Chooser(partitions, slots, budgeted, new FakeWorkers(2));
      // Makes both partitions now, which keeps the search short.
      job(0);
      job(1);
    }

    final Job job(int number) {
      return new Numbered(number, partitions.levelOf(priorityOf(number)));
    }
  }

  /** The model: a list by age, searched from end to end. */
  public abstract static class Listed {
    final List<Integer> jobs = new ArrayList<>();

    final Integer best(int worker, boolean slotIsFree) {
      Integer best = null;
      for (Integer job : jobs) {
        int rank = priorityOf(job).rank();
        if ((worker == 0 || rank > 0)
            && (slotIsFree || !isThreaded(job))
            && (best == null || rank < priorityOf(best).rank())) {
          best = job;
        }
      }
      return best;
    }

    final boolean remove(Integer job) {
      return jobs.removeIf(each -> each.equals(job));
    }

    static boolean isThreaded(Integer job) {
      return job != null && priorityOf(job).execution() == Execution.THREADED;
    }
  }

  public static class Order extends Queued {
    private final Job cancellable = job(101);

    public Order() {
      super(1, false);
      queue.add(cancellable, false);
      queue.add(job(105), false);
    }

    @Operation
    public void add(@Param(gen = IntGen.class, conf = "0:7") int number) {
      queue.add(job(number), false);
    }

    @Operation
    public Integer take(@Param(gen = IntGen.class, conf = "0:1") int worker) {
      return Numbered.numberOf(queue.take(worker, 0));
    }

    @Operation
    public boolean remove() {
      return queue.remove(cancellable);
    }
  }

  public static class OrderModel extends Listed {
    public OrderModel() {
      jobs.addAll(List.of(101, 105));
    }

    public void add(int number) {
      jobs.add(number);
    }

    public Integer take(int worker) {
      Integer best = best(worker, true);
      remove(best);
      return best;
    }

    public boolean remove() {
      return remove(101);
    }
  }

  /** Begins with two slots, one of them held, and two jobs that want the other. */
  public static class LastSlot extends Queued {
    public LastSlot() {
      super(2, true);
      queue.add(job(102), false);
      queue.take(0, 0);
      queue.add(job(106), false);
      queue.add(job(110), false);
    }

    @Operation
    public Integer take() {
      return Numbered.numberOf(queue.take(0, 0));
    }

    @Operation(runOnce = true)
    public void returnSlot() {
      queue.returnSlot();
    }

    @Operation
    public int slotsInUse() {
      return queue.slots.inUse();
    }
  }

  public static class Budget extends LastSlot {
    @Operation
    public void add(@Param(gen = IntGen.class, conf = "1:3") int number) {
      queue.add(job(number), false);
    }

    @Operation
    public Integer takeKeepingSlot() {
      return Numbered.numberOf(queue.takeKeepingSlot(0, null, false, 0));
    }

    @Operation
    public void reserve() {
      queue.changeSlots(1);
    }

    @Operation(runOnce = true)
    public void unreserve() {
      queue.changeSlots(-1);
    }
  }

  public static class BudgetModel extends Listed {
    private int slots = 2;
    private int inUse = 1;

    public BudgetModel() {
      jobs.addAll(List.of(106, 110));
    }

    public void add(int number) {
      jobs.add(number);
    }

    public Integer take() {
      Integer best = best(0, inUse < slots);
      remove(best);
      inUse += isThreaded(best) ? 1 : 0;
      return best;
    }

    public Integer takeKeepingSlot() {
      Integer best = best(0, true);
      return inUse <= slots && isThreaded(best) && remove(best) ? best : null;
    }

    public void returnSlot() {
      inUse--;
    }

    public void reserve() {
      slots++;
    }

    public void unreserve() {
      slots--;
    }

    public int slotsInUse() {
      return inUse;
    }
  }

  public static class Batches {
    private final ImmediateQueue queue = new ImmediateQueue();

    @Operation
    public boolean push(int number) {
      return queue.push(new Numbered(number, null));
    }

    @Operation
    public String takeAll() {
      List<Integer> batch = new ArrayList<>();
      ImmediateQueue.forEach(queue.takeAll(null), job -> batch.add(Numbered.numberOf(job)));
      return batch.toString();
    }

    @Operation
    public boolean isEmpty() {
      return queue.isEmpty();
    }
  }

  public static class BatchesModel {
    private final List<Integer> jobs = new ArrayList<>();

    public boolean push(int number) {
      jobs.add(number);
      return jobs.size() == 1;
    }

    public String takeAll() {
      String batch = jobs.toString();
      jobs.clear();
      return batch;
    }

    public boolean isEmpty() {
      return jobs.isEmpty();
    }
  }
}
