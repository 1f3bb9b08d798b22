package duppy.integration.scheduler.sync;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Action;
import duppy.api.Cancelled;
import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Channel;
import duppy.api.sync.Scope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A seeded program of scopes, timeouts, shields, calls, failures and cancels. A wait that has no
 * end is always under a timeout, so a lost cancel shows as a hang.
 */
final class RandomTree {
  private static final int DEPTH = 4;
  private static final Duration FOR_EVER = Duration.ofDays(1);

  private static final class Planned extends Exception {
    private static final long serialVersionUID = 1;

    final AtomicInteger reports = new AtomicInteger();

    /** What a function throws once it is interrupted goes with a cancel that nobody catches. */
    final boolean mayGoWithACancel;

    Planned(boolean mayGoWithACancel) {
      this.mayGoWithACancel = mayGoWithACancel;
    }
  }

  private final Scheduler<Priority> s;
  private final Random random;
  private final Duration unit;
  private final Runnable slowWork;
  private final Channel<String> silent;
  private final Queue<Planned> thrown = new ConcurrentLinkedQueue<>();
  private final Queue<Throwable> faults = new ConcurrentLinkedQueue<>();
  private final Queue<FutureTask<Boolean>> accepted = new ConcurrentLinkedQueue<>();
  private final Action root;

  /** {@code slowWork} holds its thread for a few of {@code unit}. */
  RandomTree(Scheduler<Priority> s, long seed, Duration unit, Runnable slowWork) {
    this.s = s;
    this.unit = unit;
    this.slowWork = slowWork;
    random = new Random(seed);
    silent = Channel.bounded(s, 0);
    root = scope(DEPTH, false, false);
  }

  /** Runs it in place, and throws nothing. */
  void run() {
    try {
      root.run();
    } catch (Throwable failure) {
      reported(failure);
    }
  }

  /** Takes a failure that was caught or went to {@code onError}, with all that it carries. */
  void reported(Throwable failure) {
    if (failure instanceof Planned planned) {
      planned.reports.incrementAndGet();
    } else if (!(failure instanceof Cancelled
        || failure instanceof TimeoutException
        || isOfEnd(failure))) {
      faults.add(failure);
    }
    Stream.concat(Stream.ofNullable(failure.getCause()), Stream.of(failure.getSuppressed()))
        .forEach(this::reported);
  }

  /** A stop refuses a call or a scope, and cancels a fork that is then joined. */
  private boolean isOfEnd(Throwable failure) {
    return !s.admits(direct(0))
        && (failure instanceof RejectedExecutionException
            || failure instanceof CancellationException);
  }

  void check() {
    assertThat(faults).isEmpty();
    for (Planned planned : thrown) {
      assertThat(planned.reports.get())
          .as("reports of one failure")
          .isBetween(planned.mayGoWithACancel ? 0 : 1, 1);
    }
    assertThat(silent.trySend("to a receiver that was left behind")).isFalse();
  }

  /** It is {@code timed} under a timeout, and {@code alone} in a fork that is cancelled alone. */
  private Action node(int depth, boolean timed, boolean alone) {
    return switch (depth == 0 ? 0 : random.nextInt(10)) {
      case 0, 1 -> leaf(timed, alone);
      case 2, 3, 4 -> scope(depth - 1, timed, alone);
      case 5, 6 -> timeout(node(depth - 1, true, alone));
      case 7 -> shield(node(depth - 1, false, alone));
      case 8 -> caught(node(depth - 1, timed, alone));
      default -> {
        Action first = node(depth - 1, timed, alone);
        Action second = node(depth - 1, timed, alone);
        yield () -> {
          first.run();
          second.run();
        };
      }
    };
  }

