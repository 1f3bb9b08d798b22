package duppy.api.internal.ranked;

import duppy.api.internal.platform.VirtualThreads;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.runtime.Runner;

/** One run of a ranked thread, from a wake-up to its next wait. */
final class Stretch extends ThreadJob {
  final RankedThread owner;

  /** The level of the thread's own priority. This may be queued at a borrowed one. */
  final PriorityLevel ownLevel;

  Stretch(
      RankedThread owner,
      Object priority,
      PriorityLevel ownLevel,
      PriorityLevel level,
      boolean woken) {
    super(priority, level, owner.thread, woken);
    this.owner = owner;
    this.ownLevel = ownLevel;
  }

  @Override
  public boolean isPending() {
    return equals(owner.pending());
  }

  @Override
  public void run() {
    // Claim before mounting: a wake-up that finds this pending leaves the mounting to it.
    if (owner.replace(this, null)) {
      Runner runner = Runner.current();
      if (runner != null) {
        runner.noteMount();
        if (owner.isUnlocked()) {
          runner.unlock();
        }
      }
      owner.run();
      owner.afterStretch();
    }
  }

  /** A thread outlives its scheduler, on the JDK's. */
  @Override
  public void drop() {
    if (owner.replace(this, null)) {
      VirtualThreads.defaultScheduler().execute(owner);
    }
  }
}
