package duppy.integration.scheduler.sync;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Cancelled;
import duppy.api.Priority;
import duppy.api.sync.Channel;
import duppy.api.sync.Serial;
import duppy.integration.scheduler.fixtures.EachCaller;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link Channel} and {@link Serial} on the real clock. */
class MessagesTest extends EachCaller {
  private static final int SENDERS = 3;
  private static final int EACH = 500;

  @ParameterizedTest
  @ValueSource(ints = {0, 4})
  void eachSendersMessagesArriveOnceAndInOrderThroughTimeouts(int capacity) {
    start("domains:2");
    Channel<Integer> channel = Channel.bounded(s, capacity);
    List<Caller<Boolean>> senders =
        IntStream.range(0, SENDERS).mapToObj(id -> begin(() -> sendAll(channel, id))).toList();
    Caller<List<Integer>> receiver =
        begin(() -> {
          List<Integer> received = new ArrayList<>();
          while (!channel.atEnd()) {
            channel.tryReceive(ofNanos(20_000)).ifPresent(received::add);
          }
          return received;
        });
    senders.forEach(Caller::value);
    channel.close();
    for (int id = 0; id < SENDERS; id++) {
      int sender = id;
      assertThat(receiver.value().stream().filter(message -> message / EACH == sender).toList())
          .isEqualTo(IntStream.range(id * EACH, (id + 1) * EACH).boxed().toList());
    }
  }

  private static boolean sendAll(Channel<Integer> channel, int id) {
    for (int message = id * EACH; message < (id + 1) * EACH; message++) {
      if (!channel.trySend(message, ofNanos(20_000))) {
        channel.send(message);
      }
    }
    return true;
  }

  @Test
  void aCloseFailsTheSenderThatWaitsAndLeavesWhatWasSent() {
    start("domains:1");
    Channel<Integer> channel = Channel.bounded(s, 1);
    Caller<Boolean> sender = begin(() -> sendAll(channel, 0));
    until(() -> s.dump().contains("waits for room in a channel"));
    until(() -> s.snapshot().waiting() == 1);
    channel.close();
    assertThat(sender.failure()).isInstanceOf(Channel.Closed.class);
    assertThat(channel.receive()).contains(0);
    assertThat(channel.receive()).isEmpty();
  }

  @Test
  void aCancelledReceiverGivesItsMessageBack() {
    start("domains:1");
    Channel<String> channel = Channel.bounded(s, 0);
    Caller<Optional<String>> receiver = begin(channel::receive);
    awaitWaiting(1);
    s.submit(
        direct(0),
        () -> {
          assertThat(channel.trySend("kept")).isTrue();
          channel.close();
          receiver.cancel();
        });
    assertThat(receiver.failure()).isInstanceOf(Cancelled.class);
    assertThat(channel.receive()).contains("kept");
    assertThat(channel.atEnd()).isTrue();
  }

  @Test
  void aSendThatWasTakenReturnsDespiteACancel() {
    start("domains:1");
    Channel<String> channel = Channel.bounded(s, 0);
    Caller<Boolean> sender =
        begin(() -> {
          channel.send("taken");
          trace.add("sent");
          return parkForever();
        });
    awaitWaiting(1);
    s.submit(
        direct(0),
        () -> {
          channel.tryReceive().ifPresent(trace::add);
          sender.cancel();
        });
    assertThat(sender.failure()).isInstanceOf(Cancelled.class);
    assertThat(trace).containsExactly("taken", "sent");
  }

  @Test
  void anOutsideThreadBlocksOnEitherSide() {
    start("domains:1");
    Channel<String> channel = Channel.bounded(s, 0);
    assertThat(channel.trySend("nobody", ofMillis(1))).isFalse();
    begin(() -> channel.trySend(channel.receive().orElseThrow() + " back", LONG));
    channel.send("there and");
    assertThat(channel.receive()).contains("there and back");
  }

  @Test
  void aSerialKeepsEachCallersOrderAndNeedsNoLock() {
    start("domains:2");
    for (Priority priority : List.of(immediate(), direct(20), threaded(20))) {
      Serial serial = Serial.of(s, priority);
      List<Integer> unguarded = new ArrayList<>();
      IntStream.range(0, SENDERS)
          .mapToObj(id ->
              begin(() -> {
                IntStream.range(id * EACH, (id + 1) * EACH)
                    .forEach(step -> serial.execute(() -> unguarded.add(step)));
                return true;
              }))
          .toList()
          .forEach(Caller::value);
      List<Integer> ran = CompletableFuture.supplyAsync(() -> unguarded, serial).join();
      // The sort is stable, so it only takes the callers apart.
      ran.sort((a, b) -> a / EACH - b / EACH);
      assertThat(ran).isEqualTo(IntStream.range(0, SENDERS * EACH).boxed().toList());
    }
  }
}
