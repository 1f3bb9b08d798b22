package duppy.integration.contract;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Pool;
import duppy.api.Priority;
import duppy.testkit.contract.PoolContract;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each pool differs from a sound one by one mistake, which the named check must catch. */
class BrokenPoolsTest {
  private enum Fault {
    NONE,
    BLANK_NAME,
    FICKLE_PREDICATE,
    LOCK_OWNED_BY_A_THREAD,
    NO_RELEASE,
    NO_EXCLUSION,
    SWALLOWED_INTERRUPT,
    TOO_FEW_RANKS,
    GROWTH_NEEDS_THE_TURN,
    GROWTH_THROWS
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        Arguments.of(Fault.BLANK_NAME, "hasAName", "blank"),
        Arguments.of(Fault.FICKLE_PREDICATE, "predicatesGiveTheSameAnswer", "Accepting"),
        Arguments.of(Fault.LOCK_OWNED_BY_A_THREAD, "leaveMayCome", "IllegalMonitorState"),
        Arguments.of(Fault.NO_RELEASE, "computationsMove", "Still waiting"),
        Arguments.of(Fault.NO_EXCLUSION, "oneBodyTooMany", "more than the pool claims"),
        Arguments.of(Fault.SWALLOWED_INTERRUPT, "hooksNeitherHeed", "cleared"),
        Arguments.of(Fault.SWALLOWED_INTERRUPT, "aComputationMayPark", "interrupt was lost"),
        Arguments.of(Fault.TOO_FEW_RANKS, "eachPriorityRuns", "IndexOutOfBounds"),
        Arguments.of(Fault.GROWTH_NEEDS_THE_TURN, "answersQuestions", "Still waiting"),
        Arguments.of(Fault.GROWTH_THROWS, "growsExactly", "UnsupportedOperation"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void theSuiteFailsTheBrokenPoolAndPassesItsSoundTwin(Fault fault, String check, String complaint)
      throws Throwable {
    Duration patience = complaint.equals("Still waiting") ? ofMillis(300) : ofSeconds(20);
    assertThatThrownBy(() -> run(check, fault, patience)).hasStackTraceContaining(complaint);
    run(check, Fault.NONE, ofSeconds(20));
  }

  private static void run(String check, Fault fault, Duration limit) throws Throwable {
    PoolContract contract =
        new PoolContract() {
          @Override
          protected Pool<Priority> newPool() {
            return new FaultyPool(fault);
          }

          @Override
          protected int mostBodiesAtOnce() {
            return 1;
          }

          @Override
          protected Duration patience() {
            return limit;
          }
        };
    contract
        .poolContract()
        .flatMap(group -> ((DynamicContainer) group).getChildren())
        .filter(test -> test.getDisplayName().startsWith(check))
        .map(DynamicTest.class::cast)
        .toList()
        .getLast()
        .getExecutable()
        .execute();
  }

  private static final class FaultyPool implements Pool<Priority> {
    private final Fault fault;
    private final Semaphore turn = new Semaphore(1);
    private final ReentrantLock lock = new ReentrantLock();
    private final AtomicInteger questions = new AtomicInteger();
    private final int[] runsByRank;

    FaultyPool(Fault fault) {
      this.fault = fault;
      runsByRank = new int[fault == Fault.TOO_FEW_RANKS ? 63 : 64];
    }

    @Override
    public String name() {
      return fault == Fault.BLANK_NAME ? " " : "faulty";
    }

    @Override
    public List<Predicate<? super Priority>> workers() {
      return List.of(
          Pool.acceptAll(),
          _ -> fault != Fault.FICKLE_PREDICATE || questions.incrementAndGet() % 2 == 0);
    }

    @Override
    @SuppressWarnings("LockNotBeforeTry")
    public void enter(Priority priority, int rank) {
      switch (fault) {
        case LOCK_OWNED_BY_A_THREAD -> lock.lock();
        case NO_EXCLUSION -> {}
        default -> turn.acquireUninterruptibly();
      }
      if (fault == Fault.SWALLOWED_INTERRUPT) {
        Thread.interrupted();
      }
      runsByRank[rank]++;
    }

    @Override
    public void leave(Priority priority) {
      switch (fault) {
        case LOCK_OWNED_BY_A_THREAD -> lock.unlock();
        case NO_RELEASE -> {}
        default -> turn.release();
      }
    }

    @Override
    public boolean shouldGrow(int workers) {
      if (fault == Fault.GROWTH_THROWS) {
        throw new UnsupportedOperationException();
      }
      if (fault == Fault.GROWTH_NEEDS_THE_TURN) {
        turn.acquireUninterruptibly();
        turn.release();
      }
      return false;
    }
  }
}
