package duppy.examples.scopes;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.testkit.VirtualScheduler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ScopeSamplesTest {
  @AutoClose private final VirtualScheduler<Priority> s = VirtualScheduler.standard();

  @BeforeEach
  void start() {
    s.start();
  }

  private Callable<String> afterASecond(String text) {
    return () -> {
      s.await(Event.delay(ofSeconds(1)));
      return text;
    };
  }

  @Test
  void aPageTakesAsLongAsItsSlowestPart() throws Exception {
    assertThat(new Storefront(s, afterASecond("a"), afterASecond("b"), () -> "c").page())
        .isEqualTo("abc");
    assertThat(s.now()).isEqualTo(ofSeconds(1));
  }

  @Test
  void aPartThatFailsEndsThePageAtOnce() {
    Callable<String> down =
        () -> {
          throw new IOException("down");
        };
    assertThatThrownBy(new Storefront(s, afterASecond("a"), down, () -> "c")::page)
        .isInstanceOf(IOException.class);
    assertThat(s.now()).isZero();
  }

  @Test
  void advertsThatBlockAreLeftOut() throws Exception {
    try (Scheduler<Priority> real = Scheduler.standard().build()) {
      real.start();
      Storefront front =
          new Storefront(
              real,
              () -> "a",
              () -> "b",
              () -> {
                Thread.sleep(ofDays(1));
                return "c";
              });
      assertThat(front.page()).isEqualTo("ab");
    }
  }

  @Test
  void thePipelineStoresEachRowFourAtATime() throws Exception {
    List<Integer> rows = IntStream.range(0, 100).boxed().toList();
    List<Integer> stored = new ArrayList<>();
    int count =
        Pipeline.process(
            s,
            rows,
            row -> {
              s.await(Event.delay(ofSeconds(1)));
              stored.add(row);
            });
    assertThat(count).isEqualTo(100);
    assertThat(stored).containsExactlyInAnyOrderElementsOf(rows);
    assertThat(s.now()).isEqualTo(ofSeconds(25));
  }

  @Test
  void depositsAddUpInOrder() {
    Account account = new Account(s);
    List<CompletableFuture<Long>> balances = List.of(account.deposit(1), account.deposit(10));
    s.runUntilIdle();
    assertThat(balances).extracting(CompletableFuture::resultNow).containsExactly(1L, 11L);
  }
}
