package duppy.web.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The shop in a JVM of its own, on a free port. */
public record ShopProcess(Process process, int port) implements AutoCloseable {
  public static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  /** The JVM flag that ranked threads need. */
  public static final String FLAG = "--add-opens=java.base/java.lang=ALL-UNNAMED";

  private static final Pattern ADDRESS = Pattern.compile("Urgent: +http://[\\d.]+:(\\d+)/");
  private static final String LAST_OF_WELCOME = "Ctrl-C stops it.";

  /** It ends by itself after this long, should nobody close it. */
  private static final String LIMIT_SECONDS = "7200";

  /** Returns once it is serving. What it prints from then on goes to {@code log}. */
  public static ShopProcess start(List<String> jvmFlags, List<String> options, Consumer<String> log)
      throws IOException {
    List<String> java = Stream.concat(Stream.of(JAVA, FLAG), jvmFlags.stream()).toList();
    return start(java, List.of(), options, log);
  }

  /**
   * As the other, for a caller that chooses all of the JVM.
   *
   * @param java the command and all its flags
   * @param guests classes whose jars join the shop's class path
   */
  public static ShopProcess start(
      List<String> java, List<Class<?>> guests, List<String> options, Consumer<String> log)
      throws IOException {
    List<String> command = new ArrayList<>(java);
    command.addAll(List.of("-cp", classPath(guests), "duppy.web.shop.Shop"));
    command.addAll(List.of("--port", "0", "--seconds", LIMIT_SECONDS));
    command.addAll(options);
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();

    BufferedReader output = process.inputReader(UTF_8);
    StringBuilder welcome = new StringBuilder();
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      Matcher address = ADDRESS.matcher(welcome.append(line).append('\n'));
      if (line.endsWith(LAST_OF_WELCOME) && address.find()) {
        Thread.ofPlatform().daemon().start(() -> output.lines().forEach(log));
        return new ShopProcess(process, Integer.parseInt(address.group(1)));
      }
    }
    throw new IOException("The shop did not start: " + welcome);
  }

  private static String classPath(List<Class<?>> guests) throws IOException {
    List<String> entries = new ArrayList<>(List.of(jarOf(ShopProcess.class)));
    try (InputStream libraries = ShopProcess.class.getResourceAsStream("class-path")) {
      entries.add(new String(libraries.readAllBytes(), UTF_8));
    }
    guests.forEach(guest -> entries.add(jarOf(guest)));
    return String.join(File.pathSeparator, entries);
  }

  private static String jarOf(Class<?> type) {
    URL jar = type.getProtectionDomain().getCodeSource().getLocation();
    return Path.of(URI.create(jar.toString())).toString();
  }

  public URI uri(String path) {
    return URI.create("http://127.0.0.1:" + port + path);
  }

  @Override
  public void close() {
    // The handle's method, since the process's own would close the output under its reader.
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }
}
