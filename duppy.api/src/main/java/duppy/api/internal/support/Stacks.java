package duppy.api.internal.support;

import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the stacks of other threads. */
public final class Stacks {
  private static final Pattern LIBRARY =
      Pattern.compile("(java|jdk|sun|duppy\\.api\\.(internal|sync)|duppy\\.io\\.nio)\\.");

  private static final Function<Thread, StackTraceElement[]> WALK = Thread::getStackTrace;
  private static final StackTraceElement[] NONE = {};

  /** A virtual thread whose stack could not be walked. */
  private static final AtomicReference<@Nullable Thread> UNWALKED = new AtomicReference<>();

  static {
    // Linking the calls takes memory too.
    UNWALKED.compareAndSet(null, null);
    Classes.initialize(FullHeap.class);
    // If the JVM's first walk met a full heap, nobody could ever take or print a stack trace again.
    var _ = WALK.apply(Thread.currentThread());
  }

  private Stacks() {}

  /**
   * Returns a thread's stack, or none if the heap is full. The JDK holds back a virtual thread's
   * wake-up during a walk, and passes it on only at the end of one that succeeds.
   */
  public static StackTraceElement[] of(Thread thread) {
    if (!finishFailedWalk()) {
      return NONE;
    }
    StackTraceElement[] stack = null;
    try {
      stack = FullHeap.make(WALK, thread);
    } finally {
      // Also after an error that a report drops, or the thread could hang with no word of why.
      if (stack == null && thread.isVirtual()) {
        walkLater(thread);
      }
    }
    return stack == null ? NONE : stack;
  }

  private static void walkLater(Thread thread) {
    while (!UNWALKED.compareAndSet(null, thread) && FullHeap.make(WALK, thread) == null) {
      FullHeap.pause();
    }
  }

  /** Called in each round of an event thread. Returns whether none is left. */
  public static boolean finishFailedWalk() {
    Thread thread = UNWALKED.get() == null ? null : UNWALKED.getAndSet(null);
    if (thread != null && FullHeap.make(WALK, thread) == null) {
      walkLater(thread);
      return false;
    }
    return true;
  }

  /** Returns " at " and the innermost frame that is neither the JDK's nor Duppy's, or nothing. */
  public static String whereWaiting(Thread thread) {
    List<StackTraceElement> frames = ownFrames(thread);
    return frames.isEmpty() ? "" : " at " + frames.getFirst();
  }

  /** Returns the frames that are neither the JDK's nor Duppy's, the innermost first. */
  public static List<StackTraceElement> ownFrames(Thread thread) {
    return Stream.of(of(thread))
        .filter(frame -> !LIBRARY.matcher(frame.getClassName()).lookingAt())
        .toList();
  }
}
