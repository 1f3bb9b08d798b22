package duppy.benchmarks.sockets;

import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.benchmarks.harness.Jvm;
import duppy.benchmarks.harness.Verify;
import java.io.IOException;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** wrk, sending requests to a loopback port from a process of its own. */
public final class Wrk implements AutoCloseable {
  private static final Pattern TOTAL = Pattern.compile("(\\d+) requests in");

  private final Process process;

  /** It ends by itself after {@code limit}, should nobody stop it. */
  public Wrk(int port, int threads, int connections, Duration limit) throws IOException {
    String seconds = limit.toSeconds() + "s";
    process =
        new ProcessBuilder(
                "wrk",
                "-t" + threads,
                "-c" + connections,
                "-d" + seconds,
                "--timeout",
                seconds,
                "http://127.0.0.1:" + port + "/")
            .redirectErrorStream(true)
            .start();
  }

  /** Stops it, and returns how many replies it read. It must have seen no error. */
  public long finish() throws IOException, InterruptedException {
    // wrk reports on SIGINT only, which Java cannot send.
    new ProcessBuilder("sh", "-c", "kill -INT " + process.pid()).start().waitFor();
    String report = process.inputReader(UTF_8).readAllAsString();
    Matcher total = TOTAL.matcher(report);
    Verify.that(
        total.find() && !report.contains("Socket errors") && !report.contains("Non-2xx"),
        "wrk saw errors. Each process needs a descriptor per connection; see ulimit -n.\n"
            + report);
    return Long.parseLong(total.group(1));
  }

  @Override
  public void close() {
    process.destroy();
    Jvm.reap(process);
  }
}
