package duppy.api.internal.gate;

import duppy.api.internal.fair.NodeList;
import duppy.api.internal.support.Nanos;

/**
 * How many of the plain virtual threads inside one band's gates want a core. Nothing announces
 * that, so it reads their states. The lock of the gates guards it.
 *
 * <p>Work often makes a short query and then computes. Were each such pause taken for room, a whole
 * line would go in before the first had begun. So it also goes by the part of those inside that has
 * lately wanted a core.
 */
final class CoreDemand {
  /** What it asks of a thread. */
  interface User {
    boolean wantsCore();
  }

  /** Thousands may be inside, so a look checks only so many of each list, in turn. */
  private static final int MOST_CHECKED = 64;

  private static final double MEMORY_NANOS = 100 * Nanos.MILLI;

  /** A look stands for no more time than this, however long ago the last one was. */
  private static final long LONGEST_SAMPLE_NANOS = 2 * Nanos.MILLI;

  private final NodeList<User> busy = new NodeList<>();
  private final NodeList<User> asleep = new NodeList<>();

  // Moving averages. Until more is known, everybody computes.
  private double usuallyBusy = 1;
  private double usuallyInside = 1;
  private long sampledNanos;

  void add(NodeList.Node<User> node) {
    busy.addLast(node);
  }

  boolean isBelow(int cores, long nowNanos) {
    int inside = busy.size() + asleep.size();
    if (inside < cores) {
      return true;
    }
    recheck(asleep, MOST_CHECKED);
    recheck(busy, cores + MOST_CHECKED);
    double weight = Math.clamp(nowNanos - sampledNanos, 0, LONGEST_SAMPLE_NANOS) / MEMORY_NANOS;
    sampledNanos = nowNanos;
    usuallyBusy += weight * (busy.size() - usuallyBusy);
    usuallyInside += weight * (inside - usuallyInside);
    return busy.size() < cores && inside * usuallyBusy < cores * usuallyInside;
  }

  private void recheck(NodeList<User> users, int most) {
    for (int left = Math.min(most, users.size()); left > 0; left--) {
      NodeList.Node<User> node = users.head();
      if (node != null) {
        (node.item.wantsCore() ? busy : asleep).addLast(node);
      }
    }
  }
}
