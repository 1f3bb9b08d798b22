package duppy.api.internal.wait;

import duppy.api.Event;
import duppy.api.internal.ivar.Cell;
import duppy.api.internal.ivar.Subscription;
import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.poll.IoDriver;
import duppy.api.internal.poll.Watcher;
import duppy.api.internal.queue.Partition;
import duppy.api.internal.worker.Workers;
import org.jspecify.annotations.Nullable;

/** The registration of one channel or cell event, for one wait. */
final class Watch extends Watcher {
  final @Nullable Watch next;
  private final Wait owner;
  private final Event event;
  private @Nullable IoDriver driver;
  private @Nullable Subscription subscription;

  /** Published by ending the wait. One that comes after the end may be missed, as a later event. */
  private boolean told;

  Watch(Wait owner, Event event, @Nullable Watch next) {
    this.owner = owner;
    this.event = event;
    this.next = next;
  }

  void register(Workers workers, @Nullable Partition partition) {
    if (event instanceof Events.Ready ready) {
      if (ready.channel().isBlocking() && ready.channel().isOpen()) {
        throw new IllegalArgumentException(
            "Cannot wait for " + ready + " in blocking mode. Call configureBlocking(false) first.");
      }
      try (var _ = VirtualThreads.pin()) {
        IoDriver chosen = workers.driverFor(ready.channel(), partition);
        told = false;
        if (!chosen.equals(driver)) {
          driver = chosen;
        }
        chosen.watch(ready.channel(), ready.operation(), this);
      }
    } else {
      subscription = ((Cell<?>) ((Events.Filled) event).cell()).subscribe(this);
    }
  }

  @Override
  public void run() {
    told = true;
    if (driver != null) {
      driver.tell(this);
    } else {
      release();
    }
  }

  @Override
  protected int urgency() {
    return owner.pollUrgency();
  }

  @Override
  protected void release() {
    owner.occur();
  }

  boolean hasOccurred() {
    return told
        || (event instanceof Events.Ready ready
            ? !ready.channel().isOpen()
            : ((Events.Filled) event).cell().isDone());
  }

  void tryPoll() {
    if (driver != null) {
      try (var _ = VirtualThreads.pin()) {
        driver.retryOpen();
        driver.tryPoll();
      }
    }
  }

  /** A timeout can beat the poll that would have shown the bytes; then the waiter is told both. */
  static void pollIfNoneWasReady(@Nullable Watch first) {
    for (Watch watch = first; watch != null; watch = watch.next) {
      if (watch.driver != null && watch.told) {
        return;
      }
    }
    IoDriver polled = null;
    for (Watch watch = first; watch != null; watch = watch.next) {
      if (watch.driver != null && !watch.driver.equals(polled)) {
        polled = watch.driver;
        try (var _ = VirtualThreads.pin()) {
          polled.pollNow();
        }
      }
    }
  }

  void deregister() {
    if (subscription != null) {
      subscription.cancel();
    } else if (driver != null && !told) {
      try (var _ = VirtualThreads.pin()) {
        driver.unwatch(((Events.Ready) event).channel(), this);
      }
    }
  }
}
