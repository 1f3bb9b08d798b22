package duppy.integration.scheduler.ranked;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Within a rank, what has begun goes first. */
@Timeout(20)
@ParameterizedClass
@ValueSource(strings = {"domains:1", "domains:2"})
class RankedOrderTest extends RankedLoadFixture {
  private static final int BACKLOG = 3_000;
  private static final int CALLS = 10;

  @Parameter String pool;

  /** Such is the I/O thread of a shared client that a bulk request was the first to use. */
  @ParameterizedTest
  @EnumSource(names = {"STARTED", "RESCHEDULED"})
  void aBulkThreadThatServesUrgentCallsDoesNotWaitOutTheBacklog(Arrival arrival) throws Exception {
    start(pool);
    BlockingQueue<Integer> calls = new LinkedBlockingQueue<>();
    BlockingQueue<Integer> replies = new LinkedBlockingQueue<>();
    waiting(
        BULK,
        () -> {
          for (int i = 0; i < CALLS; i++) {
            replies.add(calls.take());
          }
        });
    Load bulk = backlog(BACKLOG, arrival, () -> compute(MILLI));
    Steps call =
        () -> {
          for (int i = 0; i < CALLS; i++) {
            calls.add(i);
            replies.take();
          }
        };
    assertThat(riseDuring(bulk.begun::get, call)).isLessThan(BACKLOG / 3);
  }

  /** The tree has 1,111 parents, which may all wait at once, and 10,000 leaves, which need not. */
  @Test
  void theLeavesOfATreeStayUnstartedUntilTheirParentCanTakeTheirResult() throws Exception {
    start(pool);
    Load tree = new Load();
    BlockingQueue<Integer> sum = new SynchronousQueue<>();
    countLeaves(tree, 4, sum);
    assertThat(sum.take()).isEqualTo(10_000);
    assertThat(tree.mostAtOnce).hasValueLessThan(3_000);
  }

  private void countLeaves(Load tree, int depth, BlockingQueue<Integer> parent) {
    Steps node =
        () -> {
          BlockingQueue<Integer> children = new SynchronousQueue<>();
          int width = depth == 0 ? 0 : 10;
          for (int i = 0; i < width; i++) {
            countLeaves(tree, depth - 1, children);
          }
          int leaves = depth == 0 ? 1 : 0;
          for (int i = 0; i < width; i++) {
            leaves += children.take();
          }
          parent.put(leaves);
        };
    ranked(BULK, () -> tree.run(node));
  }

  @ParameterizedTest
  @EnumSource
  void aBandCountsTheWaitOfABacklogThatWokenThreadsPass(Arrival arrival) {
    start(on(pool).band(Band.ranks(40, 63).maxWait(ofMillis(200))));
    Load bulk = backlog(BACKLOG, arrival, () -> compute(MILLI));
    ranked(
        BULK,
        () -> {
          while (!bulk.over.get()) {
            Thread.sleep(1);
          }
        });
    until(() -> !s.admits(BULK) || bulk.begun.get() == BACKLOG);
    assertThat(bulk.begun).hasValueLessThan(BACKLOG);
  }
}
