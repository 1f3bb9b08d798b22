package duppy.api.internal.poll;

import duppy.api.internal.platform.SpinLock;
import org.jspecify.annotations.Nullable;

/**
 * The Immediate watchers whose channels a poll found ready, oldest first. They are released a slice
 * at a time, so that a tick waits for one slice and not for all of them. It allocates nothing, and
 * so loses nobody when the heap is full.
 */
final class Backlog {
  static final int SLICE = 16;

  private final SpinLock lock = new SpinLock();

  // Written under the lock.
  private volatile @Nullable Watcher oldest;
  private @Nullable Watcher youngest;

  /** How many more the poll in progress may release at once. Only its thread touches this. */
  private int roomInSlice;

  void beginPoll() {
    roomInSlice = isEmpty() ? SLICE : 0;
  }

  /** For the polling thread. Returns false if the caller is to release the watcher now. */
  boolean hold(Watcher watcher) {
    if (roomInSlice > 0) {
      roomInSlice--;
      return false;
    }
    lock.lock();
    if (youngest == null) {
      oldest = watcher;
    } else {
      youngest.younger = watcher;
    }
    youngest = watcher;
    lock.unlock();
    return true;
  }

  boolean isEmpty() {
    return oldest == null;
  }

  /** Any thread may call this. */
  void releaseSlice() {
    for (Watcher watcher = takeSlice(), following; watcher != null; watcher = following) {
      // Once released, it may be told again.
      following = watcher.younger;
      watcher.younger = null;
      watcher.release();
    }
  }

  private @Nullable Watcher takeSlice() {
    lock.lock();
    Watcher first = oldest;
    if (first != null) {
      Watcher last = first;
      for (int taken = 1; taken < SLICE && last.younger != null; taken++) {
        last = last.younger;
      }
      oldest = last.younger;
      if (last.younger == null) {
        youngest = null;
      }
      last.younger = null;
    }
    lock.unlock();
    return first;
  }
}
