package duppy.pool.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import duppy.api.Pool;
import duppy.pool.threads.internal.ThreadsProvider;
import java.util.Collections;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadsTest {
  private static Pool<Integer> parse(String arguments) {
    return new ThreadsProvider().create(arguments, Integer::intValue);
  }

  @Test
  void itsWorkersRunThreadedTasksInPlace() {
    Pool<Integer> pool = parse("1024");

    assertThat(pool.name()).isEqualTo("threads");
    assertThat(pool.runsThreadedInPlace()).isTrue();
    assertThat(pool.workers()).hasSize(1024).containsOnly(Pool.acceptAll());
  }

  @Test
  void withNoArgumentEachCoreGetsAWorker() {
    assertThat(parse("").workers()).hasSize(Runtime.getRuntime().availableProcessors());
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "1025", "999999999", "99999999999", "-2", "2,2"})
  void refusesACountItCannotHave(String count) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parse(count))
        .withMessageContainingAll(count, "1 to 1024");
  }

  @Test
  void hasSixtyFourSelectiveWorkersAtMost() {
    Predicate<String> selective = String::isEmpty;

    assertThat(Threads.of(Collections.nCopies(64, selective)).workers()).hasSize(64);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Threads.of(Collections.nCopies(65, selective)))
        .withMessageContainingAll("64 at most", "not 65");
  }
}
