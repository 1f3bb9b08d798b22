package duppy.examples.io;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Connection;
import duppy.io.nio.Listener;
import duppy.io.nio.TooLongException;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.Callable;

/** A telnet-style console. A slow command leaves the worker, so other clients are still served. */
public final class CommandServer {
  private static final int MAX_LINE_BYTES = 1024;

  private final Scheduler<Priority> scheduler;
  private final Callable<String> backup;

  /** {@code backup} may block for as long as it likes. */
  public CommandServer(Scheduler<Priority> scheduler, Callable<String> backup) {
    this.scheduler = scheduler;
    this.backup = backup;
  }

  /** Takes {@code listener} over, and serves it until the scheduler stops. */
  public void start(Listener listener) {
    scheduler.launch(
        Priority.immediate(),
        () -> {
          try (listener) {
            while (true) {
              Connection client = listener.accept();
              scheduler.launch(Priority.immediate(), () -> talk(client));
            }
          }
        });
  }

  private void talk(Connection client) throws IOException {
    try (client) {
      client.setIdleTimeout(Duration.ofMinutes(5));
      for (String command = next(client); !command.equals("quit"); command = next(client)) {
        client.write(answer(command) + "\r\n");
      }
    } catch (EOFException | SocketException | SocketTimeoutException gone) {
      // There is nobody left to tell.
    }
  }

  private static String next(Connection client) throws IOException {
    try {
      return client.readLine(MAX_LINE_BYTES).strip().toLowerCase(Locale.ROOT);
    } catch (TooLongException _) {
      client.write("A line may be " + MAX_LINE_BYTES + " bytes at most.\r\n");
      return "quit";
    }
  }

  private String answer(String command) {
    try {
      return switch (command) {
        case "ping" -> "pong";
        case "backup" -> scheduler.call(Priority.threaded(40), backup::call);
        default -> "Commands: ping, backup, quit";
      };
    } catch (Exception failure) {
      return "Failed: " + failure.getMessage();
    }
  }
}
