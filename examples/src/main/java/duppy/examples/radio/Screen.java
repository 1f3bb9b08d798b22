package duppy.examples.radio;

import java.io.Console;
import java.io.PrintWriter;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;

/** Standard output. A write to it can block, so tasks leave their news for the main thread. */
final class Screen {
  private static final int MAX_WAITING_LINES = 1_000;

  private final PrintWriter out;
  private final Queue<String> news = new ArrayBlockingQueue<>(MAX_WAITING_LINES);
  private final boolean terminal;

  @SuppressWarnings("SystemConsoleNull") // From JDK 25 it is null again without a terminal.
  Screen(PrintWriter out) {
    Console console = System.console();
    this.out = out;
    this.terminal = console != null && console.isTerminal();
  }

  /** Never blocks. The line is lost if nobody has read the output for a long time. */
  void post(String line) {
    news.offer(line);
  }

  /** Prints the news and then {@code status}, which on a terminal replaces the one before. */
  synchronized void refresh(String status) {
    out.print(terminal ? "\r\033[K" : "");
    for (String line = news.poll(); line != null; line = news.poll()) {
      out.println(line);
    }
    out.print(terminal || status.isEmpty() ? status : status + System.lineSeparator());
    out.flush();
  }
}
