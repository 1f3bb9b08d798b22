package duppy.benchmarks.coordination;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Channel;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.peers.Schedulers;
import duppy.benchmarks.peers.VirtualThreads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Senders and one receiver. An operation is one message, sent and received. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class ChannelJmh {
  private record Message(int sender, int number) {}

  private interface Sending {
    void send(Message message) throws InterruptedException;
  }

  @Param("0")
  public int capacity;

  @Param("1")
  public int senders;

  @Param("1")
  public int threads;

  @Param("80000")
  public int operations;

  private Scheduler<Priority> scheduler;

  /** They are made beforehand, so that only passing them is timed. */
  private List<List<Message>> messagesBySender;

  @Setup
  public void start() {
    VirtualThreads.useCarriers(threads);
    scheduler = Schedulers.mounted(threads);
    messagesBySender = IntStream.range(0, senders).mapToObj(this::messagesOf).toList();
  }

  private List<Message> messagesOf(int sender) {
    return IntStream.range(0, operations / senders)
        .mapToObj(number -> new Message(sender, number))
        .toList();
  }

  @TearDown
  public void stop() {
    scheduler.close();
  }

  @Benchmark
  public void channel() throws Exception {
    Channel<Message> channel = Channel.bounded(scheduler, capacity);
    pass(
        party -> scheduler.launch(CoordinationRows.PRIORITY, party::run),
        channel::send,
        () -> channel.receive().orElseThrow());
  }

  @Benchmark
  public void queue() throws Exception {
    BlockingQueue<Message> queue =
        capacity == 0 ? new SynchronousQueue<>() : new ArrayBlockingQueue<>(capacity);
    pass(Thread::startVirtualThread, queue::put, queue::take);
  }

  private void pass(Executor starter, Sending sending, Callable<Message> receiving)
      throws Exception {
    List<FutureTask<Integer>> parties = new ArrayList<>();
    parties.add(new FutureTask<>(() -> receiveAll(receiving)));
    for (List<Message> messages : messagesBySender) {
      parties.add(new FutureTask<>(() -> sendAll(messages, sending)));
    }
    parties.forEach(starter::execute);
    int steps = 0;
    for (FutureTask<Integer> party : parties) {
      steps += party.get(20, TimeUnit.SECONDS);
    }
    Verify.count("sends and receives", 2L * operations, steps);
  }

  private static int sendAll(List<Message> messages, Sending sending) throws InterruptedException {
    for (Message message : messages) {
      sending.send(message);
    }
    return messages.size();
  }

  private int receiveAll(Callable<Message> receiving) throws Exception {
    int[] received = new int[senders];
    for (int i = 0; i < operations; i++) {
      Message message = receiving.call();
      Verify.that(
          message.number() == received[message.sender()]++,
          "A message was lost, doubled or out of order.");
    }
    return IntStream.of(received).sum();
  }
}
