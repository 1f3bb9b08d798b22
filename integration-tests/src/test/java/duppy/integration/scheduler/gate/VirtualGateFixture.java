package duppy.integration.scheduler.gate;

import static duppy.api.Priority.direct;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Snapshot;
import duppy.api.sync.Gate;
import duppy.testkit.VirtualScheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;

/** Requests that are computations, come at rank 10, and enter a gate of rank 40 in virtual time. */
abstract class VirtualGateFixture {
  static final Priority ARRIVAL = direct(10);
  static final Priority BULK = direct(40);
  static final Band BAND = Band.ranks(40, 49);

  final List<String> trace = new ArrayList<>();
  VirtualScheduler<Priority> s;
  Gate gate;

  void start(int workers, Band band) {
    s = VirtualScheduler.of(Scheduler.standard().pool("domains:" + workers).band(band), 7);
    s.start();
    gate = Gate.of(s, BULK);
  }

  @AfterEach
  void stop() {
    s.stop();
  }

  /** Notes the name when it goes in, or the name and the reason when it is refused. */
  void requestBy(String name, Supplier<Gate.Ticket> enter, Runnable work) {
    s.launch(
        ARRIVAL,
        () -> {
          try (var _ = enter.get()) {
            trace.add(name);
            work.run();
          } catch (Gate.Refused refused) {
            trace.add(name + " " + refused.reason() + " at " + s.now().toMillis());
          }
        });
  }

  void request(String name, Object flow, Runnable work) {
    requestBy(name, () -> gate.enter(flow), work);
  }

  Runnable computing(long millis) {
    return () -> s.spend(ofMillis(millis));
  }

  Runnable sleeping(long millis) {
    return () -> s.await(Event.delay(ofMillis(millis)));
  }

  /** Computes in slices, between which its worker sees to more urgent work. */
  Runnable slicing(long millis) {
    return () -> {
      for (int i = 0; i < millis; i++) {
        s.spend(ofMillis(1));
        s.reschedule(BULK);
      }
    };
  }

  Snapshot.GateCount counts() {
    return s.snapshot().gates().getLast();
  }

  void assertNothingIsCounted() {
    assertThat(s.snapshot().bands()).allMatch(band -> band.pending() == 0);
    assertThat(s.snapshot().gates())
        .allMatch(each -> each.inside() + each.waiting() + each.waitingForPermits() == 0)
        .allMatch(each -> each.heaviestFlows().isEmpty());
  }
}
