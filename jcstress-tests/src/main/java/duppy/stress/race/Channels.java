package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Computation;
import duppy.api.sync.Channel;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import java.util.Optional;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A message is received once if its send returned, and otherwise never. */
public final class Channels {
  private Channels() {}

  /** One message, and a computation that waits on one side of the channel. */
  abstract static class OneMessage extends Race {
    final Rig rig = Rigs.ONE_WORKER.borrow();
    final Channel<String> channel = Channel.bounded(rig.scheduler, 0);

    private boolean sent;
    private int received;

    Computation<?> parkReceiver() {
      return park(() -> count(channel.tryReceive(DELAY)));
    }

    Computation<?> parkSender() {
      return park(() -> succeeds(() -> sent = channel.trySend("message", DELAY)));
    }

    private Computation<?> park(Runnable body) {
      Computation<?> waiter = rig.scheduler.launch(DIRECT, body::run);
      rig.work();
      return waiter;
    }

    void trySend() {
      meet();
      sent = channel.trySend("message");
    }

    void tryReceive() {
      meet();
      count(channel.tryReceive());
    }

    private void count(Optional<String> message) {
      received += message.isPresent() ? 1 : 0;
    }

    void timeOut() {
      rig.advance(DELAY);
      meet();
      rig.expireTimers();
    }

    String fateAfter(Computation<?> waiter) {
      Rigs.ONE_WORKER.finish(rig);
      count(channel.tryReceive());
      if (!waiter.result().isDone()) {
        return "parked for ever";
      }
      int expected = sent ? 1 : 0;
      return received < expected
          ? "lost"
          : received > expected ? "doubled" : sent ? "sent" : "kept";
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"sent", "kept"},
      expect = ACCEPTABLE)
  public static class SendAgainstTimeout extends OneMessage {
    private final Computation<?> receiver = parkReceiver();

    @Actor
    public void first() {
      trySend();
    }

    @Actor
    public void second() {
      timeOut();
    }

    @Arbiter
    public void ended(L_Result result) {
      result.r1 = fateAfter(receiver);
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"sent", "kept"},
      expect = ACCEPTABLE)
  public static class SendAgainstCancel extends OneMessage {
    private final Computation<?> receiver = parkReceiver();

    @Actor
    public void first() {
      trySend();
    }

    @Actor
    public void cancel() {
      meet();
      receiver.cancel();
      rig.work();
    }

    @Arbiter
    public void ended(L_Result result) {
      result.r1 = fateAfter(receiver);
    }
  }

  /** The sender times out, is cancelled, or has its channel closed. */
  @JCStressTest
  @State
  @Outcome(
      id = {"sent", "kept"},
      expect = ACCEPTABLE)
  public static class ReceiveAgainstGivingUp extends OneMessage {
    private final Computation<?> sender = parkSender();
    private final int way = oneOf(3);

    @Actor
    public void first() {
      tryReceive();
    }

    @Actor
    public void giveUp() {
      if (way == 0) {
        timeOut();
      } else {
        meet();
        if (way == 1) {
          sender.cancel();
        } else {
          channel.close();
        }
      }
      rig.work();
    }

    @Arbiter
    public void ended(L_Result result) {
      result.r1 = fateAfter(sender);
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"0 and the end", "1 and the end"},
      expect = ACCEPTABLE)
  public static class CloseAgainstReceive extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private final Channel<String> channel = Channel.bounded(rig.scheduler, 1);
    private final int messages = oneOf(2);
    private final Computation<Integer> receiver = rig.scheduler.spawn(DIRECT, this::receiveAll);

    private int receiveAll() {
      meet();
      int count = 0;
      while (channel.receive().isPresent()) {
        count++;
      }
      return count;
    }

    @Actor
    public void receive() {
      rig.work();
    }

    @Actor
    public void close() {
      meetBody();
      if (messages > 0) {
        channel.send("last");
      }
      channel.close();
    }

    @Arbiter
    public void ended(L_Result result) {
      Rigs.ONE_WORKER.finish(rig);
      result.r1 =
          !receiver.result().isDone()
              ? "parked for ever"
              : receiver.join() == messages ? messages + " and the end" : "lost or doubled";
    }
  }
}
