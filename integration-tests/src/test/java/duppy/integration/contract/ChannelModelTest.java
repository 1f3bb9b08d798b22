package duppy.integration.contract;

import static duppy.api.Priority.direct;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Cancelled;
import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Channel;
import duppy.testkit.VirtualScheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * Computations send, receive, time out and are cancelled, also just after a hand-over. Plain lists
 * say how each call must end.
 */
class ChannelModelTest {
  private static final String WAITS = "waits";

  /** One call. Lists keep their parties by age, and the first of the best rank is served. */
  private final class Party {
    final int rank = 10 * random.nextInt(3);
    final long patience = random.nextLong(1, 9);
    final long deadline = s.now().toSeconds() + patience;
    final String message = "message " + parties.size();
    Computation<?> computation;
    String expected = WAITS;
    String seen = WAITS;

    void begin(Supplier<String> call) {
      parties.add(this);
      computation = s.launch(direct(rank), () -> seen = outcomeOf(call));
    }
  }

  private VirtualScheduler<Priority> s;
  private Random random;
  private Channel<String> channel;
  private int capacity;
  private boolean closed;
  private Deque<String> buffer;
  private List<Party> parties;
  private List<Party> senders;
  private List<Party> receivers;

  @Property(seed = "1")
  void everyCallEndsAsItWouldWithPlainLists(@ForAll long seed) {
    random = new Random(seed);
    try (var scheduler = VirtualScheduler.of(Scheduler.standard().pool("domains:1"), seed)) {
      s = scheduler;
      s.start();
      capacity = random.nextInt(3);
      channel = Channel.bounded(s, capacity);
      closed = false;
      buffer = new ArrayDeque<>();
      parties = new ArrayList<>();
      senders = new ArrayList<>();
      receivers = new ArrayList<>();
      for (int step = 0; step < 30; step++) {
        act(step);
        s.runUntilIdle();
        if (closed && buffer.isEmpty()) {
          endAll(receivers, "nothing");
        }
        assertThat(parties.stream().map(party -> party.seen).toList())
            .isEqualTo(parties.stream().map(party -> party.expected).toList());
        assertThat(channel.atEnd()).isEqualTo(closed && buffer.isEmpty());
        assertThat(s.snapshot().waiting()).isEqualTo(senders.size() + receivers.size());
      }
    }
  }

  private void act(int step) {
    switch (random.nextInt(step < 18 ? 10 : 11)) {
      case 0, 1, 2 -> send(new Party());
      case 3, 4, 5 -> receive(new Party());
      case 6 -> letASecondPass();
      case 7 -> cancelOne();
      case 8 -> sendToOneThatIsThenCancelled("late " + step);
      case 9 -> takeFromOneThatIsThenCancelled();
      default -> {
        channel.close();
        closed = true;
        endAll(senders, "closed");
      }
    }
  }

  private void send(Party party) {
    party.begin(
        () -> channel.trySend(party.message, ofSeconds(party.patience)) ? "sent" : "nothing");
    if (closed) {
      party.expected = "closed";
    } else if (!receivers.isEmpty()) {
      takeFirst(receivers).expected = party.message;
      party.expected = "sent";
    } else if (buffer.size() < capacity) {
      buffer.add(party.message);
      party.expected = "sent";
    } else {
      senders.add(party);
    }
  }

  private void receive(Party party) {
    party.begin(() -> channel.tryReceive(ofSeconds(party.patience)).orElse("nothing"));
    take().ifPresentOrElse(message -> party.expected = message, () -> receivers.add(party));
  }

  private Optional<String> take() {
    if (buffer.size() <= capacity && !senders.isEmpty()) {
      Party sender = takeFirst(senders);
      sender.expected = "sent";
      buffer.add(sender.message);
    }
    return Optional.ofNullable(buffer.poll());
  }

  private void letASecondPass() {
    s.advance(ofSeconds(1));
    waiting()
        .filter(party -> party.deadline <= s.now().toSeconds())
        .toList()
        .forEach(party -> leave(party, "nothing"));
  }

  private void cancelOne() {
    List<Party> all = waiting().toList();
    if (!all.isEmpty()) {
      Party party = all.get(random.nextInt(all.size()));
      party.computation.cancel();
      leave(party, "cancelled");
    }
  }

  private void sendToOneThatIsThenCancelled(String message) {
    if (!closed && !receivers.isEmpty()) {
      assertThat(channel.trySend(message)).isTrue();
      Party first = takeFirst(receivers);
      first.computation.cancel();
      first.expected = "cancelled";
      if (receivers.isEmpty()) {
        buffer.addFirst(message);
      } else {
        takeFirst(receivers).expected = message;
      }
      if (random.nextInt(6) == 0) {
        channel.close();
        closed = true;
      }
    }
  }

  private void takeFromOneThatIsThenCancelled() {
    List<Party> before = List.copyOf(senders);
    assertThat(channel.tryReceive()).isEqualTo(take());
    before.stream()
        .filter(sender -> !senders.contains(sender))
        .forEach(sender -> sender.computation.cancel());
  }

  private Stream<Party> waiting() {
    return Stream.concat(senders.stream(), receivers.stream());
  }

  private void leave(Party party, String outcome) {
    senders.remove(party);
    receivers.remove(party);
    party.expected = outcome;
  }

  private static Party takeFirst(List<Party> queue) {
    Party first = queue.stream().min(Comparator.comparingInt(party -> party.rank)).orElseThrow();
    queue.remove(first);
    return first;
  }

  private static void endAll(List<Party> queue, String outcome) {
    queue.forEach(party -> party.expected = outcome);
    queue.clear();
  }

  private static String outcomeOf(Supplier<String> call) {
    try {
      return call.get();
    } catch (Channel.Closed closed) {
      return "closed";
    } catch (Cancelled cancelled) {
      return "cancelled";
    }
  }
}
