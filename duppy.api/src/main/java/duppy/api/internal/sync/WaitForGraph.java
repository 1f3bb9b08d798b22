package duppy.api.internal.sync;

import duppy.api.internal.computation.Parkable;
import duppy.api.internal.platform.SpinLock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Who waits for which of a scheduler's mutexes, and who holds those. One lock guards it all, since
 * a rank is inherited along a chain of them. A mutex without waiters is not here.
 */
final class WaitForGraph {
  /** One that waits for a mutex, or holds one that has waiters. */
  private static final class Party {
    final Object identity;
    final List<Line> held = new ArrayList<>(1);
    int inheritedRank = WaiterQueue.LAST;
    @Nullable Request request;

    Party(Object identity) {
      this.identity = identity;
    }
  }

  /** A mutex that has waiters. */
  private static final class Line {
    final InheritingMutex mutex;
    final WaiterQueue<Request> requests = new WaiterQueue<>();
    Party holder;

    Line(InheritingMutex mutex, Party holder) {
      this.mutex = mutex;
      this.holder = holder;
    }
  }

  private static final class Request extends WaiterQueue.Place {
    final Party party;
    final Line line;
    final Waiter waiter;

    Request(Party party, Line line, Waiter waiter) {
      this.party = party;
      this.line = line;
      this.waiter = waiter;
    }
  }

  /** A waiter, and the mutex that it waits for. */
  record Edge(Waiter waiter, InheritingMutex mutex) {}

  /** The identity of a mutex's holder, if it has one, and its waiters in order. */
  record Standing(@Nullable Object holder, List<Waiter> waiters) {}

  private final SpinLock lock = new SpinLock();
  private final IdentityHashMap<Object, Party> parties = new IdentityHashMap<>();
  private final Map<InheritingMutex, Line> lines = new HashMap<>();
  private final Consumer<List<Edge>> onCycle;

  /** {@code onCycle} is called under the lock, by the waiter that closes a cycle. */
  WaitForGraph(Consumer<List<Edge>> onCycle) {
    this.onCycle = onCycle;
  }

  /** Returns false if the caller took the mutex instead. */
  boolean enlist(InheritingMutex mutex, Object caller, Waiter waiter) {
    return locked(() -> {
      Line line = lineOrTake(mutex, caller);
      if (line == null) {
        return false;
      }
      Party party = parties.computeIfAbsent(caller, Party::new);
      Request request = new Request(party, line, waiter);
      party.request = request;
      line.requests.add(request, Math.min(waiter.ownRank, party.inheritedRank));
      inherit(line.holder);
      reportIfCycle(request);
      return true;
    });
  }

  private @Nullable Line lineOrTake(InheritingMutex mutex, Object caller) {
    Line line = lines.get(mutex);
    while (line == null) {
      Object holder = mutex.state.get();
      if (holder == null && mutex.state.compareAndSet(null, caller)) {
        return null;
      }
      if (holder != null && mutex.state.compareAndSet(holder, InheritingMutex.HAS_WAITERS)) {
        line = new Line(mutex, parties.computeIfAbsent(holder, Party::new));
        line.holder.held.add(line);
        lines.put(mutex, line);
      }
    }
    return line;
  }

  /**
   * Ends the caller's request, if it still has one. It also waits out a hand-over to the caller.
   */
  void delist(Object caller) {
    locked(() -> {
      Party party = parties.get(caller);
      Request request = party == null ? null : party.request;
      if (request != null) {
        request.line.requests.remove(request);
        endRequest(request);
        settle(request.line);
      }
      return true;
    });
  }

  /** For the holder. Returns false, and does nothing, if the mutex has no waiters by now. */
  boolean handOver(InheritingMutex mutex) {
    return locked(() -> {
      Line line = lines.get(mutex);
      if (line == null) {
        return false;
      }
      Request next = line.requests.takeFirst();
      for (; next != null && !next.waiter.wait.resume(); next = line.requests.takeFirst()) {
        endRequest(next);
      }
      if (next != null) {
        Party former = line.holder;
        former.held.remove(line);
        line.holder = next.party;
        next.party.held.add(line);
        endRequest(next);
        inherit(former);
      }
      settle(line);
      return next != null;
    });
  }

  private void endRequest(Request request) {
    request.party.request = null;
    forgetIfIdle(request.party);
  }

  /** After a line has lost a waiter: lets its mutex go without the graph, if that was the last. */
  private void settle(Line line) {
    if (line.requests.isEmpty()) {
      lines.remove(line.mutex);
      line.holder.held.remove(line);
      line.mutex.state.set(line.holder.identity);
    }
    inherit(line.holder);
  }

  /** Gives a holder the rank of its first waiter, and passes a change on along its own wait. */
  private void inherit(Party first) {
    for (Party party = first; party != null; ) {
      int rank = WaiterQueue.LAST;
      for (Line line : party.held) {
        rank = Math.min(rank, line.requests.firstRank());
      }
      forgetIfIdle(party);
      if (rank == party.inheritedRank) {
        return;
      }
      party.inheritedRank = rank;
      if (party.identity instanceof Parkable parkable) {
        parkable.inherit(rank);
      }
      Request request = party.request;
      if (request != null) {
        request.line.requests.changeRank(request, Math.min(request.waiter.ownRank, rank));
      }
      party = request == null ? null : request.line.holder;
    }
  }

  private void forgetIfIdle(Party party) {
    if (party.request == null && party.held.isEmpty()) {
      parties.remove(party.identity);
    }
  }

  private void reportIfCycle(Request closing) {
    Request request = closing.line.holder.request;
    // The chain may lead into another cycle, which it never leaves.
    for (int steps = 0;
        request != null && !request.equals(closing) && steps < lines.size();
        steps++) {
      request = request.line.holder.request;
    }
    if (closing.equals(request)) {
      List<Edge> cycle = new ArrayList<>();
      Request member = closing;
      do {
        cycle.add(new Edge(member.waiter, member.line.mutex));
        member = Objects.requireNonNull(member.line.holder.request);
      } while (!member.equals(closing));
      onCycle.accept(cycle);
    }
  }

  Standing standingOf(InheritingMutex mutex) {
    return locked(() -> {
      Line line = lines.get(mutex);
      return line == null
          ? new Standing(mutex.state.get(), List.of())
          : new Standing(
              line.holder.identity,
              line.requests.toList().stream().map(each -> each.waiter).toList());
    });
  }

  private <T> T locked(Supplier<T> step) {
    lock.lock();
    try {
      return step.get();
    } finally {
      lock.unlock();
    }
  }
}
