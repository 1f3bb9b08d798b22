package duppy.integration.scheduler.lifecycle;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.integration.scheduler.fixtures.BothEngines;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Nothing is kept that nobody can use. */
@Timeout(30)
class LeftoversTest extends BothEngines {
  private AutoCloseable resource(String name) {
    return () -> trace.add(name + " closed");
  }

  @Test
  void whatACancelledCallReturnsIsClosed() {
    start("domains:1");
    Latch function = latch();
    Computation<?> caller =
        s.spawn(
            direct(0), () -> s.call(threaded(0), () -> function.pass() ? resource("it") : null));
    function.awaitArrival();
    caller.cancel();
    function.open();
    assertThatThrownBy(caller::join).isInstanceOf(CancellationException.class);
    assertThat(trace).containsExactly("it closed");
  }

  @Test
  void whatACallReturnedJustBeforeTheCancelIsClosed() {
    start("domains:1");
    Latch worker = latch();
    Computation<?> caller =
        s.spawn(
            direct(5),
            () ->
                s.call(
                    direct(5),
                    () -> {
                      s.submit(direct(0), worker::pass);
                      return resource("it");
                    }));
    worker.awaitArrival();
    caller.cancel();
    worker.open();
    assertThatThrownBy(caller::join).isInstanceOf(CancellationException.class);
    assertThat(trace).containsExactly("it closed");
  }

  @Test
  void whatACancelledComputationReturnsIsClosedAndWhatIsDeliveredIsNot() {
    start("domains:1");
    s.spawn(direct(0), () -> s.call(threaded(0), () -> resource("delivered"))).join();
    Latch body = latch();
    Computation<?> cancelled = s.spawn(threaded(0), () -> body.pass() ? resource("lost") : null);
    body.awaitArrival();
    cancelled.cancel();
    body.open();
    assertThatThrownBy(cancelled::join).isInstanceOf(CancellationException.class);
    assertThat(trace).containsExactly("lost closed");
  }
}
