package duppy.benchmarks.gate;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One request, timed from when it was due. The server does not learn that its client has left. */
final class Request {
  static final Duration PATIENCE = Duration.ofSeconds(1);

  enum End {
    IN_TIME,
    LATE,
    REFUSED
  }

  /** So much work was done, evenly over that time. */
  record Slice(long workNanos, Window during) {}

  final Clients clients;
  final List<Slice> slices = new ArrayList<>();
  private final Round round;
  private final String flow;
  private final long dueNanos;

  Request(Round round, Clients clients, String flow, long dueNanos) {
    this.round = round;
    this.clients = clients;
    this.flow = flow;
    this.dueNanos = dueNanos;
  }

  String flow() {
    return flow;
  }

  void serve() {
    round.work(this);
    round.end(this, isLate() ? End.LATE : End.IN_TIME);
  }

  boolean isAfterItsRound() {
    return round.isOver();
  }

  void refuse() {
    round.end(this, End.REFUSED);
  }

  long ageNanos() {
    return round.elapsedNanos() - dueNanos;
  }

  boolean isLate() {
    return ageNanos() > PATIENCE.toNanos();
  }

  /** What its work costs if it begins now. */
  long costNanos() {
    return round.slowdown() * clients.cost().toNanos();
  }

  /** Notes work that has lasted from {@code beganNanos}, by {@code System.nanoTime}, until now. */
  void worked(long workNanos, long beganNanos) {
    slices.add(new Slice(workNanos, round.since(beganNanos)));
  }
}
