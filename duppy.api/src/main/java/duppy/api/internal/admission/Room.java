package duppy.api.internal.admission;

import duppy.api.internal.queue.Lane;

/** What one worker may start now. The chooser fills in the same one for each choice. */
final class Room {
  int worker;
  long directRanks;
  long threadedRanks;

  /** The ranks that can have a slot, whatever the worker's places. */
  long slotRanks;

  /** False while a task of that worker is still running, which leaves only stretches. */
  boolean tasksToo;

  int lanes() {
    return tasksToo ? Lane.ALL : Lane.THREADS;
  }
}
