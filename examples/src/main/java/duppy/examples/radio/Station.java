package duppy.examples.radio;

import static duppy.examples.radio.Priorities.AUDIO;
import static duppy.examples.radio.Priorities.REQUESTS;
import static duppy.examples.radio.Priorities.SLOW;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import duppy.io.nio.Listener;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;

/**
 * The server: one computation accepts, and one for each client reads its request and acts on it.
 */
final class Station {
  private static final String STATUS = "/status";
  private static final String METADATA = "/admin/metadata";
  private static final List<String> PAGES = List.of(STATUS, METADATA);

  /** How long a source that is cut off has to read why. */
  private static final Duration PARTING = Duration.ofSeconds(1);

  private final Scheduler<Priority> scheduler;
  private final Settings settings;
  private final Consumer<String> log;
  private final Map<String, Mount> mounts = new ConcurrentSkipListMap<>();
  private final Busy busy;
  private final Tone tone;

  /** What {@link #signOff} closes. Guarded by this, as is setting {@code signingOff}. */
  private final Set<Closeable> inputs = new HashSet<>();

  private volatile boolean signingOff;

  /** {@code log} is called on the workers, so it must not block. */
  Station(Scheduler<Priority> scheduler, Settings settings, Consumer<String> log) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.log = line -> log.accept(Text.escape(line));
    this.busy = new Busy(scheduler, settings.busyTasks());
    // The first date loads the locale's names. On a worker that would hold up the clock.
    Reply.head("200 OK");
    tone = new Tone(scheduler);
    mounts.put("/tone.wav", tone.mount);
  }

  /** Serves on {@code address} until it signs off, and returns the port at once. */
  synchronized int listen(InetSocketAddress address) throws IOException {
    Listener listener = Io.of(scheduler, AUDIO, SLOW).listen(address);
    inputs.add(listener);
    scheduler.launch(REQUESTS, () -> acceptAll(listener));
    return listener.port();
  }

  /** Ends all that would go on for ever. A drain then sends each listener what it is owed. */
  synchronized void signOff() {
    signingOff = true;
    busy.stop();
    tone.stop();
    for (Closeable input : inputs) {
      try {
        input.close();
      } catch (IOException failure) {
        log.accept("Could not close a socket. " + failure.getMessage());
      }
    }
  }

  private void acceptAll(Listener listener) throws IOException {
    try (listener) {
      while (true) {
        Connection client = listener.accept();
        scheduler.launch(REQUESTS, () -> serve(client));
      }
    } catch (ClosedChannelException | RejectedExecutionException _) {
      // The station has signed off, or the scheduler has stopped.
    }
  }

  private void serve(Connection client) throws IOException {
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
        case "PUT", "SOURCE" -> host(request, client);
        case "GET", "HEAD" -> {
          if (!withBody || PAGES.contains(request.path())) {
            describe(request).sendTo(client, withBody);
          } else {
            return mountAt(request.path()).join(request, client, settings.maxListeners());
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

  private Reply describe(Request request) throws IOException {
    return switch (request.path()) {
      case STATUS -> {
        String json = scheduler.call(SLOW, () -> scheduler.unlocked(() -> status().json()));
        yield Reply.of("200 OK", "application/json", json);
      }
      case METADATA -> updateTitle(request);
      default -> new Reply(mountAt(request.path()).format().headFor(request), "");
    };
  }

  private Reply updateTitle(Request request) throws Refusal {
    // Some encoders log in as Icecast's other user for this.
    if (!request.isFrom("admin", settings.password())) {
      requireSource(request);
    }
    TitleUpdate update = TitleUpdate.parse(request.query());
    Mount mount = mounts.get(update.mount());
    if (mount == null) {
      throw Refusal.badRequest("Source does not exist: " + update.mount());
    }
    if (request.method().equals("GET")) {
      mount.requestTitle(update.title());
    }
    return Reply.of("200 OK", "text/xml; charset=utf-8", TitleUpdate.DONE);
  }

  private Mount mountAt(String path) throws Refusal {
    Mount mount = mounts.get(path);
    if (mount == null) {
      throw new Refusal(
          "404 Not Found", "Nothing plays at " + path + ". See /status for what does.");
    }
    return mount;
  }

  private void requireSource(Request request) throws Refusal {
    if (!request.isFrom("source", settings.password())) {
      throw new Refusal(
          "401 Unauthorized",
          "Log in as the user \"source\", with the radio's password.",
          "WWW-Authenticate: Basic realm=\"radio\", charset=\"UTF-8\"");
    }
  }

  private void host(Request request, Connection source) throws IOException {
    requireSource(request);
    try {
      relay(request, source);
    } catch (ProtocolException malformed) {
      // The head has gone out already, so the cause is the body.
      source.setDeadline(PARTING);
      new Reply("", Text.escape(String.valueOf(malformed.getMessage())) + "\n")
          .sendTo(source, true);
    }
  }

  private void relay(Request request, Connection source) throws IOException {
    Upload upload = new Upload(request, source);
    Mount mount = claim(request, source);
    log.accept("A source began " + request.path());
    try {
      mount.start(settings.batch());
      source.clearDeadline();
      if (request.expectsContinue()) {
        source.write("HTTP/1.1 100 Continue\r\n\r\n");
      }
      source.write(Reply.head("200 OK"));
      scheduler.reschedule(AUDIO);
      Parser.relay(new Lookahead(upload), mount.format().kind(), mount);
      log.accept("The source of " + request.path() + " finished.");
    } catch (ProtocolException malformed) {
      log.accept("The source of " + request.path() + " was cut off. " + malformed.getMessage());
      throw malformed;
    } catch (IOException failure) {
      String fate = signingOff ? " was let go." : " was lost. " + failure.getMessage();
      log.accept("The source of " + request.path() + fate);
    } finally {
      release(request.path(), source);
      mount.end();
    }
  }

  private synchronized void release(String path, Connection source) {
    mounts.remove(path);
    inputs.remove(source);
  }

  private synchronized Mount claim(Request request, Connection source) throws Refusal {
    if (signingOff) {
      throw new Refusal("503 Service Unavailable", "The radio is shutting down.");
    }
    if (PAGES.contains(request.path()) || mounts.containsKey(request.path())) {
      throw new Refusal("409 Conflict", request.path() + " is taken. Choose another mount.");
    }
    if (mounts.size() > settings.maxSources()) {
      throw new Refusal(
          "503 Service Unavailable", "The radio takes " + settings.maxSources() + " sources.");
    }
    Mount mount = new Mount(scheduler, Format.announcedBy(request));
    mounts.put(request.path(), mount);
    inputs.add(source);
    return mount;
  }

  Status status() {
    List<Status.Stream> streams =
        mounts.entrySet().stream().map(each -> each.getValue().describe(each.getKey())).toList();
    return Status.of(scheduler.snapshot(), busy.runs(), streams);
  }
}