  private Action leaf(boolean timed, boolean alone) {
    Event delay = Event.delay(time());
    Priority priority = priority();
    boolean fails = random.nextInt(3) == 0;
    return switch (random.nextInt(timed ? 8 : 5)) {
      case 0, 1 -> () -> s.await(priority, delay);
      case 2 ->
          () -> {
            try {
              s.await(delay);
            } finally {
              failIf(fails, false);
            }
          };
      case 3 ->
          () ->
              s.call(
                  threaded(priority.rank()),
                  () -> {
                    slowWork.run();
                    return failIf(fails, alone);
                  });
      case 4 -> () -> submit(priority);
      case 5 -> silent::receive;
      case 6 -> this::receiveWithoutParking;
      default -> () -> s.await(Event.delay(FOR_EVER));
    };
  }

  private void submit(Priority priority) {
    FutureTask<Boolean> task = new FutureTask<>(() -> true);
    try {
      s.submit(priority, task);
      accepted.add(task);
    } catch (RejectedExecutionException closed) {
      assertThat(s.admits(priority)).isFalse();
    }
  }

  /** Only a cancel ends this, and it never parks to meet one. */
  private void receiveWithoutParking() {
    Channel<String> busy = Channel.bounded(s, 1);
    for (int round = 0; s.admits(direct(0)); round++) {
      busy.trySend("message");
      busy.receive();
      if (round % 8 == 0) {
        slowWork.run();
      }
    }
  }

  /** Once the scheduler has ended, each task that it accepted has run or else was cancelled. */
  void checkTasks(boolean mustHaveRun) {
    assertThat(accepted).allMatch(task -> task.isDone() && !(mustHaveRun && task.isCancelled()));
  }

  private boolean failIf(boolean fails, boolean mayGoWithACancel) throws Planned {
    if (fails) {
      Planned planned = new Planned(mayGoWithACancel);
      thrown.add(planned);
      throw planned;
    }
    return true;
  }

  private Action scope(int depth, boolean timed, boolean alone) {
    record Child(Priority priority, Action body, boolean cancelled, boolean joined) {}
    List<Child> children = new ArrayList<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      int fate = random.nextInt(6);
      children.add(
          new Child(priority(), node(depth, timed, alone || fate == 0), fate == 0, fate > 3));
    }
    Action own = node(depth, timed, alone);
    return () -> {
      AtomicInteger inside = new AtomicInteger();
      List<Computation<?>> forks = new ArrayList<>();
      try {
        Scope.run(
            s,
            scope -> {
              for (Child child : children) {
                forks.add(scope.launch(child.priority, counted(inside, child.body)));
              }
              own.run();
              for (int i = 0; i < children.size(); i++) {
                if (children.get(i).cancelled) {
                  forks.get(i).cancel();
                } else if (children.get(i).joined) {
                  forks.get(i).join();
                }
              }
              return true;
            });
      } finally {
        if (inside.get() != 0 || !forks.stream().allMatch(fork -> fork.result().isDone())) {
          faults.add(new AssertionError("A fork outlived its scope."));
        }
      }
    };
  }

  private static Action counted(AtomicInteger inside, Action body) {
    return () -> {
      inside.incrementAndGet();
      try {
        body.run();
      } finally {
        inside.decrementAndGet();
      }
    };
  }

  private Action timeout(Action body) {
    Duration limit = time();
    return caught(() -> {
      Duration began = s.now();
      try {
        Scope.withTimeout(s, limit, () -> ran(body));
      } catch (TimeoutException timedOut) {
        if (s.now().minus(began).compareTo(limit) < 0) {
          faults.add(new AssertionError("A timeout came early.", timedOut));
        }
        throw timedOut;
      }
    });
  }

  private Action shield(Action body) {
    Duration limit = time();
    return () -> s.shielded(limit, () -> ran(body));
  }

  private Action caught(Action body) {
    return () -> {
      try {
        body.run();
      } catch (Exception failure) {
        reported(failure);
      }
    };
  }

  private static boolean ran(Action body) throws Exception {
    body.run();
    return true;
  }

  private Duration time() {
    return unit.multipliedBy(random.nextInt(6));
  }

  private Priority priority() {
    int rank = random.nextInt(64);
    return List.of(immediate(rank), direct(rank), threaded(rank)).get(random.nextInt(3));
  }
}
