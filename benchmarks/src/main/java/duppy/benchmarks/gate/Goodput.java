package duppy.benchmarks.gate;

import java.util.concurrent.atomic.DoubleAdder;

/**
 * The work that was done in a window for requests that were answered in time. A count of the
 * answers would be off by those in flight at the edges, which is several per cent in a short round.
 */
final class Goodput implements Round.Tally {
  private final Window window;
  private final DoubleAdder workNanos = new DoubleAdder();

  Goodput(Window window) {
    this.window = window;
  }

  @Override
  public void ended(Request request, Request.End end) {
    if (end == Request.End.IN_TIME) {
      for (Request.Slice slice : request.slices) {
        workNanos.add(slice.workNanos() * window.partOf(slice.during()));
      }
    }
  }

  double timesCapacityOf(Bottleneck bottleneck) {
    return workNanos.sum() / bottleneck.size / window.nanos();
  }
}
