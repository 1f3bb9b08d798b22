package duppy.integration.scheduler.failures;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import duppy.api.Condition;
import duppy.api.sync.Channel;
import duppy.api.sync.Permits;
import duppy.api.sync.Scope;
import duppy.api.sync.Serial;
import duppy.integration.scheduler.fixtures.OwnJvm;
import duppy.integration.scheduler.fixtures.RankedFixture;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A call that finds the stack full fails, and harms nothing else. */
class FullStackTest extends RankedFixture {
  /** The calls that have returned at the deepest frames, before the stack unwinds for good. */
  private static final int SUCCESSES = 50;

  private int left;
  private int overflows;

  @ParameterizedTest
  @ValueSource(strings = {"-Xint", "-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"})
  void inEachModeOfTheJvm(String mode) throws Exception {
    assertThat(OwnJvm.run(Program.class, "", mode).output()).contains("unharmed");
  }

  static final class Program {
    public static void main(String[] args) throws Exception {
      FullStackTest test = new FullStackTest();
      test.makeEveryCall();
      test.s.close();
      test.broadcastToRankedThreads();
      test.s.close();
      assertThat(test.errors).isEmpty();
      System.out.println("unharmed");
    }
  }

  @Test
  void everyCallFailsWholeOrNotAtAll() throws Exception {
    makeEveryCall();
  }

  private void makeEveryCall() throws Exception {
    start(on("domains:2").maxPending(1_000_000).band(Band.ranks(0, 63).minShare(0.1)));
    AtomicInteger ran = new AtomicInteger();
    Runnable task = ran::incrementAndGet;
    for (Map.Entry<String, Steps> call : calls(task).entrySet()) {
      // Often enough to be compiled, where the JVM compiles.
      int before = System.getProperty("java.vm.info").contains("interpreted") ? 20 : 12_000;
      ran.set(0);
      for (int i = 0; i < before; i++) {
        call.getValue().run();
      }
      nearFullStack(call.getValue());
      until(() -> ran.get() >= before + SUCCESSES && s.snapshot().counts().isEmpty());
      assertThat(ran).as(call.getKey()).hasValue(before + SUCCESSES);
      until(() -> s.snapshot().bands().getFirst().pending() == 0);
    }
    assertThat(s.drain(ofSeconds(10))).isTrue();
  }

  /** Each runs {@code task} once if it returns, and otherwise never. */
  private Map<String, Steps> calls(Runnable task) {
    Serial serial = Serial.of(s, direct(5));
    Executor executor = s.executor(threaded(5));
    Map<String, Steps> calls = new LinkedHashMap<>();
    calls.put("execute", () -> s.execute(immediate(), task));
    calls.put("submit", () -> s.submit(direct(5), task));
    calls.put("schedule", () -> s.schedule(direct(5), ofMillis(1), task));
    calls.put("serial", () -> serial.execute(task));
    calls.put("executor", () -> executor.execute(task));
    calls.put("launch", () -> s.launch(direct(5), task::run));
    calls.put("scope", () -> Scope.run(s, scope -> scope.launch(direct(5), task::run)));
    calls.put("thread", () -> s.threadFactory(direct(5)).newThread(task).start());
    return calls;
  }

  @Test
  void aWakeUpThatFailsLeavesItsWaiterWaiting() throws Exception {
    start("domains:2");
    Permits permits = Permits.of(s, 0);
    Channel<String> channel = Channel.bounded(s, 0);
    for (int i = 0; i <= SUCCESSES; i++) {
      s.launch(direct(5), permits::acquire);
      s.launch(direct(5), channel::receive);
    }
    awaitWaiting(2 * SUCCESSES + 2);
    for (Steps wake : List.<Steps>of(permits::release, () -> channel.trySend("sent"))) {
      wake.run();
      nearFullStack(wake);
    }
    assertThat(s.drain(ofSeconds(10))).isTrue();
  }

  @Test
  void aBroadcastWakesEveryRankedThreadOrNone() throws Exception {
    broadcastToRankedThreads();
  }

  private void broadcastToRankedThreads() throws Exception {
    start("domains:2");
    Condition[] conditions = new Condition[SUCCESSES + 1];
    Arrays.setAll(conditions, _ -> s.condition());
    AtomicBoolean ready = new AtomicBoolean();
    Thread[] threads = new Thread[2 * conditions.length];
    Arrays.setAll(threads, i -> waiting(direct(5), () -> conditions[i / 2].await(ready::get)));
    ready.set(true);
    conditions[SUCCESSES].broadcast();
    nearFullStack(() -> conditions[left - 1].broadcast());
    until(() -> Arrays.stream(threads).noneMatch(Thread::isAlive));
  }

  @Test
  void aRankedThreadThatIsUnparkedGoesOn() throws Exception {
    start("domains:2");
    Thread[] threads = new Thread[SUCCESSES + 1];
    Arrays.setAll(threads, _ -> waiting(direct(5), LockSupport::park));
    LockSupport.unpark(threads[SUCCESSES]);
    nearFullStack(() -> {
      requireRoomForTheJdk(40);
      LockSupport.unpark(threads[left - 1]);
    });
    joinAll(threads);
  }

  /** The JDK loses any virtual thread whose unpark overflows before it reaches the scheduler. */
  private static int requireRoomForTheJdk(int frames) {
    return frames == 0 ? 0 : 1 + requireRoomForTheJdk(frames - 1);
  }

  /** Calls it at each depth, from a full stack upwards, until it has returned often enough. */
  private void nearFullStack(Steps call) throws InterruptedException {
    left = SUCCESSES;
    overflows = 0;
    Thread.ofPlatform().stackSize(300_000).start(unchecked(() -> descend(call))).join();
    assertThat(left).isZero();
    assertThat(overflows).isPositive();
  }

  @SuppressWarnings("InfiniteRecursion") // It is there to fill the stack.
  private void descend(Steps call) throws Exception {
    try {
      descend(call);
    } catch (StackOverflowError full) {
      // The frame above has a little more room.
    }
    try {
      if (left > 0) {
        call.run();
        left--;
      }
    } catch (StackOverflowError full) {
      overflows++;
    }
  }
}
