package duppy.api.internal.support;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the stacks of other threads. */
public final class Stacks {
  private static final Pattern LIBRARY =
      Pattern.compile("(java|jdk|sun|duppy\\.api\\.(internal|sync)|duppy\\.io\\.nio)\\.");

  private Stacks() {}

  /** Returns " at " and the innermost frame that is neither the JDK's nor Duppy's, or nothing. */
  public static String whereWaiting(Thread thread) {
    List<StackTraceElement> frames = ownFrames(thread);
    return frames.isEmpty() ? "" : " at " + frames.getFirst();
  }

  /** Returns the frames that are neither the JDK's nor Duppy's, the innermost first. */
  public static List<StackTraceElement> ownFrames(Thread thread) {
    return Stream.of(thread.getStackTrace())
        .filter(frame -> !LIBRARY.matcher(frame.getClassName()).lookingAt())
        .toList();
  }
}
