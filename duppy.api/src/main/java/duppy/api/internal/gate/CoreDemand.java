package duppy.api.internal.gate;

import duppy.api.internal.fair.NodeList;

/**
 * How many of the plain virtual threads inside one band's gates want a core. Nothing announces
 * that, so it reads their states. The lock of the gates guards it.
 */
final class CoreDemand {
  /** Thousands may be inside and asleep, so a look checks only so many of those, in turn. */
  private static final int MOST_SLEEPERS_CHECKED = 64;

  private final NodeList<Stay> busy = new NodeList<>();
  private final NodeList<Stay> asleep = new NodeList<>();

  void add(NodeList.Node<Stay> node) {
    busy.addLast(node);
  }

  boolean isBelow(int cores) {
    if (busy.size() + asleep.size() < cores) {
      return true;
    }
    for (int left = Math.min(MOST_SLEEPERS_CHECKED, asleep.size()); left > 0; left--) {
      NodeList.Node<Stay> node = asleep.head();
      if (node != null) {
        (node.item.wantsCore() ? busy : asleep).addLast(node);
      }
    }
    int found = 0;
    for (NodeList.Node<Stay> node = busy.head(), after;
        node != null && found < cores;
        node = after) {
      after = node.after();
      if (node.item.wantsCore()) {
        found++;
      } else {
        asleep.addLast(node);
      }
    }
    return found < cores;
  }
}
