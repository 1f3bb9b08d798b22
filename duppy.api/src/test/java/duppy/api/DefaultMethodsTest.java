package duppy.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A default that stands in for real work lets a class that forwards calls lose it unnoticed. */
class DefaultMethodsTest {
  @Test
  void onlyShorthandsForOtherMethodsHaveDefaults() {
    Stream<Method> methods =
        Stream.of(Scheduler.class, Scheduler.Builder.class, Snapshot.class, SchedulerMXBean.class)
            .flatMap(type -> Stream.of(type.getMethods()));

    assertThat(methods.filter(Method::isDefault).map(Method::getName))
        .containsExactlyInAnyOrder("execute", "every", "launch", "ready", "waiting", "running");
  }
}
