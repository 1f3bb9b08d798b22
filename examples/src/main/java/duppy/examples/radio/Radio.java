package duppy.examples.radio;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** The radio's command line. */
@Command(
    name = "radio",
    sortOptions = false,
    sortSynopsis = false,
    description = "Plays /tone.wav, and relays the streams that sources send to other mounts.")
public final class Radio implements Callable<Integer> {
  private static final Duration REFRESH = Duration.ofSeconds(1);
  private static final Duration GRACE = Duration.ofSeconds(2);

  @Option(names = "--port", paramLabel = "PORT", description = "Default: 8000. 0 takes a free one.")
  private int port = 8000;

  @Option(
      names = "--host",
      paramLabel = "HOST",
      description = "Default: 127.0.0.1, this machine only.")
  private String host = "127.0.0.1";

  @Option(
      names = "--pool",
      paramLabel = "SPEC",
      description = "Such as domains:4, selective-domains:0-7,8-63, threads:2 or growing:1-8.")
  private @Nullable String pool;

  @Option(
      names = "--password",
      paramLabel = "P",
      description = "For the user \"source\". Default: a random one.")
  private @Nullable String password;

  @Option(
      names = "--busy",
      paramLabel = "N",
      description = "Keep N short rank-63 tasks circulating.")
  private int busy;

  @Option(
      names = "--batch",
      paramLabel = "MS",
      description = "Gather a source's sound for MS milliseconds between sends. Default: 100.")
  private int batchMillis = 100;

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "Stop after S seconds. Default: at Ctrl-C.")
  private double seconds = Double.POSITIVE_INFINITY;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this and exit.")
  boolean help;

  private final Screen screen =
      new Screen(new PrintWriter(System.out, false, System.out.charset()));

  private Radio() {}

  /** Runs the radio. The exit status is 2 for a bad option, and 1 if it cannot listen. */
  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Radio())
        .setExpandAtFiles(false)
        .setParameterExceptionHandler((bad, _) -> complain(bad.getCommandLine(), bad))
        .setExecutionExceptionHandler((failure, command, _) -> complain(command, failure));
  }

  private static int complain(CommandLine command, Exception failure) {
    boolean misuse = !(failure instanceof IOException);
    String advice = misuse ? "See --help." : "Try another --host.";
    if (failure instanceof BindException) {
      advice = "Try another --port or --host.";
    }
    String cause = Text.escape(String.valueOf(failure.getMessage())).replaceFirst("\\.?$", ". ");
    command.getErr().println("radio: " + cause + advice);
    return misuse ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    require(port >= 0 && port <= 65_535, "--port must be from 0 to 65535");
    require(!host.isBlank(), "--host must not be empty");
    require(password == null || !password.isEmpty(), "--password must not be empty");
    require(busy >= 0 && busy <= 1_000_000, "--busy must be from 0 to 1000000");
    require(batchMillis >= 0 && batchMillis <= 1_000, "--batch must be from 0 to 1000");
    require(seconds >= 0, "--seconds must be 0 or more");

    String secret = password != null ? password : randomPassword();
    Scheduler.Builder<Priority> builder = Scheduler.standard();
    try (Scheduler<Priority> scheduler = (pool == null ? builder : builder.pool(pool)).build()) {
      Settings settings = new Settings(secret, busy, Duration.ofMillis(batchMillis));
      Station station = new Station(scheduler, settings, screen::post);
      int boundPort = station.listen(new InetSocketAddress(host.strip(), port));
      scheduler.start();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(scheduler, station)));
      welcome(station.status(), boundPort, secret);
      watch(scheduler, station);
    }
    return ExitCode.OK;
  }

  private static void require(boolean holds, String rule) {
    if (!holds) {
      throw new IllegalArgumentException(rule);
    }
  }

  private static String randomPassword() {
    return HexFormat.of().toHexDigits(new SecureRandom().nextLong());
  }

  private void welcome(Status status, int boundPort, String secret) {
    String name = host.strip();
    String where =
        (name.contains(":") && !name.startsWith("[") ? "[" + name + "]" : name) + ":" + boundPort;
    screen.post("Listen:   http://" + where + "/tone.wav");
    screen.post("Status:   http://" + where + "/status");
    screen.post(
        "Send:     ffmpeg -re -i song.mp3 -f mp3 icecast://source:PASSWORD@" + where + "/live");
    screen.post("Password: " + (password == null ? secret : "as given by --password"));
    screen.post(
        "Pool %s, workers %d, %s engine. Ctrl-C stops it."
            .formatted(status.pool(), status.workers(), status.engine()));
    screen.refresh("");
  }

  /** Shows the status once a second, until the time is up or the scheduler has stopped. */
  private void watch(Scheduler<Priority> scheduler, Station station) throws InterruptedException {
    Duration end = scheduler.now().plusNanos((long) (seconds * 1e9));
    while (end.minus(scheduler.now()).compareTo(REFRESH) > 0) {
      if (scheduler.awaitTermination(REFRESH)) {
        return;
      }
      screen.refresh(station.status().line());
    }
    scheduler.awaitTermination(end.minus(scheduler.now()));
    screen.post(station.status().line());
  }

  /** Whatever outlasts the drain is unwound, and its {@code finally} blocks close the sockets. */
  private void stop(Scheduler<Priority> scheduler, Station station) {
    station.signOff();
    scheduler.drain(GRACE);
    screen.post("Stopped.");
    screen.refresh("");
  }
}
