package duppy.examples.radio;

import static duppy.examples.radio.Priorities.AUDIO;
import static duppy.examples.radio.Priorities.REQUESTS;
import static duppy.examples.radio.Priorities.SLOW;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import duppy.io.nio.Listener;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;

/**
 * The server: one computation accepts, and one for each client reads its request and acts on it.
 */
final class Station {
  private static final String STATUS = "/status";

  private final Scheduler<Priority> scheduler;
  private final Settings settings;
  private final Consumer<String> log;
  private final Map<String, Mount> mounts = new ConcurrentSkipListMap<>();
  private final Busy busy;

  /** {@code log} is called on the workers, so it must not block. */
  Station(Scheduler<Priority> scheduler, Settings settings, Consumer<String> log) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.log = line -> log.accept(Text.escape(line));
    this.busy = new Busy(scheduler, settings.busyTasks());
    mounts.put("/tone.wav", Tone.start(scheduler));
  }

  /** Serves on {@code address} until the scheduler stops, and returns the port at once. */
  int listen(InetSocketAddress address) throws IOException {
    Listener listener = Io.of(scheduler, AUDIO, SLOW).listen(address);
    scheduler.spawn(REQUESTS, () -> acceptAll(listener));
    return listener.port();
  }

  private boolean acceptAll(Listener listener) throws IOException {
    try (listener) {
      while (true) {
        Connection client = listener.accept();
        scheduler.spawn(REQUESTS, () -> serve(client));
      }
    } catch (RejectedExecutionException stopping) {
      return false;
    }
  }

  private boolean serve(Connection client) throws IOException {
    boolean listening = false;
    try {
      listening = answer(client);
    } catch (IOException | RejectedExecutionException _) {
      // The client has gone, or the station is stopping. There is nobody to tell.
    } finally {
      if (!listening) {
        client.close();
      }
    }
    return listening;
  }

  /** Returns whether a mount has taken the connection over. */
  private boolean answer(Connection client) throws IOException {
    boolean withBody = true;
    try {
      client.setDeadline(settings.patience());
      client.setIdleTimeout(settings.patience());
      Request request = Request.read(client);
      withBody = !request.method().equals("HEAD");
      switch (request.method()) {
        case "PUT", "SOURCE" -> relay(request, client);
        case "GET", "HEAD" -> {
          if (!withBody || request.path().equals(STATUS)) {
            describe(request.path()).sendTo(client, withBody);
          } else {
            mountAt(request.path()).join(client, settings.maxListeners());
            return true;
          }
        }
        default ->
            throw new Refusal(
                "405 Method Not Allowed",
                "Listen with GET, or send a stream with PUT.",
                "Allow: GET, HEAD, PUT, SOURCE");
      }
    } catch (Refusal refusal) {
      client.setDeadline(settings.patience());
      refusal.reply().sendTo(client, withBody);
    }
    return false;
  }

  private Reply describe(String path) throws IOException {
    if (!path.equals(STATUS)) {
      return new Reply(mountAt(path).format().head(), "");
    }
    String json = scheduler.call(SLOW, () -> scheduler.unlocked(() -> status().json()));
    return Reply.of("200 OK", "application/json", json);
  }

  private Mount mountAt(String path) throws Refusal {
    Mount mount = mounts.get(path);
    if (mount == null) {
      throw new Refusal(
          "404 Not Found", "Nothing plays at " + path + ". See /status for what does.");
    }
    return mount;
  }

  private void relay(Request request, Connection source) throws IOException {
    if (!request.isFrom("source", settings.password())) {
      throw new Refusal(
          "401 Unauthorized",
          "Log in as the user \"source\", with the radio's password.",
          "WWW-Authenticate: Basic realm=\"radio\", charset=\"UTF-8\"");
    }
    Upload upload = new Upload(request, source);
    Mount mount = claim(request);
    log.accept("A source began " + request.path());
    try {
      mount.start(settings.batch());
      source.clearDeadline();
      if (request.header("expect", "").equalsIgnoreCase("100-continue")) {
        source.write("HTTP/1.1 100 Continue\r\n\r\n");
      }
      source.write(Reply.head("200 OK"));
      scheduler.reschedule(AUDIO);
      upload.copyTo(mount);
      log.accept("The source of " + request.path() + " finished.");
    } catch (IOException failure) {
      log.accept("The source of " + request.path() + " was lost. " + failure.getMessage());
    } finally {
      mounts.remove(request.path());
      mount.end();
    }
  }

  private synchronized Mount claim(Request request) throws Refusal {
    if (request.path().equals(STATUS) || mounts.containsKey(request.path())) {
      throw new Refusal("409 Conflict", request.path() + " is taken. Choose another mount.");
    }
    if (mounts.size() > settings.maxSources()) {
      throw new Refusal(
          "503 Service Unavailable", "The radio takes " + settings.maxSources() + " sources.");
    }
    Mount mount = new Mount(scheduler, Format.announcedBy(request));
    mounts.put(request.path(), mount);
    return mount;
  }

  Status status() {
    List<Status.Stream> streams =
        mounts.entrySet().stream().map(each -> each.getValue().describe(each.getKey())).toList();
    return Status.of(scheduler.snapshot(), busy.runs(), streams);
  }
}
