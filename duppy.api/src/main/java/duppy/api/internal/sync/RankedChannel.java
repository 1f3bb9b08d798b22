package duppy.api.internal.sync;

import duppy.api.internal.computation.Parking;
import duppy.api.internal.platform.SpinLock;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Nanos;
import duppy.api.sync.Channel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A buffer and two queues of waiters, under one lock. A hand-over is decided under that lock, and
 * each waiter learns its outcome there, however its wait ended. Waiters are woken outside it.
 */
final class RankedChannel<T> implements Channel<T> {
  /** A sender or a receiver that waits. */
  private static final class Party<T> extends Waiter {
    /** What a sender has yet to give, or what a receiver was handed. */
    @Nullable T message;

    /** Numbers the messages that receivers are handed. */
    long turn;

    Party(Parking parking) {
      super(parking);
    }
  }

  private final Parking parking;
  private final int capacity;
  private final SpinLock lock = new SpinLock();

  // The lock guards the rest.
  private final Queue<T> buffer = new ArrayDeque<>();
  private final WaiterQueue<Party<T>> senders = new WaiterQueue<>();
  private final WaiterQueue<Party<T>> receivers = new WaiterQueue<>();

  /** What cancelled receivers have given back, by turn. It goes before the buffer. */
  private final NavigableMap<Long, T> givenBack = new TreeMap<>();

  /** How many receivers hold a message and may yet give it back. The end waits for them. */
  private int unclaimed;

  private long turns;
  private boolean closed;

  RankedChannel(Parking parking, int capacity) {
    if (capacity < 0) {
      throw new IllegalArgumentException(
          "A channel needs a capacity of 0 or more, but has " + capacity + ".");
    }
    this.parking = parking;
    this.capacity = capacity;
  }

  @Override
  public void send(T message) {
    sendWithin(message, Nanos.NEVER);
  }

  @Override
  public boolean trySend(T message) {
    return sendWithin(message, 0);
  }

  @Override
  public boolean trySend(T message, Duration timeout) {
    return sendWithin(message, Nanos.of(timeout));
  }

  private boolean sendWithin(T message, long timeoutNanos) {
    Objects.requireNonNull(message, "A channel cannot carry null.");
    beforeWaitOf(timeoutNanos);
    if (offer(message, null)) {
      return true;
    }
    if (timeoutNanos == 0) {
      return false;
    }
    Party<T> sender = newParty(senders, "room in a channel");
    if (offer(message, sender)) {
      return true;
    }
    try {
      sender.waitOut(timeoutNanos);
    } catch (RuntimeException | Error ended) {
      // A message that was taken is sent. A cancel then shows at the next wait.
      if (!withdraw(sender)) {
        Parking.goOnDespiteCancel();
        return true;
      }
      throw ended;
    }
    if (!withdraw(sender)) {
      return true;
    }
    if (sender.wait.wasResumed()) {
      throw new Closed();
    }
    return false;
  }

  /** Returns whether the message is sent. If not, {@code sender} waits with it. */
  private boolean offer(T message, @Nullable Party<T> sender) {
    Party<T> receiver;
    lock.lock();
    try {
      if (closed) {
        throw new Closed();
      }
      receiver = handOver(message);
      if (receiver == null && size() < capacity) {
        buffer.add(message);
      } else if (receiver == null) {
        if (sender != null) {
          sender.message = message;
          senders.add(sender, sender.rank());
        }
        return false;
      }
    } finally {
      lock.unlock();
    }
    wake(receiver);
    return true;
  }

