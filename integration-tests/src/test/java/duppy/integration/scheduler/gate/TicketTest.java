package duppy.integration.scheduler.gate;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ZERO;
import static java.util.concurrent.CompletableFuture.runAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import duppy.api.Band;
import duppy.api.Cancelled;
import duppy.api.Priority;
import duppy.api.Snapshot;
import duppy.api.sync.Gate;
import duppy.api.sync.Gate.Refused;
import duppy.api.sync.Gate.Ticket;
import duppy.integration.scheduler.fixtures.EachCaller;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a ticket does to the priority and the count of a caller that begins at rank 10. */
class TicketTest extends EachCaller {
  private Gate bulk;

  @BeforeEach
  void start() {
    start(on("domains:2").band(Band.ranks(10, 19)).band(Band.ranks(40, 49).maxPending(1)));
    bulk = gateOf(direct(40));
  }

  private Gate gateOf(Priority priority) {
    return Gate.of(s, priority);
  }

  private List<Long> pending() {
    return s.snapshot().bands().stream().map(Snapshot.BandCount::pending).toList();
  }

  private void noteState() {
    trace.add(s.currentPriority().map(Object::toString).orElse("none") + pending());
  }

  private void run(Steps steps) {
    begin(
            () -> {
              steps.run();
              return true;
            })
        .value();
  }

  @Test
  void theCallerHasTheGatesPriorityAndIsCountedOnce() {
    run(() -> {
      Ticket ticket = bulk.enter("a", ZERO);
      noteState();
      s.reschedule(direct(12));
      noteState();
      ticket.close();
      noteState();
      ticket.close();
      noteState();
    });
    assertThat(trace)
        .containsExactly(
            "direct(40)[0, 1]", "direct(12)[0, 1]", "direct(10)[1, 0]", "direct(10)[1, 0]");
    until(() -> pending().equals(List.of(0L, 0L)));
  }

  @Test
  void aThreadedGateMovesTheCallerIntoASlotAndBack() {
    run(() -> {
      try (var _ = gateOf(threaded(41)).enter(null, LONG)) {
        trace.add("" + s.snapshot().counts());
      }
      trace.add("" + s.snapshot().counts().getFirst());
    });
    assertThat(trace.getFirst()).contains("THREADED, rank=41, ready=0, waiting=0, running=1");
    assertThat(trace.getLast()).contains("DIRECT, rank=10, ready=0, waiting=0");
  }

  @Test
  void insideATicketEnteringOnlyChangesThePriority() {
    run(() -> {
      try (var _ = bulk.enter()) {
        try (var _ = gateOf(direct(45)).enter(null, ZERO)) {
          noteState();
          try (var _ = gateOf(direct(15)).enter()) {
            noteState();
          }
        }
        noteState();
      }
    });
    assertThat(trace).containsExactly("direct(45)[0, 1]", "direct(15)[1, 1]", "direct(40)[0, 1]");
  }

  @Test
  void anotherThreadMayCloseIt() {
    run(() -> {
      Ticket ticket = bulk.enter();
      runAsync(ticket::close).join();
      noteState();
    });
    assertThat(trace).containsExactly("direct(10)[1, 0]");
  }

  @Test
  void itsOwnCloseMovesTheCallerBackEvenIfAnotherThreadCameFirst() {
    run(() -> {
      Ticket ticket = gateOf(threaded(41)).enter();
      runAsync(ticket::close).join();
      ticket.close();
      trace.add("" + s.snapshot().counts().getFirst());
    });
    assertThat(trace.getFirst()).contains("DIRECT, rank=10, ready=0, waiting=0");
  }

  @Test
  void anInnerTicketKeepsTheCountWhenTheOuterOneCloses() {
    Ticket outer = bulk.enter();
    Ticket inner = bulk.enter();
    outer.close();
    noteState();
    inner.close();
    noteState();
    assertThat(trace).containsExactly("direct(40)[0, 1]", "none[0, 0]");
  }

  @Test
  void workThatMovesBetweenThreadsStaysCounted() {
    Ticket ticket =
        begin(
                () -> {
                  Ticket own = bulk.enter();
                  own.detach();
                  noteState();
                  return own;
                })
            .value();
    until(() -> pending().equals(List.of(0L, 1L)));
    assertThat(catchThrowableOfType(Refused.class, bulk::enter).reason())
        .isEqualTo(Refused.Reason.FULL);
    ticket.attach();
    ticket.attach();
    noteState();
    run(() -> {
      ticket.attach();
      noteState();
      ticket.close();
    });
    until(() -> pending().equals(List.of(0L, 0L)));
    ticket.attach();
    noteState();
    assertThat(trace)
        .containsExactly("direct(10)[1, 1]", "direct(40)[0, 1]", "direct(40)[0, 1]", "none[0, 0]");
  }

  @Test
  void aTicketOutlivesTheThreadThatTookIt() {
    Ticket ticket = begin(bulk::enter).value();
    until(() -> s.snapshot().running() == 0);
    assertThat(pending()).containsExactly(0L, 1L);
    ticket.close();
    assertThat(pending()).containsExactly(0L, 0L);
  }

  @Test
  void aRefusalNamesTheLimitAndLeavesTheCallerAsItWas() {
    try (Ticket held = bulk.enter()) {
      held.detach();
      run(() -> {
        assertThat(catchThrowable(bulk::enter))
            .hasMessageContainingAll("direct(40)", "ranks 40 to 49", "maxPending of 1")
            .matches(refused -> refused.getStackTrace().length == 0);
        noteState();
      });
    }
    assertThat(trace).containsExactly("direct(10)[1, 1]");
  }

  @Test
  void aCancelOrAnInterruptLeavesTheLine() {
    try (Ticket held = bulk.enter()) {
      held.detach();
      Caller<Ticket> waiter = begin(() -> bulk.enterWhenFree("job"));
      until(() -> s.snapshot().gates().getLast().waiting() == 1);
      waiter.cancel();
      assertThat(waiter.failure()).isInstanceOf(Cancelled.class);
      assertThat(s.snapshot().gates().getLast().waiting()).isZero();
    }
    until(() -> pending().equals(List.of(0L, 0L)));
  }

  @Test
  void aCancelledCallerStillLeaves() {
    CompletableFuture<Boolean> inside = new CompletableFuture<>();
    Caller<Boolean> caller =
        begin(() -> {
          try (var _ = gateOf(threaded(41)).enter()) {
            return inside.complete(true) && parkForever();
          }
        });
    inside.join();
    caller.cancel();
    assertThat(caller.failure()).isInstanceOf(Cancelled.class).hasNoSuppressedExceptions();
    until(() -> pending().equals(List.of(0L, 0L)));
  }
}
