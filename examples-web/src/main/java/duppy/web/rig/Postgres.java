package duppy.web.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A PostgreSQL server in a temporary folder, on a free loopback port. */
public final class Postgres implements AutoCloseable {
  /** PostgreSQL refuses to run as root. */
  private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

  private static final String STAND_IN = "nobody";

  private final Path programs;
  private final Path folder;
  private final int port;
  private final String password = UUID.randomUUID().toString();
  private final Thread atExit = new Thread(this::discard);

  private Postgres(Path programs) throws IOException {
    this.programs = programs;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    folder = Files.createTempDirectory("duppy-postgres");
  }

  /** Returns the folder of the server's programs: on the path, or else where Debian puts them. */
  public static Optional<Path> programs() {
    Stream<Path> onPath =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getenv().getOrDefault("PATH", ""))
            .map(Path::of);
    Stream<Path> debian =
        Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
            .flatMap(Arrays::stream)
            .map(version -> version.toPath().resolve("bin"))
            .sorted(Comparator.reverseOrder());
    return Stream.concat(onPath, debian)
        .filter(each -> Files.isExecutable(each.resolve("initdb")))
        .findFirst();
  }

  /** Makes an empty database, and returns once it takes connections. */
  public static Postgres create() throws IOException {
    Postgres server =
        new Postgres(programs().orElseThrow(() -> new IOException("Install PostgreSQL's server.")));
    Runtime.getRuntime().addShutdownHook(server.atExit);
    server.initialise();
    server.start();
    return server;
  }

  private void initialise() throws IOException {
    Path secret = Files.writeString(folder.resolve("password"), password);
    if (IS_ROOT) {
      var users = folder.getFileSystem().getUserPrincipalLookupService();
      Files.setOwner(secret, users.lookupPrincipalByName(STAND_IN));
      Files.setOwner(folder, users.lookupPrincipalByName(STAND_IN));
    }
    run("initdb", "--no-sync", "--no-locale", "-U", "shop", "-A", "password", "--pwfile=password");
  }

  public String url() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=shop&password=" + password;
  }

  public void start() throws IOException {
    String settings = "-F -h 127.0.0.1 -k '' -p " + port;
    run("pg_ctl", "start", "--wait", "--log=log", "-o", settings);
  }

  /** Ends every session at once, as a restart does. */
  public void stop() throws IOException {
    run("pg_ctl", "stop", "--wait", "--mode=fast");
  }

  private void run(String program, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    if (IS_ROOT) {
      command.addAll(List.of("runuser", "-u", STAND_IN, "--"));
    }
    command.addAll(List.of(programs.resolve(program).toString(), "--pgdata=data"));
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = process.inputReader(UTF_8).readAllAsString();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(program + " failed: " + output);
    }
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(atExit);
    discard();
  }

  private void discard() {
    try {
      if (Files.exists(folder.resolve("data/postmaster.pid"))) {
        run("pg_ctl", "stop", "--wait", "--mode=immediate");
      }
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
