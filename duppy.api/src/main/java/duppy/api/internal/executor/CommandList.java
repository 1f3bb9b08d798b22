package duppy.api.internal.executor;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * An executor's unfinished commands, oldest first, and whether it still takes new ones.
 *
 * <p>Commands are stored in chunks, and an entry is used once. A command that ends clears its own
 * entry, and takes the lock only if that empties the chunk, so workers seldom meet submitters
 * there.
 */
final class CommandList {
  private static final int CHUNK_SIZE = 32;

  /** Some consecutive commands. */
  static final class Chunk {
    private final @Nullable Command[] entries = new Command[CHUNK_SIZE];

    /** The entries not yet cleared. Unused ones count, so adding a command leaves this alone. */
    private final AtomicInteger unfinished = new AtomicInteger(CHUNK_SIZE);
  }

  private final Set<Chunk> chunks = new LinkedHashSet<>();
  private @Nullable Chunk lastChunk;
  private int unused;

  /** Written under the lock. */
  private volatile boolean closed;

  /** Adds a command for {@code body}, or returns null if the list is closed. */
  synchronized @Nullable Command add(Runnable body) {
    if (closed) {
      return null;
    }
    if (lastChunk == null || unused == 0) {
      lastChunk = new Chunk();
      chunks.add(lastChunk);
      unused = CHUNK_SIZE;
    }
    int index = CHUNK_SIZE - unused;
    Command command = new Command(body, this, lastChunk, index);
    lastChunk.entries[index] = command;
    unused--;
    return command;
  }

  /** Removes a command. Only the thread that claimed it calls this, once. */
  void remove(Chunk chunk, int index) {
    chunk.entries[index] = null;
    // Pairs with interruptRunning(), which follows close() and reads unfinished before the entries.
    // Either it finds this entry cleared, or this thread sees closed and waits for it to end.
    if (chunk.unfinished.decrementAndGet() == 0 || closed) {
      discardIfEmpty(chunk);
    }
  }

  private synchronized void discardIfEmpty(Chunk chunk) {
    if (chunk.unfinished.get() == 0 && chunks.remove(chunk) && isFinished()) {
      notifyAll();
    }
  }

  /** Refuses commands from now on. */
  synchronized void close() {
    closed = true;
    if (lastChunk != null) {
      lastChunk.unfinished.addAndGet(-unused);
      unused = 0;
      discardIfEmpty(lastChunk);
    }
    notifyAll();
  }

  boolean isClosed() {
    return closed;
  }

  synchronized List<Command> unfinished() {
    List<Command> unfinished = new ArrayList<>();
    for (Chunk chunk : chunks) {
      if (chunk.unfinished.get() > 0) {
        for (Command command : chunk.entries) {
          if (command != null) {
            unfinished.add(command);
          }
        }
      }
    }
    return unfinished;
  }

  /** Interrupts the running commands of a closed list, and no thread that has moved on from one. */
  synchronized void interruptRunning() {
    unfinished().forEach(Command::interrupt);
  }

  synchronized boolean isFinished() {
    return closed && chunks.isEmpty();
  }

  synchronized boolean awaitFinished(long timeoutNanos) throws InterruptedException {
    long start = System.nanoTime();
    long left = timeoutNanos;
    while (!isFinished()) {
      if (left <= 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
      left = timeoutNanos - (System.nanoTime() - start);
    }
    return true;
  }
}