  /** Returns whether the sender still has its message. */
  private boolean withdraw(Party<T> sender) {
    lock.lock();
    try {
      senders.remove(sender);
      return sender.message != null;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public Optional<T> receive() {
    return receiveWithin(Nanos.NEVER);
  }

  @Override
  public Optional<T> tryReceive() {
    return receiveWithin(0);
  }

  @Override
  public Optional<T> tryReceive(Duration timeout) {
    return receiveWithin(Nanos.of(timeout));
  }

  private Optional<T> receiveWithin(long timeoutNanos) {
    beforeWaitOf(timeoutNanos);
    T message = poll(null);
    if (message != null || timeoutNanos == 0 || atEnd()) {
      return Optional.ofNullable(message);
    }
    Party<T> receiver = newParty(receivers, "a message");
    message = poll(receiver);
    if (message != null) {
      return Optional.of(message);
    }
    boolean kept = false;
    try {
      receiver.waitOut(timeoutNanos);
      kept = true;
    } finally {
      leave(receiver, kept);
    }
    return Optional.ofNullable(receiver.message);
  }

  /** Returns the next message. If there is none, {@code receiver} waits for one or for the end. */
  private @Nullable T poll(@Nullable Party<T> receiver) {
    Party<T> sender = null;
    T message;
    lock.lock();
    try {
      if (!closed && size() <= capacity && (sender = takeFirstWaiting(senders)) != null) {
        buffer.add(sender.message);
        sender.message = null;
      }
      message = givenBack.isEmpty() ? buffer.poll() : givenBack.pollFirstEntry().getValue();
      if (message == null && receiver != null && isAtEnd()) {
        // Its wait is not armed yet, so this wakes nobody.
        receiver.wait.resume();
      } else if (message == null && receiver != null) {
        receivers.add(receiver, receiver.rank());
      }
    } finally {
      lock.unlock();
    }
    wake(sender);
    return message;
  }

  private void leave(Party<T> receiver, boolean kept) {
    Party<T> next = null;
    List<Party<T>> atEnd = List.of();
    lock.lock();
    try {
      T message = receiver.message;
      if (message == null) {
        receivers.remove(receiver);
      } else {
        unclaimed--;
        if (!kept && (next = handOver(message)) == null) {
          givenBack.put(receiver.turn, message);
        } else if (next != null) {
          next.turn = receiver.turn;
        }
        atEnd = isAtEnd() ? receivers.toList() : atEnd;
      }
    } finally {
      lock.unlock();
    }
    wake(next);
    wakeAll(atEnd);
  }

  @Override
  public boolean atEnd() {
    lock.lock();
    try {
      return isAtEnd();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void close() {
    FullStack.requireRoomToEnd();
    List<Party<T>> ended = new ArrayList<>();
    lock.lock();
    try {
      closed = true;
      ended.addAll(senders.toList());
      if (isAtEnd()) {
        ended.addAll(receivers.toList());
      }
    } finally {
      lock.unlock();
    }
    wakeAll(ended);
  }

  private void beforeWaitOf(long timeoutNanos) {
    if (timeoutNanos > 0) {
      parking.beforeWait();
    } else {
      FullStack.requireRoomToEnd();
    }
  }

  private Party<T> newParty(WaiterQueue<Party<T>> queue, String awaited) {
    Party<T> party = new Party<>(parking);
    party.wait.describeAs(new QueuePlace<>(lock, queue, party, awaited));
    return party;
  }

  /** Gives the message to the first receiver, and returns that one. */
  private @Nullable Party<T> handOver(T message) {
    Party<T> receiver = takeFirstWaiting(receivers);
    if (receiver != null) {
      receiver.message = message;
      receiver.turn = turns++;
      unclaimed++;
    }
    return receiver;
  }

  private @Nullable Party<T> takeFirstWaiting(WaiterQueue<Party<T>> queue) {
    Party<T> first = queue.takeFirst();
    while (first != null && first.wait.hasEnded()) {
      first = queue.takeFirst();
    }
    return first;
  }

  private int size() {
    return buffer.size() + givenBack.size();
  }

  private boolean isAtEnd() {
    return closed && size() == 0 && unclaimed == 0;
  }

  private void wakeAll(List<Party<T>> parties) {
    parties.forEach(RankedChannel::wake);
  }

  private static void wake(@Nullable Waiter waiter) {
    if (waiter != null) {
      waiter.wait.resume();
    }
  }
}
