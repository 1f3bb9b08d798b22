package duppy.examples.radio;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.io.nio.Connection;
import duppy.io.nio.Marker;
import duppy.io.nio.TooLongException;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URISyntaxException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The head of an HTTP request.
 *
 * @param method in upper case
 * @param path decoded, and without its query
 * @param query not decoded, with one character for each byte
 * @param version in upper case
 * @param headers by their names in lower case
 */
record Request(
    String method, String path, String query, String version, Map<String, String> headers) {
  private static final int MAX_HEAD_BYTES = 32 * 1024;
  private static final Marker LINE_END = Marker.of("\n");

  /** Parks until the head has come. What follows it stays in the connection. */
  static Request read(Connection client) throws IOException {
    try {
      return parse(client);
    } catch (TooLongException _) {
      throw new Refusal(
          "431 Request Header Fields Too Large", "A request's head may be 32 KiB at most.");
    } catch (SocketTimeoutException _) {
      throw new Refusal(
          "408 Request Timeout", "The request did not end with an empty line in time.");
    } catch (EOFException _) {
      throw Refusal.badRequest("The request did not end with an empty line.");
    }
  }

  private static Request parse(Connection client) throws IOException {
    List<String> start = null;
    Map<String, String> headers = new HashMap<>();
    for (int budget = MAX_HEAD_BYTES; ; ) {
      byte[] bytes = client.readUntil(LINE_END, budget);
      String line = Text.decode(bytes).strip();
      budget -= bytes.length + 1;
      if (start == null) {
        start = line.isEmpty() ? null : startLine(new String(bytes, ISO_8859_1));
      } else if (line.isEmpty()) {
        String[] target = start.get(1).split("\\?", 2);
        return new Request(
            start.get(0).toUpperCase(Locale.ROOT),
            pathOf(Text.decode(target[0].getBytes(ISO_8859_1))),
            target.length == 2 ? target[1] : "",
            start.get(2).toUpperCase(Locale.ROOT),
            headers);
      } else {
        addHeader(line, headers);
      }
    }
  }

  private static List<String> startLine(String line) throws Refusal {
    List<String> words = List.of(line.strip().split("\\s+", -1));
    if (words.size() != 3
        || !words.get(0).matches("[A-Za-z]+")
        || !words.get(2).matches("(?i)(HTTP|ICE)/1\\.\\d")) {
      throw Refusal.badRequest("A request begins like this: GET /tone.wav HTTP/1.1");
    }
    return words;
  }

  private static void addHeader(String line, Map<String, String> headers) throws Refusal {
    String[] parts = line.split(":", 2);
    if (parts.length < 2 || !parts[0].strip().matches("[!-~]+")) {
      throw Refusal.badRequest("A header looks like \"Name: value\", not like: " + line);
    }
    String name = parts[0].strip().toLowerCase(Locale.ROOT);
    headers.merge(
        name, parts[1].strip(), (old, added) -> old.equals(added) ? old : old + ", " + added);
  }

  private static String pathOf(String target) throws Refusal {
    try {
      String path = new URI(target).getPath();
      if (path == null || !path.startsWith("/")) {
        throw Refusal.badRequest("A path begins with one slash, unlike " + target);
      }
      return path;
    } catch (URISyntaxException malformed) {
      throw Refusal.badRequest("Percent-encode the path. " + malformed.getMessage());
    }
  }

  String header(String name, String otherwise) {
    String value = headers.getOrDefault(name, "");
    return value.isEmpty() ? otherwise : value;
  }

  /** HTTP/1.0 has no interim responses, so its clients would take one for the answer. */
  boolean expectsContinue() {
    return version.matches("HTTP/1\\.[1-9]")
        && header("expect", "").equalsIgnoreCase("100-continue");
  }

  /** Checks Basic credentials, in a time that says nothing of the right ones. */
  boolean isFrom(String user, String password) {
    String[] words = header("authorization", "").split("\\s+", 2);
    try {
      return words.length == 2
          && words[0].equalsIgnoreCase("Basic")
          && MessageDigest.isEqual(
              Base64.getDecoder().decode(words[1]), (user + ":" + password).getBytes(UTF_8));
    } catch (IllegalArgumentException notBase64) {
      return false;
    }
  }
}
