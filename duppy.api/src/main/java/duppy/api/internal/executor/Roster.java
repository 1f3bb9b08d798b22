package duppy.api.internal.executor;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * An executor's unfinished jobs, oldest first, and whether it still takes new ones.
 *
 * <p>Jobs are written on pages, and a line is used once. A job that ends strikes out its own line,
 * and takes the lock only if that empties the page, so workers seldom meet submitters there.
 */
final class Roster {
  private static final int LINES_PER_PAGE = 32;

  /** Some consecutive jobs. */
  static final class Page {
    private final @Nullable Job[] lines = new Job[LINES_PER_PAGE];

    /** The lines not yet struck out. Blank ones count, so that adding a job leaves this alone. */
    private final AtomicInteger linesLeft = new AtomicInteger(LINES_PER_PAGE);
  }

  private final Set<Page> pages = new LinkedHashSet<>();
  private @Nullable Page lastPage;
  private int blankLines;

  /** Written under the lock. */
  private volatile boolean closed;

  /** Adds a job for {@code command}, or returns null if the roster is closed. */
  synchronized @Nullable Job add(Runnable command) {
    if (closed) {
      return null;
    }
    if (lastPage == null || blankLines == 0) {
      lastPage = new Page();
      pages.add(lastPage);
      blankLines = LINES_PER_PAGE;
    }
    int line = LINES_PER_PAGE - blankLines;
    Job job = new Job(command, this, lastPage, line);
    lastPage.lines[line] = job;
    blankLines--;
    return job;
  }

  /** Removes a job. Only the party that claimed it calls this, once. */
  void remove(Page page, int line) {
    page.lines[line] = null;
    // Pairs with interruptRunning(), which follows close() and reads linesLeft before the lines.
    // Either it finds this line struck out, or this thread sees closed and waits for it to end.
    if (page.linesLeft.decrementAndGet() == 0 || closed) {
      discardIfEmpty(page);
    }
  }

  private synchronized void discardIfEmpty(Page page) {
    if (page.linesLeft.get() == 0 && pages.remove(page) && isFinished()) {
      notifyAll();
    }
  }

  /** Refuses jobs from now on. */
  synchronized void close() {
    closed = true;
    if (lastPage != null) {
      lastPage.linesLeft.addAndGet(-blankLines);
      blankLines = 0;
      discardIfEmpty(lastPage);
    }
    notifyAll();
  }

  boolean isClosed() {
    return closed;
  }

  synchronized List<Job> jobs() {
    List<Job> jobs = new ArrayList<>();
    for (Page page : pages) {
      if (page.linesLeft.get() > 0) {
        for (Job job : page.lines) {
          if (job != null) {
            jobs.add(job);
          }
        }
      }
    }
    return jobs;
  }

  /** Interrupts the running jobs of a closed roster, and no thread that has moved on from one. */
  synchronized void interruptRunning() {
    jobs().forEach(Job::interrupt);
  }

  synchronized boolean isFinished() {
    return closed && pages.isEmpty();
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
