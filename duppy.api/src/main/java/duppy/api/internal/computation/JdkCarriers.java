package duppy.api.internal.computation;

import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Joins;
import java.util.concurrent.atomic.AtomicInteger;

/** Notices when the JDK's scheduler has no carrier for the portable engine's computations. */
public final class JdkCarriers implements Housekeeping {
  /** A resume that waits this many rounds is more than a slow wake-up. */
  private static final int PATIENT_ROUNDS = 40;

  /** The JDK's pool wakes a carrier whenever a queue doubles, first at 512 entries. */
  private static final int MOST_WAKE_UPS = 4096;

  /** The rounds that resumes have waited since a computation last got a carrier. */
  private final AtomicInteger roundsWaited = new AtomicInteger();

  private final Runnable noteCarrier = this::noteCarrier;

  void noteWait() {
    roundsWaited.updateAndGet(rounds -> Math.min(rounds + 1, PATIENT_ROUNDS));
  }

  void noteCarrier() {
    if (roundsWaited.get() != 0) {
      roundsWaited.set(0);
    }
  }

  boolean areScarce() {
    return roundsWaited.get() >= PATIENT_ROUNDS;
  }

  @Override
  public boolean isPending() {
    return roundsWaited.get() != 0;
  }

  /**
   * If the JDK could not start its only carrier, it leaves the thread that needed one in its queue,
   * and starts none for those queued behind. Filling that queue makes it try again.
   */
  @Override
  public void keep(long nowNanos) {
    if (!isPending() || exist()) {
      return;
    }
    // While no thread can be made this throws, since filling the queue would only make it longer.
    Thread probe = new Thread("duppy-probe");
    probe.setDaemon(true);
    probe.start();
    Joins.join(probe);
    for (int i = 0; i < MOST_WAKE_UPS && !exist(); i++) {
      Thread.startVirtualThread(noteCarrier);
    }
  }

  private static boolean exist() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    ThreadGroup[] groups = new ThreadGroup[root.activeGroupCount() + 1];
    for (int i = root.enumerate(groups) - 1; i >= 0; i--) {
      if (groups[i].getName().equals("CarrierThreads") && groups[i].activeCount() > 0) {
        return true;
      }
    }
    return false;
  }
}
